"""`detect`: the negation cues of each sentence."""

from collections.abc import Iterator
from dataclasses import dataclass

from negprobe.languages import Pair, language_code
from negprobe.plugins import DetectorChoice, detect_all, load_detector
from negprobe.protocols import Detection
from negprobe.reading.inputs import Sentences, read_corpus, warn_if_other_script

_OFFSETS_MOVED = (
    "the input is tokenised, and was joined up again; the cues' offsets refer to the joined text, "
    "unless you give --keep-tokens"
)


@dataclass(frozen=True)
class DetectedSentence(Detection):
    text: str
    """The sentence as the detector read it, which is the text that the cues' offsets refer to."""


def detect(
    sentences: Sentences,
    *,
    lang: str,
    detector: DetectorChoice = "default",
    column: str | None = None,
    encoding: str | None = None,
    pair: str | None = None,
    split_sentences: bool = False,
    keep_tokens: bool = False,
) -> list[DetectedSentence]:
    """Find the negation cues of each sentence.

    The text is cleaned, and tokens are joined up unless `keep_tokens` is set, so take a cue's
    offsets in the result's `text`. `pair` says which text of a test set is meant.
    """
    return list(
        detect_lazily(
            sentences, lang, detector, column, encoding, pair, split_sentences, keep_tokens
        )
    )


def detect_lazily(
    sentences: Sentences,
    lang: str,
    detector: DetectorChoice,
    column: str | None,
    encoding: str | None,
    pair: str | None,
    split_sentences: bool,
    keep_tokens: bool,
) -> Iterator[DetectedSentence]:
    """Do what `detect` does a sentence at a time, so that a large file is never in memory."""
    language = language_code(lang)
    polarity = load_detector(detector, language)
    corpus = read_corpus(
        sentences,
        language,
        column,
        encoding,
        pair=Pair.parse(pair) if pair else None,
        split=split_sentences,
        detokenise=not keep_tokens,
        notice=_OFFSETS_MOVED,
    )
    warn_if_other_script(corpus, language)
    detections = detect_all(polarity, corpus.sentences)
    for text, found in zip(corpus.sentences, detections, strict=True):
        yield DetectedSentence(found.cues, found.count, text)
