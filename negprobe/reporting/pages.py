"""The parts that the pages of runs and checks are made of, and the templates that show them."""

import base64
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import jinja2

from negprobe.plugins import detectors_by_language, load_detector
from negprobe.protocols import Span
from negprobe.reporting.reasons import describe_reason, without_codes

WITH_INTERVAL = "with its 95% interval"
_LONGEST_QUOTE = 200


class Marked(NamedTuple):
    """A sentence and the places of its cues."""

    text: str
    cues: tuple[Span, ...] = ()

    def stretches(self) -> list[tuple[str, bool]]:
        """Cut the text at the cues' ends, and say of each piece whether it is in a cue."""
        text = shorten(self.text)
        ends = sorted({0, len(text), *(end for cue in self.cues for end in cue)})
        return [
            (text[start:end], any(first <= start < last for first, last in self.cues))
            for start, end in pairwise(ends)
        ]


class Line(NamedTuple):
    source: Marked
    translation: Marked
    reading: str
    """What the detector made of the translation, such as "negated"."""
    is_faulty: bool

    def as_text(self) -> str:
        return f"{self.source.text} → {shorten(self.translation.text)}"


@dataclass(frozen=True)
class Example:
    """A row of a run or an item of a check."""

    heading: str
    outcome: str
    is_failure: bool
    lines: Sequence[Line]
    as_written: str | None = None
    """The input's line, if the sources have it in other words."""
    distance: int | None = None

    @property
    def faulty_line(self) -> Line:
        return next((line for line in self.lines if line.is_faulty), self.lines[-1])


@dataclass(frozen=True)
class Card:
    """A statement on the first screen, with what it rests on and an example."""

    heading: str
    statement: str
    basis: str = ""
    lines: Sequence[Line] = ()
    filters: Mapping[str, str] = field(default_factory=dict)
    """The choices that show more such rows among the examples."""
    gate: tuple[bool, str] | None = None
    """Whether the gates passed, and why."""


class Cell(NamedTuple):
    text: str
    notes: Sequence[str] = ()
    """Lines in small print beneath the text."""


@dataclass(frozen=True)
class Grid:
    """A table for the page. Its first column names the rows."""

    title: str
    header: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    is_folded: bool = False


class Figure(NamedTuple):
    label: str
    caption: str
    png: bytes


def reason_grid(title: str, reasons: Iterable[tuple[str, Sequence[str], Sequence[str]]]) -> Grid:
    """Each of `reasons` is a code, its counts and its examples."""
    rows = [
        [
            Cell(capitalised(describe_reason(code))),
            Cell("", counts),
            Cell("", examples or ["None was saved."]),
        ]
        for code, counts, examples in reasons
    ]
    return Grid(title, [Cell("Why"), Cell("How many"), Cell("For example")], rows)


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def interval(low: float, high: float) -> str:
    return f"{low:.1%} to {high:.1%}"


def shorten(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"


def quoted_line(number: int | str, text: int | str) -> str:
    return f"Line {number}: {text}" if str(text).strip() else f"Line {number}"


@cache
def cue_marker(name: str, language: str) -> Callable[[str], Marked]:
    """Use only an installed detector: a saved run must not make negprobe import what it names."""
    if name not in detectors_by_language().get(language, []):
        return Marked
    detect = load_detector(name, language).detect
    return lambda text: Marked(
        text, tuple((cue.start, cue.end) for cue in detect(text).cues if cue.kind != "idiom")
    )


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("negprobe.reporting"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
_TEMPLATES.filters |= {
    "counted": counted,
    "without_codes": without_codes,
    "base64": lambda content: base64.b64encode(content).decode(),
}
