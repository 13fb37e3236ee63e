"""The flags that say which variants to make, for `run` and `perturb`."""

from typing import Annotated

from typer import Option

Perturb = Annotated[
    list[str] | None,
    Option(help="shuffle, remove, npi or another of `negprobe list`. Repeat for several."),
]
Recipe = Annotated[
    str | None,
    Option(help="trinh2021: that paper's experiments, cue, detectors and way of counting."),
]
Cues = Annotated[
    str | None, Option(help="not (literal only), contractions (those too; the default) or all.")
]
Npi = Annotated[
    list[str] | None,
    Option(help="Negative polarity items, separated by commas. Default: Trinh's eight."),
]
Limit = Annotated[int | None, Option(help="Probe this many sentences, drawn at random.")]
