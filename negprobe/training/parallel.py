"""Parallel text: reading it, and holding parts of it out."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from negprobe.corpus import normalise, read_lines
from negprobe.errors import NegprobeError
from negprobe.languages import Pair, written_in
from negprobe.tables import tsv_table

HELD_OUT_SHARE = 0.02
MIN_SENTENCES = 10


class Example(NamedTuple):
    source: str
    target: str


@dataclass(frozen=True)
class Split:
    train: list[Example]
    validation: list[Example]
    test: list[Example]


def read_examples(path: Path, pair: Pair, encoding: str | None = None) -> list[Example]:
    """Read `source TAB target` lines, with the sources spelt as a run will spell them."""
    examples = []
    table = tsv_table(read_lines(path, [pair.target, pair.source], encoding))
    for number, row in enumerate(table, 1):
        cells = [" ".join(cell.split()) for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if not cells:
            continue
        if len(cells) != 2 or not all(cells):
            raise NegprobeError(
                f"{path}, line {number}: expected a sentence, one tab and its translation; "
                "mend or remove the line"
            )
        examples.append(Example(normalise(cells[0]), cells[1]))
    for column, language in enumerate([pair.source, pair.target]):
        if not written_in((example[column] for example in examples), language):
            raise NegprobeError(
                f"{path}: column {column + 1} is not in the script of {language!r}; "
                "check --pair and the order of the columns"
            )
    return examples


def split_examples(examples: Sequence[Example], pair: Pair, seed: int) -> Split:
    """Hold out 2% of the sentences for validation and 2% for test, each with all its translations.

    The sentence is the English side, or the source where neither side is English.
    """
    side = 1 if pair.target == "en" else 0
    keys = [_sentence_key(example[side]) for example in examples]
    # Ordering by hash makes the split independent of the order of the lines.
    order = sorted(set(keys), key=lambda key: hashlib.sha256(f"{seed} {key}".encode()).digest())
    if len(order) < MIN_SENTENCES:
        raise NegprobeError(
            f"the input has {len(order)} distinct sentences; give at least {MIN_SENTENCES}"
        )
    size = max(1, round(HELD_OUT_SHARE * len(order)))
    split = Split([], [], [])
    parts = dict.fromkeys(order[:size], split.test)
    parts |= dict.fromkeys(order[size : 2 * size], split.validation)
    for key, example in zip(keys, examples, strict=True):
        parts.get(key, split.train).append(example)
    return split


def _sentence_key(sentence: str) -> str:
    """The same for "I can't." and "I cannot!": probing expands contractions, so those are twins."""
    text = sentence.casefold().replace("’", "'")
    text = text.replace("can't", "can not").replace("won't", "will not").replace("n't", " not")
    return re.sub(r"\W", "", text)
