"""Reading and writing the *SEM 2012 column format, and the learner corpus's variant of it.

A line is a word, and a blank line ends a sentence. Seven columns describe the word. After them
come `***` in a sentence with no negation, or else cue, scope and event for each negation.
"""

import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from negprobe.errors import NegprobeError
from negprobe.files import user_path, write_text
from negprobe.reading.text import describe, read_lines
from negprobe.scope.annotations import NO_TAG, Marks, Negation, Sentence

FilePath = str | os.PathLike[str]

_LEADING = 7
_TAG = 5
_NO_NEGATION = "***"
_UNMARKED = "_"


@dataclass(frozen=True)
class _Layout:
    """A layout says which columns hold the word's number and the word."""

    number: int
    word: int


_STAR_SEM = _Layout(number=2, word=3)  # chapter, sentence, number, word, lemma, tag, parse
_LEARNER = _Layout(number=1, word=4)  # sentence, number, subcorpus, _, word, tag, None


@dataclass(frozen=True)
class _Row:
    line: int
    cells: list[str]


class _LineError(Exception):
    def __init__(self, row: _Row, problem: str) -> None:
        super().__init__(f"line {row.line}: {problem}")


def read_annotations(path: FilePath, encoding: str | None = None) -> list[Sentence]:
    """Read the sentences of a file in either layout, or of standard input for `-`."""
    file = user_path(path)
    return parse_annotations(read_lines(file, ["en", "zh"], encoding), describe(file))


def parse_annotations(lines: Iterable[str], name: str) -> list[Sentence]:
    rows = (_Row(number, _cells(line)) for number, line in enumerate(lines, 1))
    runs = itertools.groupby(rows, lambda row: bool(row.cells))
    blocks = [list(run) for has_cells, run in runs if has_cells]
    try:
        return [_sentence(block, _layout(blocks[0][0])) for block in blocks]
    except _LineError as error:
        raise NegprobeError(f"{name}, {error}") from None


def write_annotations(path: FilePath, sentences: Iterable[Sentence]) -> None:
    write_text(user_path(path), format_annotations(sentences))


def format_annotations(sentences: Iterable[Sentence]) -> str:
    """Write each sentence in the layout that it was read in, or else in *SEM's."""
    return "".join(
        "".join("\t".join(row) + "\n" for row in _rows(sentence, number)) + "\n"
        for number, sentence in enumerate(sentences)
    )


def _cells(line: str) -> list[str]:
    # A spreadsheet pads every line with tabs to the width of the widest.
    line = line.rstrip()
    return [cell.strip(" ") for cell in line.split("\t")] if "\t" in line else line.split()


def _layout(first: _Row) -> _Layout:
    for layout in (_STAR_SEM, _LEARNER):
        if len(first.cells) >= _LEADING and first.cells[layout.number] == "0":
            return layout
    raise _LineError(
        first,
        "not the first word of a *SEM 2012 file; give one word a line, numbered from 0, in seven "
        "tab-separated columns and then *** or cue, scope and event, with no header",
    )


def _sentence(rows: Sequence[_Row], layout: _Layout) -> Sentence:
    for position, row in enumerate(rows):
        _check(row, position, len(rows[0].cells), layout)
    tags = tuple(row.cells[_TAG] for row in rows)
    negations = (
        Negation(*(_marks(rows, column + offset, layout) for offset in range(3)))
        for column in range(_LEADING, len(rows[0].cells) - 2, 3)
    )
    return Sentence(
        words=tuple(row.cells[layout.word] for row in rows),
        negations=tuple(negations),
        tags=None if set(tags) == {NO_TAG} else tags,
        columns=tuple(tuple(row.cells[:_LEADING]) for row in rows),
        line=rows[0].line,
    )


def _check(row: _Row, position: int, width: int, layout: _Layout) -> None:
    marks = row.cells[_LEADING:]
    if marks != [_NO_NEGATION] and (not marks or len(marks) % 3):
        raise _LineError(
            row,
            f"{len(row.cells)} columns; give seven and then {_NO_NEGATION}, "
            "or three more (cue, scope, event) for each negation",
        )
    if row.cells[layout.number] != str(position):
        raise _LineError(
            row,
            f"word number {row.cells[layout.number]!r} where {position} should be; number each "
            "sentence's words from 0, with a blank line between sentences and nowhere else",
        )
    if len(row.cells) != width:
        raise _LineError(
            row,
            f"{len(row.cells)} columns, but the sentence's first word has {width}; "
            "give every word of a sentence the same columns",
        )
    if not all([row.cells[layout.word], row.cells[_TAG], *marks]):
        raise _LineError(row, f"an empty column; write {_UNMARKED} where there is nothing")


def _marks(rows: Sequence[_Row], column: int, layout: _Layout) -> Marks:
    marks = {}
    for position, row in enumerate(rows):
        word, mark = row.cells[layout.word], row.cells[column]
        if mark == _UNMARKED:
            continue
        if mark not in word:
            raise _LineError(
                row,
                f"column {column + 1} has {mark!r}, which is no part of the word {word!r}; "
                f"write the word, a part of it, or {_UNMARKED}",
            )
        marks[position] = mark
    return marks


def _rows(sentence: Sentence, number: int) -> Iterator[list[str]]:
    for position, word in enumerate(sentence.words):
        tag = sentence.tags[position] if sentence.tags else NO_TAG
        made_up = ("text", str(number), str(position), word, _UNMARKED, tag, _UNMARKED)
        marks = [
            part.get(position, _UNMARKED)
            for negation in sentence.negations
            for part in (negation.cue, negation.scope, negation.event)
        ]
        leading = sentence.columns[position] if sentence.columns else made_up
        yield [*leading, *(marks or [_NO_NEGATION])]
