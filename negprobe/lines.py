"""`translate` and `detect`: two stages of a run on their own, with one answer for each line."""

from typing import Unpack

from negprobe.corpus import normalise
from negprobe.inputs import Corpus, Sentences, read_corpus, warn_if_other_script, warn_if_paragraphs
from negprobe.languages import Pair, language_code
from negprobe.plugins import load_detector
from negprobe.progress import Progress, silent
from negprobe.protocols import Detection, Detector, Translation
from negprobe.reading.tokenised import JOINED
from negprobe.translators.loading import open_translator
from negprobe.translators.options import ModelKeywords, ModelOptions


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
        translations = translator.translate_all(texts, progress)
    return [translations[text] for text in texts]


def detect(
    sentences: Sentences,
    *,
    lang: str,
    detector: str | Detector = "default",
    column: str | None = None,
    encoding: str | None = None,
) -> list[Detection]:
    """The negation cues of each sentence."""
    language = language_code(lang)
    polarity = load_detector(detector, language)
    corpus = read_corpus(sentences, language, column, encoding, detokenise=False)
    warn_if_other_script(corpus, language)
    return [polarity.detect(sentence) for sentence in corpus.sentences]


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
