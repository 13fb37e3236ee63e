"""Whether a translation is negated, told by which reading of its source it supports.

Only the source's language needs a detector. docs/run-judge.md has the method and its accuracy.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from negprobe.analysis.verdicts import Side
from negprobe.files import files_hash
from negprobe.judging.clauses import OPPOSITES, Claim, Text
from negprobe.judging.evidence import LIKELY
from negprobe.judging.inference import InferenceModel, Question
from negprobe.languages import has_words
from negprobe.protocols import Detector, Progress
from negprobe.wordlists import WordLists

STRANDED_ITEMS = Path(__file__).with_name("polarity.toml")
_LANGUAGES = WordLists(STRANDED_ITEMS)
_CLEAR = 0.25
"""A lean that is nearer to 0 shows a translation that supports both readings, or neither."""


class Rendering(NamedTuple):
    """The translation of an original or of its variant, which is `source`."""

    original: str
    source: str
    translation: str
    is_of_variant: bool


@dataclass(frozen=True)
class PolarityJudge:
    model: InferenceModel
    detector: Detector
    language: str
    """The detector and the language are those of the sources."""
    progress: Progress

    @property
    def settings(self) -> dict[str, object]:
        return self.model.settings | {"judge_rules": files_hash([OPPOSITES, STRANDED_ITEMS])}

    def negated(self, renderings: Sequence[Rendering]) -> list[bool | None]:
        """Give None where the model can't tell, or where neither source has a negation to read."""
        claims = cache(self._claims)
        # An original is better evidence than its variant, which may not be grammatical.
        first = {line: claims(line.original) or claims(line.source) for line in renderings}
        found = self._by_leans(first, "Judging polarity")
        # A negation that the variant still has may be anywhere in it, and so in the translation.
        doubtful = {
            line: claims(line.source)
            for line, negated in found.items()
            if line.is_of_variant and not negated and claims(line.original) and claims(line.source)
        }
        elsewhere = self._by_leans(doubtful, "Judging moved negations")
        single = {
            line: self._affirmative(line.original, first[line][0])
            for line in doubtful
            if len(first[line]) == 1 and not elsewhere[line]
        }
        denying = self._denying(single)
        return [
            True if elsewhere.get(line) or line in denying else found[line] for line in renderings
        ]

    def _claims(self, sentence: str) -> list[Claim]:
        side = Side(sentence, self.language, self.detector.detect(sentence))
        claims = Text(sentence, self.language).claims(side.detection, side.overt_cues)
        # Nothing is left of a clause that is only its cue: "No."
        return [claim for claim in claims if has_words(claim.opposite)]

    def _affirmative(self, sentence: str, claim: Claim) -> str:
        start, end = claim.span
        return sentence[:start] + mended(claim.opposite, self.language) + sentence[end:]

    def _by_leans(
        self, cases: dict[Rendering, list[Claim]], task: str
    ) -> dict[Rendering, bool | None]:
        """A translation is negated if it says any clause, and not if it says each opposite."""
        asked = {
            line: [
                (
                    Question(line.translation, claim.clause),
                    Question(line.translation, mended(claim.opposite, self.language)),
                )
                for claim in claims
            ]
            for line, claims in cases.items()
        }
        questions = [question for pairs in asked.values() for pair in pairs for question in pair]
        support = {
            question: answer.entailment - answer.contradiction
            for question, answer in self.model.ask(questions, task, self.progress).items()
            if answer
        }

        def lean(clause: Question, opposite: Question) -> float:
            """This is 1 if the translation says the clause, and -1 if it says the opposite."""
            is_answered = clause in support and opposite in support
            return (support[clause] - support[opposite]) / 2 if is_answered else 0.0

        leans = {
            line: max((lean(*pair) for pair in pairs), default=0.0) for line, pairs in asked.items()
        }
        return {line: most > 0 if abs(most) > _CLEAR else None for line, most in leans.items()}

    def _denying(self, affirmatives: dict[Rendering, str]) -> set[Rendering]:
        """Find the translations that contradict their affirmative sentences.

        The model overlooks a stray negation in a premise, and sees more of them in a hypothesis.
        """
        asked = {line: Question(text, line.translation) for line, text in affirmatives.items()}
        answers = self.model.ask(list(asked.values()), "Judging stray negations", self.progress)
        return {
            line
            for line, question in asked.items()
            if (answer := answers[question]) and answer.contradiction > LIKELY
        }


def mended(opposite: str, language: str) -> str:
    """Replace the polarity items that a deleted negation has left behind."""
    for pattern, replacement in _LANGUAGES.entries.get(language, {}).get("rules", []):
        opposite = re.sub(pattern, replacement, opposite, flags=re.IGNORECASE)
    return opposite
