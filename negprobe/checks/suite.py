"""The built-in suite, which is a data file."""

import csv

from negprobe.checks.items import CheckItem, ItemSet
from negprobe.errors import NegprobeError
from negprobe.files import ASSETS
from negprobe.wordlists import WordLists

_FOLDER = ASSETS / "suite"
_FACTS = WordLists(_FOLDER / "suite.toml")


def phenomenon_meanings() -> dict[str, str]:
    """Say what the negative side of each phenomenon has. A team's own phenomena aren't listed."""
    return _FACTS.table("phenomena")


def built_in_suite(language: str) -> ItemSet:
    file = _FOLDER / f"{language}.tsv"
    if not file.is_file():
        raise NegprobeError(
            f"the built-in suite is in English; give --input with sentences in {language!r}"
        )
    with file.open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))
    items = [
        CheckItem(
            number,
            row["negative"],
            row["affirmative"],
            (row["phenomenon"],),
            row["domain"],
            other_negations=int(row["phenomenon"] == "two-negations"),
        )
        for number, row in enumerate(rows, 1)
    ]
    return ItemSet("built-in suite (model-written)", items, len(items), version=_FACTS["version"])
