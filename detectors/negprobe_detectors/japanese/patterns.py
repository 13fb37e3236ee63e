"""Patterns over morphemes. The notation is described at the top of data/japanese.toml."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from negprobe_detectors.japanese.morphemes import NEGATIVE, STOP, Morpheme

Classes = Mapping[str, Sequence[str]]

_GAP = "…"
_LONGEST_GAP = 30


@dataclass(frozen=True, slots=True)
class Element:
    """A test of one morpheme."""

    required: tuple[frozenset[str], ...]
    """The morpheme needs a feature from each of these sets."""
    forbidden: frozenset[str]
    optional: bool = False
    repeats: bool = False
    in_cue: bool = False

    @classmethod
    def parse(cls, text: str, classes: Classes) -> "Element":
        if text == _GAP:
            return cls((), frozenset({NEGATIVE, STOP}), optional=True, repeats=True)
        optional = text.endswith("?")
        required, forbidden = [], frozenset[str]()
        for test in text.removesuffix("?").strip("()[]").split("&"):
            features = _expand(test.removeprefix("!"), classes)
            if test.startswith("!"):
                forbidden |= features
            else:
                required.append(features)
        return cls(tuple(required), forbidden, optional, in_cue=not text.startswith("("))

    def accepts(self, features: frozenset[str]) -> bool:
        for alternatives in self.required:
            if alternatives.isdisjoint(features):
                return False
        return self.forbidden.isdisjoint(features)


@dataclass(frozen=True, slots=True)
class Pattern:
    head: Element
    before: tuple[Element, ...]
    """Nearest to the head first, as is `after`."""
    after: tuple[Element, ...]

    @classmethod
    def parse(cls, text: str, classes: Classes) -> "Pattern":
        parts = text.split()
        (head,) = (i for i, part in enumerate(parts) if part.startswith("["))
        elements = tuple(Element.parse(part, classes) for part in parts)
        return cls(elements[head], elements[:head][::-1], elements[head + 1 :])

    def may_follow(self, features: frozenset[str]) -> bool:
        """A quick first test, on the morpheme before the head alone."""
        for element in self.before:
            if element.accepts(features):
                return True
            if not element.optional:
                return False
        return True

    def span(self, morphemes: Sequence[Morpheme], head: int) -> tuple[int, int] | None:
        """The cue's first and last morphemes, if the context matches around `head`."""
        last = _reach(self.after, morphemes, head, 1, head)
        first = None if last is None else _reach(self.before, morphemes, head, -1, head)
        return None if first is None or last is None else (first, last)


def _expand(alternatives: str, classes: Classes) -> frozenset[str]:
    features: set[str] = set()
    for name in alternatives.split("|"):
        features.update(classes[name[1:]] if name.startswith("@") else [name])
    return frozenset(features)


def _reach(
    elements: tuple[Element, ...], morphemes: Sequence[Morpheme], at: int, step: int, edge: int
) -> int | None:
    """Matches outwards from `at` and returns where the cue ends on that side."""
    if not elements:
        return edge
    element, rest = elements[0], elements[1:]
    here = at
    for _ in range(_LONGEST_GAP if element.repeats else 1):
        here += step
        if not (0 <= here < len(morphemes) and element.accepts(morphemes[here].features)):
            break
        found = _reach(rest, morphemes, here, step, here if element.in_cue else edge)
        if found is not None:
            return found
    return _reach(rest, morphemes, at, step, edge) if element.optional else None
