"""Learning one SentencePiece vocabulary for both languages."""

import io
import itertools
from collections.abc import Iterable

import sentencepiece

from negprobe.errors import NegprobeError, first_line
from negprobe.reading.parallel import Example

# SentencePiece holds its input in memory many times over.
_MAX_SENTENCES = 2_000_000


def learn_subwords(examples: Iterable[Example], pairs: int, size: int, coverage: float) -> bytes:
    """Give a model of at most `size` pieces, from evenly spaced examples of the `pairs` given.

    `coverage` is the share of the text's characters that get a piece.
    """
    model = io.BytesIO()
    drawn = itertools.islice(examples, 0, None, 1 + 2 * pairs // _MAX_SENTENCES)
    try:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(dict.fromkeys(text for example in drawn for text in example)),
            model_writer=model,
            vocab_size=size,
            hard_vocab_limit=False,
            character_coverage=coverage,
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
    return model.getvalue()
