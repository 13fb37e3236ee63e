"""The judge that asks an inference model which reading of a clause the other side supports.

Counting goes first, and decides how much evidence the model must give. docs/judge.md has the rules.
"""

from collections.abc import Sequence

from negprobe.analysis.verdicts import WORDINGS
from negprobe.errors import warn
from negprobe.files import files_hash
from negprobe.judging.clauses import OPPOSITES
from negprobe.judging.counting import counted
from negprobe.judging.evidence import LIKELY, LOST, OTHER, SURE, Probe, Reading
from negprobe.judging.inference import InferenceModel, Question
from negprobe.judging.lines import Line, LineJudge, lines_to_read
from negprobe.judging.unmatched import HEAD
from negprobe.languages import Pair, has_words
from negprobe.protocols import Judgement, Progress, silent

_ANTONYM = 0.7
"""With `all_lines`, a clause is reversed if its contradiction is likelier than this."""
_PRECISION = (
    "On WMT22's systems, 38 of the 76 lines that both counting and this judge flagged were real "
    "errors (50%, model-labelled): 59% into Japanese, 35% into Chinese, 29% into German."
)


class ModelJudge(LineJudge):
    def __init__(self, model: InferenceModel, pair: Pair, all_lines: bool) -> None:
        self._model, self._pair, self._all_lines = model, pair, all_lines
        self._has_warned = False
        self.settings = model.settings | {
            "judge_rules": files_hash([OPPOSITES, WORDINGS, HEAD]),
            "all_lines": all_lines or None,
        }
        # Only the weights that these figures were measured with have a head.
        if model.head and not all_lines:
            self.flag_precision = _PRECISION

    def judge(self, lines: Sequence[Line], progress: Progress = silent) -> list[Judgement]:
        readings = [Reading(line, self._pair, counted(line, self._pair)) for line in lines]
        chosen = [readings[place] for place in lines_to_read(lines, self._all_lines)]
        chosen = [reading for reading in chosen if not reading.is_blank]

        self._read_negations(chosen, progress)
        self._read_clauses([one for one in chosen if not one.deciding], progress)
        is_too_long = any(probe.is_too_long for reading in chosen for probe in reading.probes)
        if is_too_long and not self._has_warned:
            self._has_warned = True
            warn(
                "some sentences are too long for the judge; such a line is unsure, unless "
                "counting or another of its sentences shows an error"
            )
        self._counterparts([one.deciding for one in chosen if one.deciding], progress)
        return [reading.judgement() for reading in readings]

    def _read_negations(self, readings: Sequence[Reading], progress: Progress) -> None:
        for reading in readings:
            reading.probe_negations(reading.richer_side)
        probes = [probe for reading in readings for probe in reading.probes]
        self._answer(probes, "Judging negations", progress)
        doubtful = [
            probe
            for reading in readings
            for probe in reading.probes
            if reading.needs_opposite(probe)
        ]
        self._answer_opposites(doubtful, progress)

        passed = []
        for reading in readings:
            if reading.counted and not reading.suspicion:
                passed.append(reading)
            else:
                lost = [probe for probe in reading.probes if reading.is_lost(probe)]
                reading.decide(LOST[reading.richer_side], lost)
        self._overrule_counting(passed, progress)

    def _overrule_counting(self, readings: Sequence[Reading], progress: Progress) -> None:
        """A negation that moved leaves two clauses wrong, so the other side's must fail too."""
        cases = []
        for reading in readings:
            if flipped := [probe for probe in reading.probes if probe.is_flipped]:
                cases.append((reading, flipped, reading.probe_negations(OTHER[flipped[0].side])))
        self._answer([one for *_, others in cases for one in others], "Judging reversals", progress)
        for reading, flipped, others in cases:
            counts_agree = len({side.overt_count for side in reading.sides.values()}) == 1
            confirmed = []
            for probe in flipped:
                start, end = probe.window
                near = [other for other in others if start <= other.claim.span[0] < end]
                if not (near and counts_agree) or any(one.contradiction > LIKELY for one in near):
                    confirmed.append(probe)
            reading.decide("reversed" if counts_agree else LOST[flipped[0].side], confirmed)

    def _read_clauses(self, readings: Sequence[Reading], progress: Progress) -> None:
        """Look for what no cue shows: an antonym, or a negation on a side with no detector."""
        cases = []
        for reading in readings:
            names = reading.blind_sides
            if self._all_lines and "translation" not in names:
                names.append("translation")
            if names:
                cases.append((reading, [p for name in names for p in reading.probe_clauses(name)]))
            elif not reading.probes:
                cases.append((reading, reading.probe_other_cues()))
        self._answer([one for _, probes in cases for one in probes], "Judging clauses", progress)
        least = _ANTONYM if self._all_lines else SURE
        for reading, probes in cases:
            # A clause that is cut off from the negation that covers it seems contradicted too.
            if self._all_lines or not reading.negations:
                verdict = (not reading.negations and reading.suspicion) or "reversed"
                reading.decide(verdict, [one for one in probes if one.contradiction > least])
            unmatched = [one for one in probes if (one.unmatched or 0.0) > LIKELY]
            for name in reading.blind_sides:
                reading.decide(LOST[name], [one for one in unmatched if one.side == name])

    def _counterparts(self, probes: Sequence[Probe], progress: Progress) -> None:
        """Narrow each window to the clause that speaks most against the probe's, if one does."""
        choices = []
        for probe in probes:
            spans = probe.other.clauses(probe.window) if probe.is_denied else []
            hypothesis = probe.claim.opposite or probe.claim.clause
            if len(spans) > 1:
                asked = {span: Question(probe.other.at(span), hypothesis) for span in spans}
                choices.append((probe, asked))
        questions = [question for _, asked in choices for question in asked.values()]
        answers = self._model.ask(questions, "Marking clauses", progress)
        for probe, asked in choices:
            shares = {
                span: answer.entailment if probe.claim.opposite else answer.contradiction
                for span, question in asked.items()
                if (answer := answers[question])
            }
            if shares and max(shares.values()) > LIKELY:
                probe.window = max(shares, key=shares.__getitem__)

    def _answer(self, probes: Sequence[Probe], task: str, progress: Progress) -> None:
        questions = [Question(probe.premise, probe.claim.clause) for probe in probes]
        answers = self._model.ask(questions, task, progress)
        for probe, question in zip(probes, questions, strict=True):
            probe.as_written = answers[question]
            probe.is_too_long = probe.as_written is None

    def _answer_opposites(self, probes: Sequence[Probe], progress: Progress) -> None:
        # Nothing is left of a clause that is only its cue: "No."
        probes = [probe for probe in probes if probe.as_written and has_words(probe.claim.opposite)]
        questions = [Question(probe.premise, probe.claim.opposite) for probe in probes]
        answers = self._model.ask(questions, "Judging opposites", progress)
        for probe, question in zip(probes, questions, strict=True):
            probe.opposite = answers[question]
