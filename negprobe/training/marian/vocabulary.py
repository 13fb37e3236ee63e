"""A joint SentencePiece vocabulary, laid out as published Marian checkpoints have it."""

import io
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

import sentencepiece
from transformers import MarianTokenizer

from negprobe.errors import NegprobeError, first_line
from negprobe.languages import Pair
from negprobe.reading.parallel import Example
from negprobe.training.marian.presets import Preset

MAX_POSITIONS = 256
_MAX_SENTENCES = 2_000_000  # SentencePiece holds its input in memory many times over


def train_vocabulary(examples: Sequence[Example], pair: Pair, preset: Preset, out: Path) -> None:
    """Write the tokenizer's files into `out`."""
    model = io.BytesIO()
    stride = 1 + 2 * len(examples) // _MAX_SENTENCES
    try:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(
                dict.fromkeys(text for example in examples[::stride] for text in example)
            ),
            model_writer=model,
            vocab_size=preset.vocabulary - 1,
            hard_vocab_limit=False,
            character_coverage=preset.character_coverage,
            # NFKC would turn the full-width punctuation of Japanese and Chinese into ASCII.
            normalization_rule_name="identity",
            split_digits=True,
            eos_id=0,
            unk_id=1,
            bos_id=-1,
            minloglevel=2,
        )
    except RuntimeError as error:
        raise NegprobeError(
            f"no vocabulary could be built from the input ({first_line(error)}); "
            "try another --preset"
        ) from error
    pieces = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    # Marian keeps <pad> last, where converters expect to find and drop it.
    tokens = [*map(pieces.id_to_piece, range(len(pieces))), "<pad>"]
    with tempfile.TemporaryDirectory() as scratch:
        spm, vocab = Path(scratch, "joint.spm"), Path(scratch, "vocab.json")
        spm.write_bytes(model.getvalue())
        vocab.write_text(json.dumps({token: i for i, token in enumerate(tokens)}), encoding="utf-8")
        MarianTokenizer(
            str(spm),
            str(spm),
            str(vocab),
            source_lang=pair.source,
            target_lang=pair.target,
            model_max_length=MAX_POSITIONS,
        ).save_pretrained(out)
