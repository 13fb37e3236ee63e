"""A caller's sentences are read here: a list, a DataFrame, a file, a test set, or the sample."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, TypeAlias, Union

from negprobe.errors import NegprobeError, warn
from negprobe.files import ASSETS, user_path
from negprobe.languages import UNSPACED, Pair, has_words, written_in
from negprobe.reading.columns import column_cells
from negprobe.reading.formats import open_sides, sentences_of
from negprobe.reading.limits import SentenceSpool, held
from negprobe.reading.segments import Role
from negprobe.reading.sheets import frame_sheet
from negprobe.reading.testsets import named_set, set_files
from negprobe.reading.text import cleaned, describe, empty, read_lines
from negprobe.reading.tokenised import detokenised

# pandas takes longer to load than `detect` takes on a file.
if TYPE_CHECKING:
    import pandas as pd

SAMPLE = ASSETS / "sample" / "en.txt"

Sentences: TypeAlias = Union[Iterable[str], "pd.DataFrame", os.PathLike[str]]

_SAMPLE_CHARACTERS = 2_000
_QUOTATIVES = ("と", "って", "など", "を", "、")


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
    """Read and clean all of `source`, so that its faults show before any work is done on it.

    A file's sentences are kept on disk. `pair` chooses the text of a test set, and `split` cuts
    paragraphs into sentences. `notice` is the warning to give if `detokenise` changes something.
    """
    if isinstance(source, SentenceSpool) and not (column or split):
        return Corpus("the input", source)
    name, sentences = _open(source, language, column, encoding, pair)
    if detokenise:
        sentences = detokenised(sentences, language, notice)
    # Cleaning comes second, because Moses's entities show how a line was tokenised.
    sentences = map(cleaned, sentences)
    if split:
        sentences = _split_sentences(sentences, language)
    if not isinstance(source, os.PathLike):
        return Corpus(name, list(sentences))
    spool = SentenceSpool(sentences)
    if not any(map(str.strip, spool)):
        raise empty(f"column {column!r} of {name}" if column else name)
    return Corpus(name, spool)


def read_parallel(
    source: Sentences | Corpus,
    translations: Sequence[Sentences | Corpus],
    pair: Pair,
    encoding: str | None,
    trim: bool = False,
    roles: Sequence[Role] = ("translation", "reference"),
    names: Sequence[str] = (),
) -> list[Corpus]:
    """Read a source and its translations as they stand. They must match it line for line.

    A translation may be blank throughout, which is its system's fault and not the file's.
    `trim` drops the blank lines at the end of the source, and `roles` says what each translation
    is, in case its file holds several. Messages call a translation that is a list by its name in
    `names`. Long texts are kept on disk.
    """
    # SciPy is slow to load, and most commands never need it.
    from negprobe.reading.alignment import require_aligned

    wanted: list[tuple[Sentences | Corpus, str, Role]] = [(source, pair.source, "source")]
    wanted += [(text, pair.target, role) for text, role in zip(translations, roles, strict=False)]
    first, *rest = _read_sides(wanted, encoding, pair)
    for place, name in enumerate(names):
        if not isinstance(translations[place], os.PathLike | Corpus):
            rest[place] = Corpus(name, rest[place].sentences)
    sources = _fitted(first, None, trim)
    _require_text(source, sources)
    sides = [_fitted(side, sources, False) for side in rest]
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
    """Read one side of a parallel text, which must have as many lines as `like`.

    Surplus blank lines at the end are dropped or, with `trim`, all of those.
    """
    [side] = _read_sides([(source, language, "reference" if like else "source")], encoding, pair)
    corpus = _fitted(side, like, trim)
    _require_text(source, corpus)
    warn_if_other_script(corpus, language)
    return corpus


def unequal_lengths(name: str, lines: int, like: Corpus) -> NegprobeError:
    return NegprobeError(
        f"{name} has {lines:,} lines but {like.name} has "
        f"{len(like.sentences):,}; give one line for each source line"
    )


def is_users_file(text: object) -> bool:
    return isinstance(text, os.PathLike) and not named_set(user_path(text))


def warn_if_other_script(corpus: Corpus, language: str) -> None:
    if not written_in(_sample(corpus, 1000), language):
        warn(f"most of the text ({corpus.name}) is not in the script of {language!r}")


def warn_if_paragraphs(corpus: Corpus, language: str) -> None:
    lines = list(filter(str.strip, _sample(corpus, 200)))
    if 3 * sum(_is_paragraph(line, language) for line in lines) > len(lines):
        warn(
            f"many lines of the text ({corpus.name}) look like paragraphs, and models drop some "
            "of several sentences; give --split-sentences"
        )


def _sample(corpus: Corpus, lines: int) -> list[str]:
    return [cleaned(line[:_SAMPLE_CHARACTERS]) for line in islice(corpus.sentences, lines)]


def _split_sentences(paragraphs: Iterable[str], language: str) -> Iterator[str]:
    from sentencex import segment

    for paragraph in paragraphs:
        # A line break in a cell ends no sentence, and the splitter can't take half a character.
        text = " ".join(paragraph.encode(errors="replace").decode().split())
        sentences: list[list[str]] = []
        for piece in filter(None, map(str.strip, segment(language, text))):
            # The splitter cuts 「行かない。」と言った。 after the quotation.
            follows_quotation = sentences and sentences[-1][-1].endswith(("」", "』"))
            if follows_quotation and piece.startswith(_QUOTATIVES):
                sentences[-1].append(piece)
            else:
                sentences.append([piece])
        yield from map("".join, sentences)


def _is_paragraph(line: str, language: str) -> bool:
    """Short lines such as "No. Thank you." are what sentence corpora hold too."""
    if len(line) < (40 if language in UNSPACED else 100):
        return False
    return sum(map(has_words, _split_sentences([line], language))) > 1


def _read_sides(
    wanted: Sequence[tuple[Sentences | Corpus, str, Role]], encoding: str | None, pair: Pair | None
) -> list[Corpus]:
    """The files are opened together, because subtitles are cut into lines by all of them."""
    files = {
        place: (user_path(text), language, role)
        for place, (text, language, role) in enumerate(wanted)
        if isinstance(text, os.PathLike) and is_users_file(text)
    }
    sides = []
    with open_sides(list(files.values()), encoding) as opened:
        for place, (text, language, _) in enumerate(wanted):
            if place in files:
                name, lines = describe(files[place][0]), opened.pop(0)
            elif isinstance(text, Corpus):
                name, lines = text.name, text.sentences
            else:
                name, lines = _open(text, language, None, encoding, pair)
            sides.append(Corpus(name, held(lines)))
            if not sides[-1].sentences:
                raise empty(name if place in files else "the input")
    return sides


def _fitted(side: Corpus, like: Corpus | None, trim: bool) -> Corpus:
    end = len(side.sentences)
    least = len(like.sentences) if like else end
    while end > (1 if trim else least) and not side.sentences[end - 1].strip():
        end -= 1
    if like and end != len(like.sentences):
        raise unequal_lengths(side.name, end, like)
    if end == len(side.sentences):
        return side
    return Corpus(side.name, held(islice(side.sentences, end)))


def _require_text(source: object, corpus: Corpus) -> None:
    if isinstance(source, os.PathLike) and not any(map(str.strip, corpus.sentences)):
        raise empty(corpus.name)


def _open(
    source: Sentences | None,
    language: str,
    column: str | None,
    encoding: str | None,
    pair: Pair | None,
) -> tuple[str, Iterable[str]]:
    """Give a name for the text, and its sentences as they stand.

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
        return describe(path), sentences_of(path, language, column, encoding)

    import pandas as pd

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


def _place(frame: "pd.DataFrame", column: object) -> str | None:
    """A DataFrame's labels may be numbers, and then a number means the label."""
    labels = [str(label) for label in frame.columns]
    if str(column).isdecimal() and str(column) in labels:
        return str(labels.index(str(column)) + 1)
    return None if column is None else str(column)


def _sentence(item: object, number: int) -> str:
    if isinstance(item, str):
        return item

    import pandas as pd

    if item is None or item is pd.NA or (isinstance(item, float) and pd.isna(item)):
        return ""
    raise NegprobeError(f"item {number} of the input is a {type(item).__name__}; pass strings")
