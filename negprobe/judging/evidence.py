"""The evidence on one line: counting's verdict, its clauses, and what the model said of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from negprobe.analysis.verdicts import Side
from negprobe.judging.clauses import Claim, Text
from negprobe.judging.inference import Answer
from negprobe.judging.lines import ERRORS, Line
from negprobe.languages import Pair, has_words
from negprobe.protocols import Judgement, Span, Verdict

SideName = Literal["source", "translation"]
OTHER: dict[SideName, SideName] = {"source": "translation", "translation": "source"}
LOST: dict[SideName, Verdict] = {"source": "dropped", "translation": "added"}
"""The error, when only this side has a negation."""

LIKELY, SURE = 0.5, 0.9
_CLEARED = -0.25
"""A drop that counting found stands, unless each clause is supported with a lean below this."""
_MATCHED, _UNMATCHED = 0.05, 0.7
"""Outside these bounds, the head decides whether a supported clause has kept its negation."""
_UNCOUNTED_WEIGHT, _AGAINST_COUNTING_WEIGHT = 0.75, 0.5
"""These take the place of counting's score, where it has none or saw no error."""


@dataclass
class Probe:
    """A clause of one side, the sentences of the other side that render it, and the answers."""

    side: SideName
    claim: Claim
    window: Span
    other: Text
    as_written: Answer | None = None
    opposite: Answer | None = None
    is_too_long: bool = False

    @property
    def premise(self) -> str:
        return self.other.at(self.window)

    @property
    def entailment(self) -> float:
        return self.as_written.entailment if self.as_written else 0.0

    @property
    def is_supported(self) -> bool:
        return self.entailment >= LIKELY

    @property
    def is_cleared(self) -> bool:
        """Support for both readings shows that the model overlooks the negation.

        An affix is spared that test, since the word without it is often no opposite: "carefree".
        """
        return self.is_supported and (self.lean < _CLEARED or self.claim.is_affix)

    @property
    def contradiction(self) -> float:
        return self.as_written.contradiction if self.as_written else 0.0

    @property
    def unmatched(self) -> float | None:
        return self.as_written.unmatched if self.as_written else None

    @property
    def is_matched(self) -> bool:
        return self.is_supported and self.unmatched is not None and self.unmatched < _MATCHED

    @property
    def is_overlooked(self) -> bool:
        """The model supports the clause only because it overlooks the negation."""
        return self.is_supported and (self.unmatched or 0.0) > _UNMATCHED

    @property
    def for_opposite(self) -> float:
        return self.opposite.entailment if self.opposite else 0.0

    @property
    def is_denied(self) -> bool:
        return self.entailment < SURE and max(self.contradiction, self.for_opposite) > LIKELY

    @property
    def is_missing(self) -> bool:
        """The other side surely doesn't say the clause, as when it omits or garbles it."""
        return self.as_written is not None and self.entailment < 1 - SURE

    @property
    def is_flipped(self) -> bool:
        return min(self.contradiction, self.for_opposite) > SURE

    @property
    def lean(self) -> float:
        """This is -1 if the premise says the clause, and 1 if it says the opposite."""
        supports = [
            answer.entailment - answer.contradiction if answer else None
            for answer in [self.as_written, self.opposite]
        ]
        written, opposite = supports
        if written is None:
            return 0.0
        return -written if opposite is None else (opposite - written) / 2

    @property
    def strength(self) -> float:
        """This is 1 for a flipped clause, about 0.5 for an omitted one, and 0 if it's supported."""
        doubt = (max(0.0, self.lean) + 1 - self.entailment) / 2
        return doubt if self.unmatched is None else (doubt + self.unmatched) / 2


@dataclass
class Reading:
    """One line on its way to a judgement."""

    line: Line
    pair: Pair
    counted: Judgement | None
    probes: list[Probe] = field(default_factory=list)
    verdict: Verdict | None = None
    deciding: Probe | None = None

    @cached_property
    def texts(self) -> dict[SideName, Text]:
        return {
            "source": Text(self.line.source, self.pair.source),
            "translation": Text(self.line.translation, self.pair.target),
        }

    @cached_property
    def sides(self) -> dict[SideName, Side]:
        """Only a side with a detector is here."""
        detections = [self.line.in_source, self.line.in_translation]
        return {
            name: Side(text.text, text.language, detection)
            for (name, text), detection in zip(self.texts.items(), detections, strict=True)
            if detection
        }

    def is_double_negative(self, probe: Probe) -> bool:
        """Whether the clause is like "did not refuse", and the other side has "refuse" too.

        The model takes the two for the same, so it may not overrule counting there.
        """
        places = {probe.side: probe.claim.span, OTHER[probe.side]: probe.window}
        return bool(self.suspicion) and all(
            any(start <= word[0] < end for word in self.sides[name].stand_ins)
            for name, (start, end) in places.items()
        )

    def needs_opposite(self, probe: Probe) -> bool:
        """For most clauses the second question could change no verdict, and is spared."""
        if self.counted and not self.suspicion:
            return probe.contradiction > SURE
        return not probe.is_matched and (self.suspicion == "dropped" or probe.entailment < SURE)

    def is_lost(self, probe: Probe) -> bool:
        """Whether the other side lacks this negation, where counting flagged or could not count."""
        if self.is_double_negative(probe) or probe.is_overlooked:
            return True
        if probe.is_matched:
            return False
        if self.suspicion == "dropped":
            return not probe.is_cleared
        return probe.is_denied or (not self.counted and probe.is_missing)

    @property
    def blind_sides(self) -> list[SideName]:
        return [name for name in OTHER if name not in self.sides]

    @property
    def is_blank(self) -> bool:
        """A model has nothing to compare where a side has no words."""
        return not (has_words(self.line.source) and has_words(self.line.translation))

    @property
    def negations(self) -> list[Probe]:
        return [probe for probe in self.probes if probe.claim.opposite]

    @property
    def suspicion(self) -> Verdict | None:
        return self.counted.verdict if self.counted and self.counted.verdict in ERRORS else None

    @property
    def richer_side(self) -> SideName:
        """The side that counting found to have a negation to spare, or else the one with more."""
        if self.suspicion:
            return "source" if self.suspicion == "dropped" else "translation"
        return max(self.sides, key=lambda name: self.sides[name].overt_count, default="source")

    def probe_negations(self, name: SideName) -> list[Probe]:
        side = self.sides.get(name)
        claims = self.texts[name].claims(side.detection, side.overt_cues) if side else []
        return self._probe(name, claims)

    def probe_clauses(self, name: SideName, holding: Sequence[int] = ()) -> list[Probe]:
        """Take clauses as they are, with no opposite: all, or those that hold these positions."""
        text = self.texts[name]
        spans = text.clauses((0, len(text.text)))
        if holding:
            spans = [span for span in spans if any(span[0] <= at < span[1] for at in holding)]
        return self._probe(name, [Claim(span, text.at(span), "") for span in spans])

    def probe_other_cues(self) -> list[Probe]:
        """A lexical cue has no opposite, and some detectors don't say where a negation is."""
        for name, side in self.sides.items():
            starts = [cue.start for cue in side.detection.cues if cue.kind == "lexical"]
            if starts or side.detection.negated:
                return self.probe_clauses(name, starts)
        return []

    def _probe(self, name: SideName, claims: Sequence[Claim]) -> list[Probe]:
        text, other = self.texts[name], self.texts[OTHER[name]]
        probes = []
        for claim in claims:
            window = text.counterpart(claim.span, other)
            probes.append(Probe(name, claim, window, other))
        self.probes += probes
        return probes

    def decide(self, verdict: Verdict, probes: Sequence[Probe]) -> None:
        """Give the verdict if any probe bears it out."""
        if probes:
            self.verdict, self.deciding = verdict, max(probes, key=lambda probe: probe.strength)

    def judgement(self) -> Judgement:
        """An error scores 0.5 or more, and any other line less."""
        if self.verdict and (probe := self.deciding):
            weight = _AGAINST_COUNTING_WEIGHT if self.counted else _UNCOUNTED_WEIGHT
            if self.counted and self.suspicion:
                weight = self.counted.score
            clauses = {probe.side: probe.claim.span, OTHER[probe.side]: probe.window}
            score = 0.5 + 0.5 * weight * probe.strength
            return Judgement(self.verdict, score, clauses["source"], clauses["translation"])
        verdict = self._undecided_verdict()
        if verdict in ERRORS:
            return Judgement(verdict, 1.0 if self.is_blank else 0.5)
        lean = max((probe.lean for probe in self.probes), default=-1.0)
        return Judgement(verdict, 0.24 * (1 + lean))

    def _undecided_verdict(self) -> Verdict:
        negated = [name for name, side in self.sides.items() if side.detection.negated]
        is_too_long = any(probe.is_too_long for probe in self.probes)
        # What the model could not read, it can't clear.
        if self.suspicion and (is_too_long or not self.negations):
            return self.suspicion
        if self.is_blank and not self.counted:
            return LOST[negated[0]] if negated else "none"
        is_doubtful = not all(probe.is_supported for probe in self.negations)
        if is_too_long or (is_doubtful and (self.suspicion or not self.counted)):
            return "unsure"
        if self.counted:
            return "rephrased" if self.suspicion else self.counted.verdict
        return "kept" if negated else "none"
