"""Finding the cues and scopes of raw sentences, by the rule or by a trained model."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from negprobe.errors import NegprobeError
from negprobe.files import files_hash, user_path
from negprobe.languages import language_code
from negprobe.plugins import load_detector
from negprobe.protocols import Cue, Detector, Progress, Span, silent
from negprobe.scope.annotations import Sentence, Tagger, with_scopes
from negprobe.scope.rule import ClauseRule, language_lists
from negprobe.scope.segmentation import segment
from negprobe.scope.settings import require_device

RULE = "rule"
# Each negation is resolved and shown with its whole sentence, so the cost is the product of these.
MAX_CHARACTERS = 10_000
MAX_CUES = 100


@dataclass(frozen=True)
class ScopedNegation:
    """One negation of a sentence. Spans are in order, and the scope's never overlap the cue's."""

    cue: tuple[Span, ...]
    """As the corpora mark it: n't of don't, un of unhappy, and both parts of neither … nor."""
    scope: tuple[Span, ...]
    """Empty where nothing is negated, as by the answer "No"."""

    def covers(self, start: int, end: int) -> bool:
        """Say whether a stretch of the sentence lies wholly inside one span of the scope."""
        return any(left <= start and end <= right for left, right in self.scope)

    def bracketed(self, text: str) -> str:
        """Return the sentence with {braces} around the cue and [brackets] around the scope."""
        marked = [(span, "{}") for span in self.cue] + [(span, "[]") for span in self.scope]
        for (start, end), pair in sorted(marked, reverse=True):
            text = f"{text[:start]}{pair[0]}{text[start:end]}{pair[1]}{text[end:]}"
        return text


@dataclass(frozen=True)
class Resolver:
    name: str
    """`rule`, or the model's folder name and a hash of its weights, for a signature."""
    language: str
    tagger: Tagger
    detector: str | Detector = "default"
    needs_tags: bool = False

    def resolve(
        self,
        sentences: Iterable[str],
        cues: Iterable[Iterable[Cue]] | None = None,
        progress: Progress = silent,
    ) -> list[list[ScopedNegation]]:
        """Return each sentence's negations, in the order of their cues.

        With no `cues`, these are the detector's cues of the kinds that it counts. Given `cues`, a
        list for each sentence, they are all of those but the idioms. A sentence with more than
        10,000 characters or 100 cues is refused.
        """
        self.require_raw_text()
        texts = [sentences] if isinstance(sentences, str) else list(sentences)
        _require_at_most(MAX_CHARACTERS, "characters", map(len, texts))
        if cues is None:
            kinds = language_lists(self.language).kinds
            detections = map(self._detector.detect, texts)
            found = [
                [cue for cue in detection.cues if cue.kind in kinds] for detection in detections
            ]
        else:
            found = [[cue for cue in given if cue.kind != "idiom"] for given in cues]
        if len(found) != len(texts):
            raise NegprobeError(
                f"{len(texts):,} sentences but {len(found):,} lists of cues; give one for each"
            )
        _require_at_most(MAX_CUES, "cues", map(len, found))
        negated = {
            i: segment(texts[i], found[i], self.language) for i in range(len(texts)) if found[i]
        }
        tagged = self.annotate([segmented.sentence for segmented in negated.values()], progress)
        results: list[list[ScopedNegation]] = [[] for _ in texts]
        for (index, segmented), sentence in zip(negated.items(), tagged, strict=True):
            for cue, negation in zip(segmented.cues, sentence.negations, strict=True):
                scope = segmented.locate(negation.scope, negation.cue)
                results[index].append(ScopedNegation(cue, scope))
        return results

    def annotate(
        self, sentences: Sequence[Sentence], progress: Progress = silent
    ) -> list[Sentence]:
        """Give a corpus's sentences this resolver's scopes, keeping their words and cues."""
        _require_at_most(MAX_CUES, "cues", (len(sentence.negations) for sentence in sentences))
        return with_scopes(sentences, self.tagger, progress)

    def require_raw_text(self) -> None:
        """Raise an error if this resolver can't read raw text, before any other work is done."""
        language_lists(self.language)
        if self.needs_tags:
            raise NegprobeError(
                f"the scope model {self.name} needs parts of speech, which raw text lacks; "
                "use one trained without --pos"
            )

    @cached_property
    def _detector(self) -> Detector:
        return load_detector(self.detector, self.language)


def is_resolvable(text: str, cues: Iterable[Cue]) -> bool:
    """Say whether the sentence and its cues are within the limits of `Resolver.resolve`."""
    return len(text) <= MAX_CHARACTERS and sum(cue.kind != "idiom" for cue in cues) <= MAX_CUES


def _require_at_most(limit: int, unit: str, sizes: Iterable[int]) -> None:
    for number, size in enumerate(sizes, 1):
        if size > limit:
            raise NegprobeError(
                f"sentence {number:,} has {size:,} {unit}, and scopes are resolved in at most "
                f"{limit:,}; give one sentence at a time, or use --split-sentences on raw text"
            )


def load_resolver(
    model: str | os.PathLike[str],
    language: str,
    *,
    detector: str | Detector = "default",
    device: str = "auto",
) -> Resolver:
    """`model` is `rule`, or the folder of a model that was trained on `language`."""
    require_device(device)
    language = language_code(language)
    if model == RULE:
        return Resolver(RULE, language, ClauseRule(language), detector)
    from negprobe.scope.neural.model import WEIGHTS, load_model

    folder = user_path(model)
    tagger = load_model(folder, device)
    if tagger.language != language:
        raise NegprobeError(
            f"the scope model in {folder} was trained on {tagger.language!r}, not {language!r}; "
            f"give one for that language, or {RULE}"
        )
    name = f"{folder.resolve().name}@{files_hash([folder / WEIGHTS])}"
    return Resolver(name, language, tagger, detector, tagger.network.settings.pos)
