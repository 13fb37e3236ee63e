"""The result of a contrastive evaluation, and how it shows itself."""

from dataclasses import dataclass
from html import escape
from typing import Any

import pandas as pd

from negprobe.contrastive.accuracy import make_accuracy
from negprobe.probing import describe_counts


@dataclass(frozen=True, eq=False, repr=False)
class Contrast:
    """A verdict on each set, and how it was reached. The accuracy comes from `sets`."""

    sets: pd.DataFrame
    settings: dict[str, Any]
    signature: str
    warnings: tuple[str, ...] = ()

    @property
    def accuracy(self) -> pd.DataFrame:
        return make_accuracy(self.sets)

    @property
    def skipped(self) -> dict[str, int]:
        """The sets that are in no accuracy, by reason."""
        counts = self.sets.status.value_counts()
        return {str(status): int(count) for status, count in counts.items() if status != "ok"}

    def __repr__(self) -> str:
        return "\n".join([self._table().to_string(index=False), *self._notes()])

    def _repr_html_(self) -> str:
        lines = [*self._notes(), *(f"Warning: {warning}" for warning in self.warnings)]
        notes = "<br>".join(map(escape, lines))
        return f"<div>{self._table().to_html(index=False, escape=True)}<p>{notes}</p></div>"

    def _table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "category": row["category"],
                "n": f"{row['n']:,}",
                "accuracy": f"{row['accuracy']:.2%}" if row["n"] else "-",
                "95% interval": f"{row['low']:.2%} to {row['high']:.2%}" if row["n"] else "-",
                "ties": f"{row['ties']:,}",
            }
            for row in self.accuracy.to_dict("records")
        )

    def _notes(self) -> list[str]:
        return [
            f"Sets: {len(self.sets):,}; in no accuracy: {describe_counts(self.skipped)}. "
            f"Ties {self.settings['ties']}.",
            f"Signature: {self.signature}",
        ]
