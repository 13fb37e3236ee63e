"""The flags that several scope commands share."""

from typing import Annotated

from typer import Option

from negprobe.scope import ModelSettings

DEFAULT = ModelSettings()

Json = Annotated[bool, Option("--json", help="Print JSON.")]

Encoder = Annotated[
    str | None,
    Option(
        metavar="NAME", help="A Hugging Face encoder or its folder. Default: random embeddings."
    ),
]
Frozen = Annotated[bool, Option("--frozen", help="Don't fine-tune the encoder.")]
Pos = Annotated[
    bool, Option("--pos", help="Read parts of speech, as the paper does. Rules out raw text.")
]
Crf = Annotated[bool, Option("--crf", help="Label a sentence's words together, by a CRF.")]
MarkCues = Annotated[bool, Option("--mark-cues", help="Show the encoder which cue is meant.")]
Epochs = Annotated[int, Option(help="Passes over the training set.")]
FrozenEpochs = Annotated[
    int, Option(help="How many of those passes come before the encoder is fine-tuned.")
]
BatchSize = Annotated[int, Option(help="Negations in each update.")]
EncoderRate = Annotated[float, Option(help="The encoder's learning rate.")]
Window = Annotated[int, Option(help="The most subwords that the encoder reads at once.")]
Seed = Annotated[int, Option(help="The seed of training, and of the folds.")]
