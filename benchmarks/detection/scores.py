"""The figures that the detection benchmarks report."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Score:
    detector: str
    data: str
    measure: str
    value: float
    n: int


@dataclass(frozen=True)
class Confusion:
    hits: int
    false_alarms: int
    misses: int

    @classmethod
    def of(cls, gold_and_found: Iterable[tuple[bool, bool]]) -> "Confusion":
        pairs = list(gold_and_found)
        return cls(
            pairs.count((True, True)), pairs.count((False, True)), pairs.count((True, False))
        )

    @property
    def precision(self) -> float:
        return self.hits / (self.hits + self.false_alarms)

    @property
    def recall(self) -> float:
        return self.hits / (self.hits + self.misses)

    @property
    def f1(self) -> float:
        return 2 * self.hits / (2 * self.hits + self.false_alarms + self.misses)
