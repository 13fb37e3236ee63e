"""Whether a translation kept its source's negations, judged by counting cues.

Each side demands some negations of the other, and can answer for some of the other's. The two
numbers differ because languages word a negation differently, as `assets/wordings.toml` describes.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property

from negprobe.files import ASSETS
from negprobe.languages import UNSPACED
from negprobe.languages.descriptions import described
from negprobe.protocols import Cue, Detection, Span, Verdict, overlap
from negprobe.wordlists import WordLists

WORDINGS = ASSETS / "wordings.toml"
_WORDINGS = WordLists(WORDINGS)
_CLAUSE_END = re.compile("[.;:!?。；：！？，]")
_REACH, _UNSPACED_REACH = 70, 20
"""A negation covers a conjunction within this many characters."""


@dataclass(frozen=True)
class Side:
    """A source or a translation, with what its detector found in it."""

    text: str
    language: str
    detection: Detection

    @cached_property
    def overt_cues(self) -> list[Cue]:
        return [cue for cue in self.detection.cues if cue.kind in ("clausal", "affixal")]

    @cached_property
    def overt_count(self) -> int:
        """Some detectors count their lexical cues (一言不发), and this leaves them out."""
        if any(cue.kind == "lexical" for cue in self.detection.cues):
            return min(self.detection.count, len(self.overt_cues))
        return self.detection.count

    def find(self, table: str, name: str) -> list[Span]:
        if name in described(self.language).wordings:
            return described(self.language).find_wording(name, self.text)
        pattern = _patterns(table, self.language).get(name)
        return [match.span() for match in pattern.finditer(self.text)] if pattern else []

    def cue_in(self, span: Span) -> Cue | None:
        return next((cue for cue in self.overt_cues if overlap(span, (cue.start, cue.end))), None)

    def negated(self, table: str, name: str) -> list[Cue]:
        """Give one cue for each match that holds a negation."""
        return [cue for span in self.find(table, name) if (cue := self.cue_in(span))]

    def plain(self, table: str, name: str) -> list[Span]:
        """Give the matches that hold no negation."""
        return [span for span in self.find(table, name) if not self.cue_in(span)]

    @cached_property
    def stand_ins(self) -> list[Span]:
        """Find the words, such as "refuse", that may render any negation."""
        spans = [span for name in _WORDINGS["stand_ins"] for span in self.plain("stand_ins", name)]
        if self.overt_count == self.detection.count:
            lexical = [(cue.start, cue.end) for cue in self.detection.cues if cue.kind == "lexical"]
            known = spans + self.find("grammar", "comment")
            spans += [span for span in lexical if not any(overlap(span, at) for at in known)]
        return spans

    @cached_property
    def look_alikes(self) -> int:
        """Count the words, such as "ruthless", that may render a negative affix."""
        comments = self.find("grammar", "comment")
        return sum(span not in comments for span in self.plain("grammar", "look_alike"))

    @cached_property
    def negated_words(self) -> list[Cue]:
        """An affix or "without" negates one word or phrase, and not its clause."""
        affixes = [cue for cue in self.overt_cues if cue.kind == "affixal"]
        return list(dict.fromkeys(affixes + self.negated("grammar", "without")))

    @cached_property
    def further_members(self) -> int:
        """Count what one negation covers besides its first member: not meat *or fish*."""
        covered = [
            any(self._is_near(cue.start, end) for cue in self.overt_cues)
            for _, end in self.find("grammar", "or_after")
        ]
        covered += [
            any(self._is_near(end, cue.start) for cue in self.overt_cues)
            for _, end in self.find("grammar", "or_before")
        ]
        return sum(covered)

    def _is_near(self, start: int, end: int) -> bool:
        reach = _UNSPACED_REACH if self.language in UNSPACED else _REACH
        return 0 <= end - start <= reach and not _CLAUSE_END.search(self.text, start, end)


@dataclass(frozen=True)
class _Bounds:
    demanded: int
    """How many negations the other side must answer for."""
    offered: int
    """How many of the other side's negations this side can answer for."""


def verdict_by_counting(source: Side, translation: Side) -> Verdict:
    if not (source.detection.negated or translation.detection.negated):
        return "none"
    before, after = _bounds(source, translation), _bounds(translation, source)
    if before.demanded > after.offered:
        return "dropped"
    if after.demanded > before.offered:
        return "added"
    both_negated = source.detection.negated and translation.detection.negated
    return "kept" if both_negated or (before.offered and after.offered) else "none"


def _bounds(side: Side, other: Side) -> _Bounds:
    rendered = _rendered_by_plain_words(side, other)
    excused = rendered | set(side.negated("grammar", "optional"))
    words = [cue for cue in side.negated_words if cue not in excused]
    if words:
        excused.update(words[: max(0, other.look_alikes - side.look_alikes)])
    # A word that both sides have stands in for nothing: "did not refuse" is not "weigerte sich".
    stand_ins = max(0, len(side.stand_ins) - len(other.stand_ins))
    # Nor can "kabellos" answer both for "wireless" and for the "not" before it.
    used_up = len(rendered.intersection(side.negated_words))
    return _Bounds(
        demanded=side.overt_count - len(excused),
        offered=max(0, side.detection.count - used_up) + side.further_members + stand_ins,
    )


def _rendered_by_plain_words(side: Side, other: Side) -> set[Cue]:
    """Find the negations whose sense the other side has without one: 不一样 for "different"."""
    rendered: set[Cue] = set()
    for sense in _WORDINGS["senses"] if side.overt_cues else []:
        if cues := side.negated("senses", sense):
            unmatched = cues[len(other.negated("senses", sense)) :]
            spare = len(other.plain("senses", sense)) - len(side.plain("senses", sense))
            rendered.update(unmatched[: max(0, spare)])
    return rendered


@cache
def _patterns(table: str, language: str) -> Mapping[str, re.Pattern[str]]:
    form = "{}" if language in UNSPACED else r"(?<!\w)(?:{})(?!\w)"
    return {
        name: re.compile(form.format("|".join(entry[language].strip().split("\n"))), re.IGNORECASE)
        for name, entry in _WORDINGS[table].items()
        if language in entry
    }
