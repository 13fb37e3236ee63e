"""JSON Lines and DataFrames, whose columns have names of their own."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from negprobe.errors import NegprobeError
from negprobe.reading.sheets import Row, Sheet

if TYPE_CHECKING:
    import pandas as pd

NESTED = "translation"
"""The field under which Hugging Face's parallel corpora keep one text for each language."""


def json_sheet(lines: Iterable[str], name: str) -> Sheet:
    """The columns are the fields that hold text, in the order that they are first seen."""
    header: list[str] = []

    def rows() -> Iterator[Row]:
        known: set[str] = set()
        for number, line in enumerate(lines, 1):
            record = _json_object(line) if line.strip() else {}
            if record is None:
                cause = "a JSON array" if line.lstrip().startswith("[") else "not a JSON object"
                raise NegprobeError(
                    f"{name}, line {number}: {cause}; give JSON Lines, with one object a line"
                )
            texts = _texts(record)
            if not known.issuperset(texts):
                header.extend(key for key in texts if key not in known)
                known.update(texts)
            # JSON can hold half of an emoji that was cut in two, which no encoding can write.
            yield number, [texts.get(key, "").encode(errors="replace").decode() for key in header]

    return Sheet.named(name, header, rows())


def looks_like_json(head: Sequence[str]) -> bool:
    filled = [line for line in head[:100] if line.strip()]
    return bool(filled) and all(_json_object(line) for line in filled)


def frame_sheet(frame: "pd.DataFrame") -> Sheet:
    rows = (
        [cell if isinstance(cell, str) else "" for cell in row]
        for row in frame.itertuples(index=False, name=None)
    )
    return Sheet.named("DataFrame", list(map(str, frame.columns)), enumerate(rows, 1))


def _json_object(line: str) -> dict[str, object] | None:
    try:
        record = json.loads(line, strict=False)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _texts(record: Mapping[str, object]) -> dict[str, str]:
    if isinstance(nested := record.get(NESTED), dict):
        record = {**record, **{key: nested[key] for key in nested if key not in record}}
    return {key: value for key, value in record.items() if isinstance(value, str)}
