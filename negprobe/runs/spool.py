"""Tables that are kept as Parquet, and are written and read a part at a time."""

import hashlib
import mmap
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

PART_ROWS = 50_000


@dataclass(frozen=True)
class Spool:
    data: pa.Buffer

    @classmethod
    def write(cls, parts: Iterable[pd.DataFrame]) -> "Spool":
        """Into a temporary file, which goes with the object or the process. One part at least."""
        tables = (pa.Table.from_pandas(part, preserve_index=False) for part in parts)
        first = next(tables)
        with tempfile.TemporaryFile() as file:
            with parquet.ParquetWriter(
                file, first.schema, compression="zstd", write_page_checksum=True
            ) as writer:
                for table in chain([first], tables):
                    writer.write_table(table)
            file.flush()
            return cls(pa.py_buffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)))

    @classmethod
    def open(cls, path: Path) -> "Spool":
        """A compressed copy, so that the file may be replaced afterwards."""
        return cls(pa.py_buffer(path.read_bytes()))

    @property
    def columns(self) -> list[str]:
        return list(self._file().schema_arrow.names)

    def __len__(self) -> int:
        return int(self._file().metadata.num_rows)

    def parts(self, columns: Sequence[str] | None = None) -> Iterator[pd.DataFrame]:
        """Indexed by their place in the whole."""
        start = 0
        for batch in self._file().iter_batches(PART_ROWS, columns=columns, use_threads=False):
            part: pd.DataFrame = batch.to_pandas(use_threads=False)
            yield part.set_axis(pd.RangeIndex(start, start := start + len(part)))
        if not start:
            yield self.read(columns)

    def chosen(
        self, mask: np.ndarray, columns: Sequence[str] | None = None
    ) -> Iterator[pd.DataFrame]:
        """The rows where `mask` holds, gathered into parts of about the usual size."""
        found: list[pd.DataFrame] = []
        for part in self.parts(columns):
            if sum(map(len, found)) >= PART_ROWS:
                yield pd.concat(found)
                found = []
            found.append(part[mask[part.index]])
        yield pd.concat(found)

    def take(self, places: Iterable[int], columns: Sequence[str] | None = None) -> pd.DataFrame:
        mask = np.zeros(len(self), dtype=bool)
        mask[list(places)] = True
        return pd.concat(self.chosen(mask, columns))

    def read(self, columns: Sequence[str] | None = None) -> pd.DataFrame:
        frame: pd.DataFrame = self._file().read(columns).to_pandas()
        return frame

    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    def verify(self, filled: Iterable[str]) -> None:
        """Decode every value, and raise if one is unreadable or a `filled` column has a gap."""
        # The footer lists the columns for Parquet, for Arrow and for pandas, and all must agree.
        listed = (self._file().schema_arrow.pandas_metadata or {}).get("columns", [])
        names = {column[key] for column in listed for key in ["name", "field_name"]}
        names.update(self._file().read_row_groups([]).to_pandas().columns)
        if missing := names - set(self.columns):
            raise ValueError(f"the rows lack the column {min(missing)}")
        count = 0
        for batch in self._file().iter_batches(PART_ROWS, use_threads=False):
            batch.validate(full=True)
            part = batch.to_pandas(use_threads=False)
            count += len(part)
            if part[list(filled)].isna().any(axis=None):
                raise ValueError("values are missing from the rows")
        if count != len(self):
            raise ValueError("rows are missing")

    def save(self, path: Path) -> None:
        path.write_bytes(self.data)

    def _file(self) -> parquet.ParquetFile:
        return parquet.ParquetFile(pa.BufferReader(self.data), page_checksum_verification=True)


Value = TypeVar("Value")


class RowStore:
    """A run's rows. They stay in Parquet until `whole` is asked for, and from then on are that."""

    def __init__(self, rows: Spool | pd.DataFrame) -> None:
        self._rows = rows
        self._derived: dict[str, Any] = {}

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def columns(self) -> list[str]:
        return list(self._rows.columns)

    def whole(self) -> pd.DataFrame:
        if isinstance(self._rows, Spool):
            self._rows, self._derived = self._rows.read(), {}
        return self._rows

    def parts(self, columns: Iterable[str]) -> Iterator[pd.DataFrame]:
        """Those of `columns` that the rows have."""
        names = [name for name in columns if name in self.columns]
        return (
            self._rows.parts(names) if isinstance(self._rows, Spool) else iter([self._rows[names]])
        )

    def take(self, places: Iterable[int], columns: Sequence[str] | None = None) -> pd.DataFrame:
        """In order of place, and indexed by it."""
        if isinstance(self._rows, Spool):
            return self._rows.take(places, columns)
        return self._rows.reset_index(drop=True).iloc[sorted(set(places))][columns or self.columns]

    def sample(self, size: int, seed: int = 0) -> pd.DataFrame:
        """All of the rows, if there are no more than `size`."""
        rng = np.random.default_rng(abs(seed))
        return self.take(rng.choice(len(self), min(size, len(self)), replace=False))

    def derived(self, name: str, compute: Callable[[], Value]) -> Value:
        """Computed once, unless the user holds the rows and so may have changed them."""
        if not isinstance(self._rows, Spool):
            return compute()
        if name not in self._derived:
            self._derived[name] = compute()
        value: Value = self._derived[name]
        return value

    def save(self, path: Path) -> None:
        if isinstance(self._rows, Spool):
            self._rows.save(path)
        else:
            self._rows.to_parquet(path, index=False, write_page_checksum=True)
