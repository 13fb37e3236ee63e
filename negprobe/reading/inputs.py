"""The sentences that a caller passes: a list, a DataFrame, a file, a test set, or the sample."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import pandas as pd

from negprobe.errors import NegprobeError, warn
from negprobe.files import ASSETS, user_path
from negprobe.languages import Pair, written_in
from negprobe.reading.columns import column_cells
from negprobe.reading.formats import sentences_of
from negprobe.reading.paragraphs import is_paragraph, split_sentences
from negprobe.reading.records import frame_sheet
from negprobe.reading.spool import SentenceSpool
from negprobe.reading.testsets import named_set, set_files
from negprobe.reading.text import describe, empty, read_lines
from negprobe.reading.tokenised import detokenised

SAMPLE = ASSETS / "sample" / "en.txt"

Sentences = Iterable[str] | pd.DataFrame | os.PathLike[str]


@dataclass(frozen=True)
class Corpus:
    name: str
    sentences: Sequence[str]


def read_corpus(
    source: Sentences | None,
    language: str,
    column: str | None = None,
    encoding: str | None = None,
    *,
    pair: Pair | None = None,
    split: bool = False,
    detokenise: bool = True,
    notice: str | None = None,
) -> Corpus:
    """Read all of `source`, so that its faults show before any work is done on it.

    A file's sentences are kept on disk. `pair` chooses the text of a test set, and `split` cuts
    paragraphs into sentences. A caller that hands out offsets into its user's own text turns
    `detokenise` off; `notice` is the warning that it has changed something.
    """
    if isinstance(source, SentenceSpool) and not (column or split):
        return Corpus("the input", source)
    name, sentences = _open(source, language, column, encoding, pair)
    if detokenise:
        sentences = detokenised(sentences, language, notice)
    if split:
        sentences = split_sentences(sentences, language)
    if not isinstance(source, os.PathLike):
        return Corpus(name, list(sentences))
    spool = SentenceSpool(sentences)
    if not any(map(str.strip, spool)):
        raise empty(f"column {column!r} of {name}" if column else name)
    return Corpus(name, spool)


def read_parallel(
    source: Sentences,
    translations: Sequence[Sentences],
    pair: Pair,
    encoding: str | None,
    trim: bool = False,
) -> list[Corpus]:
    """A source and then each of its translations, which must match it line for line.

    A translation may be blank throughout, which is its system's fault and not the file's.
    `trim` drops the blank lines at the end of the source.
    """
    # SciPy is slow to load, and most commands never need it.
    from negprobe.reading.alignment import require_aligned

    sources = _read_side(source, pair.source, encoding, None, trim, pair)
    _require_text(source, sources)
    sides = [_read_side(one, pair.target, encoding, sources, False, pair) for one in translations]
    for side in sides:
        require_aligned(sources.sentences, side.sentences, pair, (sources.name, side.name))
    warn_if_other_script(sources, pair.source)
    for side in sides:
        warn_if_other_script(side, pair.target)
    return [sources, *sides]


def read_aligned(
    source: Sentences,
    language: str,
    encoding: str | None,
    like: Corpus | None = None,
    trim: bool = False,
    *,
    pair: Pair | None = None,
) -> Corpus:
    """One side of a parallel text, which must have as many lines as `like`.

    Surplus blank lines at the end are dropped or, with `trim`, all of those.
    """
    corpus = _read_side(source, language, encoding, like, trim, pair)
    _require_text(source, corpus)
    warn_if_other_script(corpus, language)
    return corpus


def unequal_lengths(name: str, lines: int, like: Corpus) -> NegprobeError:
    return NegprobeError(
        f"{name} has {lines:,} lines but {like.name} has "
        f"{len(like.sentences):,}; give one line for each source line"
    )


def warn_if_other_script(corpus: Corpus, language: str) -> None:
    if not written_in((line[:2000] for line in islice(corpus.sentences, 1000)), language):
        warn(f"most of the text ({corpus.name}) is not in the script of {language!r}")


def warn_if_paragraphs(corpus: Corpus, language: str) -> None:
    lines = list(filter(str.strip, (line[:2000] for line in islice(corpus.sentences, 200))))
    if 3 * sum(is_paragraph(line, language) for line in lines) > len(lines):
        warn(
            f"many lines of the text ({corpus.name}) look like paragraphs, and models drop some "
            "of several sentences; give --split-sentences"
        )


def _read_side(
    source: Sentences,
    language: str,
    encoding: str | None,
    like: Corpus | None,
    trim: bool,
    pair: Pair | None,
) -> Corpus:
    name, lines = _open(source, language, None, encoding, pair, aligned=True)
    sentences = list(lines)
    if not sentences and isinstance(source, os.PathLike):
        raise empty(name)
    if not sentences:
        raise NegprobeError("the input is empty; give at least one sentence")
    least = len(like.sentences) if like else len(sentences)
    while len(sentences) > (1 if trim else least) and not sentences[-1].strip():
        sentences.pop()
    if like and len(sentences) != len(like.sentences):
        raise unequal_lengths(name, len(sentences), like)
    return Corpus(name, sentences)


def _require_text(source: Sentences, corpus: Corpus) -> None:
    if isinstance(source, os.PathLike) and not any(map(str.strip, corpus.sentences)):
        raise empty(corpus.name)


def _open(
    source: Sentences | None,
    language: str,
    column: str | None,
    encoding: str | None,
    pair: Pair | None,
    aligned: bool = False,
) -> tuple[str, Iterable[str]]:
    """A name for the text, and its sentences as they stand.

    `encoding` may be meant for another of the command's files, so it is never out of place.
    """
    if isinstance(source, os.PathLike):
        path = user_path(source)
        if name := named_set(path):
            if column:
                raise NegprobeError(f"{name} is a test set; drop --column")
            if pair and language not in (pair.source, pair.target):
                raise NegprobeError(f"{pair} has no {language!r} side; give another --pair")
            path = set_files(name, pair)[pair is not None and language != pair.source]
            return f"{name} ({pair})", read_lines(path, [language], "utf-8")
        return describe(path), sentences_of(path, language, column, encoding, aligned)
    if isinstance(source, pd.DataFrame):
        return "DataFrame", column_cells(frame_sheet(source), language, _place(source, column))
    if column:
        raise NegprobeError("--column describes a file; give one with --input")
    if source is None:
        return "built-in sample (model-written)", sentences_of(SAMPLE, language)
    if isinstance(source, str) and os.path.isfile(source):  # noqa: PTH113 (pathlib's can raise)
        raise NegprobeError(f"a string is one sentence; to read the file, pass Path({source!r})")
    items = [source] if isinstance(source, str) else source
    return "list", (_sentence(item, number) for number, item in enumerate(items, 1))


def _place(frame: pd.DataFrame, column: object) -> str | None:
    """A DataFrame's labels may be numbers, and then a number means the label."""
    labels = [str(label) for label in frame.columns]
    if str(column).isdecimal() and str(column) in labels:
        return str(labels.index(str(column)) + 1)
    return None if column is None else str(column)


def _sentence(item: object, number: int) -> str:
    if isinstance(item, str):
        return item
    if item is None or item is pd.NA or (isinstance(item, float) and pd.isna(item)):
        return ""
    raise NegprobeError(f"item {number} of the input is a {type(item).__name__}; pass strings")
