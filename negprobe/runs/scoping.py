"""--scope: what a run's rows say about scope, in the source and in the translation."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache
from itertools import compress
from typing import NamedTuple

import pandas as pd

from negprobe.analysis.metrics import SCOPED_TARGET
from negprobe.errors import NegprobeError
from negprobe.files import user_path
from negprobe.languages import Pair
from negprobe.plugins import detect_all, load_detector
from negprobe.protocols import Detector, Span, overlap
from negprobe.runs.variants import SPAN_COLUMNS
from negprobe.scope.resolver import RULE, Resolver, ScopedNegation, is_resolvable, load_resolver
from negprobe.scope.rule import LANGUAGES

Choice = str | os.PathLike[str]

# One character, such as 的 or 了, often matches by chance.
_LEAST_MOVED = 2


@dataclass(frozen=True)
class Side:
    """The source or the target of a run, with what finds its cues and their scopes."""

    resolver: Resolver
    detector: Detector

    def negations(self, texts: Iterable[str]) -> dict[str, list[ScopedNegation]]:
        """Find each text's negations. A text that is too long to resolve is left out."""
        distinct = list(dict.fromkeys(texts))
        detections = zip(distinct, detect_all(self.detector, distinct), strict=True)
        cues = {text: found.cues for text, found in detections if is_resolvable(text, found.cues)}
        return dict(zip(cues, self.resolver.resolve(list(cues), list(cues.values())), strict=True))


@dataclass(frozen=True)
class Scoping:
    source: Side | None
    target: Side | None

    @property
    def name(self) -> str:
        sides = filter(None, [self.source, self.target])
        return ",".join(dict.fromkeys(side.resolver.name for side in sides))

    def extend(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Put the scope columns in the place of the spans that the perturbations gave."""
        added: dict[str, pd.Series] = {}
        if self.source:
            added["in_scope"] = _in_scope(rows, self.source)
        if self.target:
            added |= _negated_spans(rows, self.target)
        # A row that a column lacks gets a null.
        return rows.drop(columns=list(SPAN_COLUMNS)).assign(**added)


def load_scoping(
    choices: Choice | Iterable[Choice], pair: Pair, detector: Detector | None, device: str
) -> Scoping:
    """A model serves the side in its language, and the rule serves any side without one.

    Without the target's `detector` there are no cues in the translations, and so no scopes.
    """
    has_source, has_target = pair.source in LANGUAGES.entries, pair.target == SCOPED_TARGET
    has_target = has_target and detector is not None
    sides = [(pair.source, has_source), (pair.target, has_target)]
    languages = [language for language, is_resolved in sides if is_resolved]
    if not languages:
        if pair.target == SCOPED_TARGET:
            raise NegprobeError(f"--scope needs the cues of {pair}'s translations; drop --judge")
        raise NegprobeError(f"--scope knows neither side of {pair}; it needs English or Chinese")
    models = _models_by_language(choices, pair, languages)

    def side(language: str, cue_detector: Detector) -> Side:
        resolver = load_resolver(models.get(language, RULE), language, device=device)
        resolver.require_raw_text()
        return Side(resolver, cue_detector)

    return Scoping(
        source=side(pair.source, load_detector("default", pair.source)) if has_source else None,
        target=side(pair.target, detector) if has_target and detector is not None else None,
    )


def _models_by_language(
    choices: Choice | Iterable[Choice], pair: Pair, languages: Sequence[str]
) -> dict[str, Choice]:
    models: dict[str, Choice] = {}
    for choice in [choices] if isinstance(choices, str | os.PathLike) else choices:
        if choice == RULE:
            continue
        from negprobe.scope.neural.model import read_description

        language = read_description(user_path(choice)).get("language", "")
        if language not in languages or language in models:
            raise NegprobeError(
                f"the scope model in {choice} is for {language!r}; "
                f"for {pair}, give at most one for {' and one for '.join(languages)}"
            )
        models[language] = choice
    return models


def _in_scope(rows: pd.DataFrame, source: Side) -> "pd.Series[bool]":
    """Say for each row whether its anchor is in the scope that its cue has in the original."""
    anchored = rows.dropna(subset=list(SPAN_COLUMNS))
    negations = source.negations(anchored.original)

    def is_inside(original: str, cue: Span, anchor: Span) -> bool | None:
        for negation in negations.get(original, []):
            if _overlaps(negation.cue, cue):
                return _overlaps(negation.scope, anchor)
        return None

    cues = zip(anchored.cue_start, anchored.cue_end, strict=True)
    anchors = zip(anchored.anchor_start, anchored.anchor_end, strict=True)
    inside = list(map(is_inside, anchored.original, cues, anchors))
    return pd.Series(inside, index=anchored.index, dtype="boolean")


def _overlaps(spans: Iterable[Span], span: Span) -> bool:
    return any(overlap(span, other) for other in spans)


def _negated_spans(rows: pd.DataFrame, target: Side) -> dict[str, pd.Series]:
    """Compare what the two translations negate, in the rows where both are negated."""
    both = rows[(rows.original_negated & rows.negated).fillna(False)]
    negations = target.negations([*both.original_translation, *both.translation])
    both = both[both.original_translation.isin(negations) & both.translation.isin(negations)]
    excerpts = {
        text: " | ".join(_excerpt(text, negation) for negation in found)
        for text, found in negations.items()
    }

    @cache
    def has_changed(first: str, second: str) -> bool:
        return _scope_changed(
            _content(first, negations[first]), _content(second, negations[second])
        )

    changed = list(map(has_changed, both.original_translation, both.translation))
    return {
        "original_negated_span": both.original_translation.map(excerpts).astype("str"),
        "negated_span": both.translation.map(excerpts).astype("str"),
        "scope_changed": pd.Series(changed, index=both.index, dtype="boolean"),
    }


def _excerpt(text: str, negation: ScopedNegation) -> str:
    """Join the cue and the scope in their order, with … for any text between them."""
    excerpt, previous_end = "", len(text)
    for start, end in sorted([*negation.cue, *negation.scope]):
        if start > previous_end:
            excerpt += "…"
        excerpt += text[start:end]
        previous_end = end
    return excerpt


class _Content(NamedTuple):
    """A translation without its cues and punctuation."""

    text: str
    is_negated: list[bool]
    """Whether each character of `text` is in a scope."""


def _content(text: str, negations: Sequence[ScopedNegation]) -> _Content:
    cues = {at for negation in negations for span in negation.cue for at in range(*span)}
    scopes = {at for negation in negations for span in negation.scope for at in range(*span)}
    kept = [at for at, char in enumerate(text) if char.isalnum() and at not in cues]
    return _Content("".join(text[at] for at in kept), [at in scopes for at in kept])


def _scope_changed(first: _Content, second: _Content) -> bool:
    """Say whether something else is negated, as opposed to the same thing in other words.

    That is so when text that both translations have is negated in only one of them, or when
    what they negate has no character in common.
    """
    shared = SequenceMatcher(None, first.text, second.text, autojunk=False).get_matching_blocks()
    moved = [
        step
        for first_start, second_start, size in shared
        for step in range(size)
        if first.is_negated[first_start + step] != second.is_negated[second_start + step]
    ]
    if len(moved) >= _LEAST_MOVED:
        return True
    before = set(compress(first.text, first.is_negated))
    after = set(compress(second.text, second.is_negated))
    return bool(before or after) and before.isdisjoint(after)
