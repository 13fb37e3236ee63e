"""`translate`: one translation for each sentence, made as a run makes them."""

from typing import Unpack

from negprobe.languages import Pair
from negprobe.protocols import Progress, Translation, silent
from negprobe.reading.inputs import (
    Corpus,
    Sentences,
    read_corpus,
    warn_if_other_script,
    warn_if_paragraphs,
)
from negprobe.reading.text import cleaned_translations, normalise
from negprobe.reading.tokenised import JOINED
from negprobe.screening import Screen, screened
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
    """Translate each sentence as `run` would."""
    languages = Pair.parse(pair)
    options = ModelOptions(**model, encoding=encoding)
    corpus = source_text(sentences, languages, options, column, encoding, split_sentences)
    warn_if_other_script(corpus, languages.source)
    texts = [normalise(sentence) for sentence in corpus.sentences]
    with open_translator(languages, options, texts) as translator:
        answers = cleaned_translations(
            translator.translate_all(texts, progress), options.keep_tokens
        )
    translations = screened(answers, Screen(languages))
    return [translations[text] for text in texts]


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
