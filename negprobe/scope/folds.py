"""The learner corpus's four parts, the paper's training sets, and their division into folds."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from negprobe.errors import NegprobeError
from negprobe.scope.annotations import Sentence
from negprobe.scope.columns import read_annotations

FOLDS = 5
_DEV_ONE_IN = 10
_FIRST_LANGUAGES = ("english", "japanese")

PARTS = {
    "english_orig": "L2, L1 English",
    "english_corr": "corrected, L1 English",
    "japanese_orig": "L2, L1 Japanese",
    "japanese_corr": "corrected, L1 Japanese",
}
"""The files' names, and what tables call them."""
POOLED = {"all": "all four", "orig": "L2, both", "corr": "corrected, both"}
"""The training sets of Table 4. Table 5 trains on each part alone."""
TRAINING_SETS = {**POOLED, **PARTS}

_Pair = tuple[str, int]
"""A sentence and its correction: the first language, and the place in its two files."""


@dataclass(frozen=True)
class Split:
    train: list[Sentence]
    dev: list[Sentence]
    tests: dict[str, list[Sentence]]


def read_parts(folder: Path, encoding: str | None = None) -> dict[str, list[Sentence]]:
    files = {name: folder / f"{name}_conll.txt" for name in PARTS}
    if missing := [file.name for file in files.values() if not file.is_file()]:
        raise NegprobeError(
            f"{folder} has no {', '.join(missing)}; give the folder of the learner corpus"
        )
    parts = {name: read_annotations(file, encoding) for name, file in files.items()}
    for language in _FIRST_LANGUAGES:
        _require_parallel(language, parts[f"{language}_orig"], parts[f"{language}_corr"])
    return parts


def split(
    parts: Mapping[str, Sequence[Sentence]], training_set: str, fold: int, seed: int
) -> Split:
    """Test on `fold` (from 1) of every part. A tenth of the rest is the dev set."""
    groups = _groups(parts)
    random.Random(seed).shuffle(groups)
    # Dealing out one first language after the other gives every fold its share of each.
    groups.sort(key=lambda group: group[0][0])
    rest = [group for number, group in enumerate(groups) if number % FOLDS != fold - 1]
    tested = {pair for group in groups[fold - 1 :: FOLDS] for pair in group}
    dev = {pair for group in rest[::_DEV_ONE_IN] for pair in group}
    train = {pair for group in rest for pair in group} - dev

    def among(pairs: set[_Pair], name: str) -> list[Sentence]:
        language = name.partition("_")[0]
        return [
            sentence for place, sentence in enumerate(parts[name]) if (language, place) in pairs
        ]

    names = [name for name in PARTS if training_set == "all" or name.endswith(training_set)]
    return Split(
        train=[sentence for name in names for sentence in among(train, name)],
        dev=[sentence for name in names for sentence in among(dev, name)],
        tests={name: among(tested, name) for name in PARTS},
    )


def _groups(parts: Mapping[str, Sequence[Sentence]]) -> list[list[_Pair]]:
    """Group the pairs that must share a fold, because they have a sentence in common."""
    group_of: dict[_Pair, list[_Pair]] = {}
    first_with: dict[str, _Pair] = {}
    for name in PARTS:
        for place, sentence in enumerate(parts[name]):
            pair = (name.partition("_")[0], place)
            group = group_of.setdefault(pair, [pair])
            earlier = group_of[first_with.setdefault("".join(sentence.words), pair)]
            if earlier is not group:
                earlier.extend(group)
                group_of.update(dict.fromkeys(group, earlier))
    return [group for pair, group in group_of.items() if group[0] == pair]


def _require_parallel(
    language: str, originals: Sequence[Sentence], corrections: Sequence[Sentence]
) -> None:
    """If the files were out of step, a test sentence's correction would silently be trained on."""
    files = f"{language}_orig_conll.txt and {language}_corr_conll.txt"
    remedy = "give each sentence's correction at the same place"
    if len(originals) != len(corrections):
        raise NegprobeError(
            f"{files} have {len(originals):,} and {len(corrections):,} sentences; {remedy}"
        )
    if len(originals) < 2 * FOLDS:
        raise NegprobeError(
            f"{files} are too short for {FOLDS} folds; give {2 * FOLDS} sentences or more"
        )
    unlike = sum(
        SequenceMatcher(None, "".join(original.words), "".join(correction.words)).quick_ratio()
        < 0.3
        for original, correction in zip(originals, corrections, strict=True)
    )
    if unlike > len(originals) / 10:
        raise NegprobeError(f"{files} have {unlike:,} pairs with little in common; {remedy}")
