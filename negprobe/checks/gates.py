"""--fail-under: the lowest scores that a model's CI accepts."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from negprobe.checks.record import CheckRecord
from negprobe.errors import NegprobeError, unknown

_FORM = re.compile(r"(?:(.+?)\s*=\s*)?([-−]?)(\d*\.?\d+)\s*(%?)")

Bounds = str | float | Iterable[str | float] | Mapping[str, str | float] | None


@dataclass(frozen=True)
class GateResult:
    name: str
    """What was tested, such as "score" or "prohibition"."""
    passed: bool
    message: str


@dataclass(frozen=True)
class Gate:
    phenomenon: str | None
    """None for the score of all the items."""
    bound: float
    is_fall: bool
    """Whether it bounds the fall from the first of the compared checks, and not the score."""

    @classmethod
    def parse(cls, text: str, phenomena: Collection[str], comparing: bool = False) -> "Gate":
        match = _FORM.fullmatch(text.strip())
        bound = float(match[3]) / (100 if match[4] else 1) if match else 2
        if not match or bound > 1:
            raise NegprobeError(
                f"--fail-under is {text!r}; give [PHENOMENON=]RATE, as in 0.9, 90% or npi=0.8"
            )
        name = None if match[1] == "score" and "score" not in phenomena else match[1]
        if name and name not in phenomena:
            raise unknown("phenomenon in --fail-under", name, phenomena)
        if match[2] and not comparing:
            raise NegprobeError("--fail-under with - bounds a fall, which needs negprobe compare")
        return cls(name, bound, bool(match[2]))

    @property
    def name(self) -> str:
        return self.phenomenon or "score"

    @property
    def _subject(self) -> str:
        return f"the score of {self.phenomenon}" if self.phenomenon else "the score"

    def on_score(self, check: CheckRecord) -> GateResult:
        score = check.phenomena.get(self.phenomenon) if self.phenomenon else check.score
        if score is None:
            return self._unmeasured()
        passed = round(score.rate, 12) >= self.bound
        relation = "not under" if passed else "under"
        message = f"{self._subject} is {score.rate:.2%}, {relation} {self.bound:.2%}"
        return GateResult(self.name, passed, message)

    def on_change(self, change: float | None) -> GateResult:
        if change is None:
            return self._unmeasured()
        passed = round(-change, 12) <= self.bound
        moved = f"{'fell' if change < 0 else 'rose'} by {100 * abs(change):.2f} points"
        message = f"{self._subject} {moved}, and may fall by {100 * self.bound:.2f}"
        return GateResult(self.name, passed, message)

    def _unmeasured(self) -> GateResult:
        return GateResult(self.name, False, f"{self.name} has no items, so it can't be checked")


def as_texts(bounds: Bounds) -> list[str]:
    """Python callers may give a number, a text, several of either, or a bound for each name."""
    if bounds is None:
        return []
    if isinstance(bounds, Mapping):
        return [f"{name}={text}" for name, bound in bounds.items() for text in as_texts(bound)]
    given = [bounds] if isinstance(bounds, str | float | int) else bounds
    return [bound if isinstance(bound, str) else f"{bound:f}" for bound in given]


def gate_results(check: CheckRecord) -> list[GateResult]:
    """Apply the gates that the check was made with."""
    gates = (Gate.parse(text, check.phenomena) for text in check.settings["fail_under"])
    return [gate.on_score(check) for gate in gates]
