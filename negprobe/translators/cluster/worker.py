"""What runs in each of Ray's workers: one loaded model."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from negprobe.errors import ChildError, NegprobeError, recording_warnings
from negprobe.protocols import ModelInfo, Translation, Translator
from negprobe.translators.abilities import Likelihood, Reviewing, Scoring
from negprobe.translators.batching import finished_batches


@dataclass(frozen=True)
class Answer:
    value: Any
    warnings: list[str]
    error: NegprobeError | None = None


class Worker:
    def do(self, method: str, *arguments: object) -> Answer:
        """Warnings and the user's mistakes go back to the driver, which shows them."""
        with recording_warnings() as warnings:
            try:
                return Answer(getattr(self, method)(*arguments), warnings)
            except NegprobeError as error:
                kind = ChildError if isinstance(error, ChildError) else NegprobeError
                return Answer(None, warnings, kind(str(error)))

    def load(
        self, build: Callable[[], Translator], variables: Mapping[str, str]
    ) -> tuple[ModelInfo, bool]:
        os.environ.update(variables)
        self._translator = build()
        return self._translator.info, isinstance(self._translator, Scoring)

    def review(self, sentences: Sequence[str]) -> None:
        if isinstance(self._translator, Reviewing):
            self._translator.review(sentences)

    def translate(self, sentences: Sequence[str]) -> dict[str, Translation]:
        batches = finished_batches(sentences, self._translator)
        return {text: result for batch in batches for text, result in batch.items()}

    def score(self, sources: Sequence[str], targets: Sequence[str]) -> Sequence[Likelihood | None]:
        assert isinstance(self._translator, Scoring)
        return self._translator.score(sources, targets)
