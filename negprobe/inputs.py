"""The sentences that a caller passes: a list, a file, or nothing for the built-in sample."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from negprobe.catalogue import ASSETS
from negprobe.corpus import describe, read_lines
from negprobe.errors import NegprobeError, warn
from negprobe.files import user_path
from negprobe.languages import written_in
from negprobe.tables import read_sentences

SAMPLE = ASSETS / "sample" / "en.txt"

Sentences = Iterable[str] | os.PathLike[str]


@dataclass(frozen=True)
class Corpus:
    name: str
    sentences: list[str]


def read_corpus(
    source: Sentences | None, language: str, column: str | None = None, encoding: str | None = None
) -> Corpus:
    if isinstance(source, os.PathLike):
        path = user_path(source)
        return Corpus(describe(path), read_sentences(path, language, column, encoding))
    if column or encoding:
        raise NegprobeError("--column and --encoding describe a file; give one with --input")
    if source is None:
        return Corpus("built-in sample (model-written)", read_sentences(SAMPLE, language))
    if isinstance(source, pd.DataFrame):
        raise NegprobeError("the input is a whole DataFrame; pass its column of sentences")
    if isinstance(source, str) and os.path.isfile(source):  # noqa: PTH113 (pathlib's can raise)
        raise NegprobeError(f"a string is one sentence; to read the file, pass Path({source!r})")
    items = [source] if isinstance(source, str) else source
    return Corpus("list", [_sentence(item, number) for number, item in enumerate(items, 1)])


def read_aligned(
    source: Sentences,
    language: str,
    encoding: str | None,
    like: Corpus | None = None,
    trim: bool = False,
) -> Corpus:
    """One side of a parallel text, which must have as many lines as `like`.

    Surplus blank lines at the end are dropped or, with `trim`, all of those.
    """
    if isinstance(source, os.PathLike):
        path = user_path(source)
        corpus = Corpus(describe(path), read_lines(path, [language], encoding))
    else:
        corpus = read_corpus(source, language)
    sentences = corpus.sentences
    if not sentences:
        raise NegprobeError("the input is empty; give at least one sentence")
    least = len(like.sentences) if like else len(sentences)
    while len(sentences) > (1 if trim else least) and not sentences[-1].strip():
        sentences.pop()
    if like and len(sentences) != len(like.sentences):
        raise NegprobeError(
            f"{corpus.name} has {len(sentences):,} lines but {like.name} has "
            f"{len(like.sentences):,}; give one line for each source line"
        )
    warn_if_other_script(corpus, language)
    return corpus


def warn_if_other_script(corpus: Corpus, language: str) -> None:
    if not written_in(corpus.sentences[:1000], language):
        warn(f"most of the text ({corpus.name}) is not in the script of {language!r}")


def _sentence(item: object, number: int) -> str:
    if isinstance(item, str):
        return item
    if item is None or item is pd.NA or (isinstance(item, float) and pd.isna(item)):
        return ""
    raise NegprobeError(f"item {number} of the input is a {type(item).__name__}; pass strings")
