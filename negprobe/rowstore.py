"""A run's rows, which needn't be in memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from negprobe.spool import Spool

Value = TypeVar("Value")


class Rows:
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
