"""`translate` and `detect`: two stages of a run on their own, with one answer for each line."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Unpack

from negprobe.corpus import normalise
from negprobe.inputs import Corpus, Sentences, read_corpus, warn_if_other_script, warn_if_paragraphs
from negprobe.languages import Pair, language_code
from negprobe.plugins import load_detector
from negprobe.progress import Progress, silent
from negprobe.protocols import Detection, Detector, Translation
from negprobe.reading.tokenised import JOINED
from negprobe.screening import Screen, screened
from negprobe.translators.loading import open_translator
from negprobe.translators.options import ModelKeywords, ModelOptions

_OFFSETS_MOVED = (
    "the input is tokenised, and was joined up again; the cues' offsets refer to the joined text, "
    "unless you give --keep-tokens"
)


@dataclass(frozen=True)
class DetectedSentence(Detection):
    text: str
    """The sentence as the detector read it, which is the text that the cues' offsets refer to."""


def translate(
    sentences: Sentences,
    *,
    pair: str,
    column: str | None = None,
    encoding: str | None = None,
    split_sentences: bool = False,
    progress: Progress = silent,
    **model: Unpack[ModelKeywords],
) -> list[Translation]:
    """One translation for each sentence, made as `run` makes them."""
    languages = Pair.parse(pair)
    options = ModelOptions(**model, encoding=encoding)
    corpus = source_text(sentences, languages, options, column, encoding, split_sentences)
    warn_if_other_script(corpus, languages.source)
    texts = [normalise(sentence) for sentence in corpus.sentences]
    with open_translator(languages, options, texts) as translator:
        translations = screened(translator.translate_all(texts, progress), Screen(languages))
    return [translations[text] for text in texts]


def detect(
    sentences: Sentences,
    *,
    lang: str,
    detector: str | Detector = "default",
    column: str | None = None,
    encoding: str | None = None,
    pair: str | None = None,
    split_sentences: bool = False,
    keep_tokens: bool = False,
) -> list[DetectedSentence]:
    """Find the negation cues of each sentence.

    Tokenised English is joined up again unless `keep_tokens` is set, so take a cue's offsets in
    the result's `text`. `pair` says which text of a test set is meant.
    """
    return list(
        detect_lazily(
            sentences, lang, detector, column, encoding, pair, split_sentences, keep_tokens
        )
    )


def detect_lazily(
    sentences: Sentences,
    lang: str,
    detector: str | Detector,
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
    for text in corpus.sentences:
        found = polarity.detect(text)
        yield DetectedSentence(found.cues, found.count, text)


def source_text(
    sentences: Sentences | None,
    pair: Pair,
    options: ModelOptions,
    column: str | None,
    encoding: str | None,
    split: bool,
) -> Corpus:
    natural = not options.takes_tokens
    corpus = read_corpus(
        sentences,
        pair.source,
        column,
        encoding,
        pair=pair,
        split=split,
        detokenise=natural,
        notice=JOINED,
    )
    if not split:
        warn_if_paragraphs(corpus, pair.source)
    return corpus
