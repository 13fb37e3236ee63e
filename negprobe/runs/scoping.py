"""--scope: what a run's rows say about scope, in the source and in the translation."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

import pandas as pd

from negprobe.analysis.metrics import SCOPED_TARGET
from negprobe.errors import NegprobeError
from negprobe.files import user_path
from negprobe.languages import Pair
from negprobe.plugins import detect_all, load_detector
from negprobe.protocols import Detector, Span
from negprobe.runs.variants import SPAN_COLUMNS
from negprobe.scope.resolver import RULE, Resolver, ScopedNegation, is_resolvable, load_resolver
from negprobe.scope.wordlists import read_languages

Choice = str | os.PathLike[str]

# One character, such as 的 or 了, often matches by chance.
_LEAST_MOVED = 2


@dataclass(frozen=True)
class Side:
    resolver: Resolver
    detector: Detector

    def negations(self, texts: Iterable[str]) -> dict[str, list[ScopedNegation]]:
        """A text that is too long to resolve is left out."""
        distinct = list(dict.fromkeys(texts))
        found = zip(distinct, detect_all(self.detector, distinct), strict=True)
        cues = {text: one.cues for text, one in found if is_resolvable(text, one.cues)}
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
        return rows.drop(columns=list(SPAN_COLUMNS)).assign(**added)


def load_scoping(
    choices: Choice | Iterable[Choice], pair: Pair, detector: Detector, device: str
) -> Scoping:
    """A model serves the side in its language, and the rule serves any side without one."""
    languages = [pair.source] * (pair.source in read_languages()) + [SCOPED_TARGET] * (
        pair.target == SCOPED_TARGET
    )
    if not languages:
        raise NegprobeError(f"--scope knows neither side of {pair}; it needs English or Chinese")
    chosen: dict[str, Choice] = {}
    for choice in [choices] if isinstance(choices, str | os.PathLike) else choices:
        if choice == RULE:
            continue
        from negprobe.scope.neural.model import read_description

        language = read_description(user_path(choice)).get("language", "")
        if language not in languages or language in chosen:
            raise NegprobeError(
                f"the scope model in {choice} is for {language!r}; "
                f"for {pair}, give at most one for {' and one for '.join(languages)}"
            )
        chosen[language] = choice

    def side(language: str, finder: Detector) -> Side:
        resolver = load_resolver(chosen.get(language, RULE), language, device=device)
        resolver.require_raw_text()
        return Side(resolver, finder)

    has_source = pair.source in languages
    return Scoping(
        side(pair.source, load_detector("default", pair.source)) if has_source else None,
        side(SCOPED_TARGET, detector) if pair.target == SCOPED_TARGET else None,
    )


def _in_scope(rows: pd.DataFrame, side: Side) -> "pd.Series[bool]":
    anchored = rows.dropna(subset=list(SPAN_COLUMNS))
    negations = side.negations(anchored.original)

    def is_inside(original: str, cue: Span, anchor: Span) -> bool | None:
        own = [one for one in negations.get(original, []) if _overlaps(one.cue, cue)]
        return _overlaps(own[0].scope, anchor) if own else None

    columns = (anchored[name].tolist() for name in ["original", *SPAN_COLUMNS])
    found = [is_inside(text, (a, b), (c, d)) for text, a, b, c, d in zip(*columns, strict=True)]
    return pd.Series(found, index=anchored.index, dtype="boolean").reindex(rows.index)


def _overlaps(spans: Iterable[Span], other: Span) -> bool:
    return any(start < other[1] and other[0] < end for start, end in spans)


def _negated_spans(rows: pd.DataFrame, side: Side) -> dict[str, pd.Series]:
    both = rows[(rows.original_negated & rows.negated).fillna(False)]
    negations = side.negations([*both.original_translation, *both.translation])
    both = both[both.original_translation.isin(negations) & both.translation.isin(negations)]
    pairs = list(zip(both.original_translation.tolist(), both.translation.tolist(), strict=True))
    changed = {pair: span_changed(*pair, *map(negations.__getitem__, pair)) for pair in set(pairs)}

    def column(values: list[Any], kind: str) -> pd.Series:
        return pd.Series(values, index=both.index, dtype=kind).reindex(rows.index)

    def shown(text: str) -> str:
        return " | ".join(_excerpt(text, one) for one in negations[text])

    return {
        "original_negated_span": column([shown(first) for first, _ in pairs], "str"),
        "negated_span": column([shown(second) for _, second in pairs], "str"),
        "scope_changed": column([changed[pair] for pair in pairs], "boolean"),
    }


def _excerpt(text: str, negation: ScopedNegation) -> str:
    spans = sorted([*negation.cue, *negation.scope])
    ends = [spans[0][0], *(end for _, end in spans)]
    return "".join(
        "…" * (start > last) + text[start:end]
        for last, (start, end) in zip(ends, spans, strict=False)
    )


def span_changed(
    first: str, second: str, before: Sequence[ScopedNegation], after: Sequence[ScopedNegation]
) -> bool:
    """Whether something else is negated, as opposed to the same thing in other words.

    That is so when text that both translations have is negated in only one of them, or when
    what they negate has no character in common.
    """
    (one, was), (other, now) = _content(first, before), _content(second, after)
    moved = sum(
        was[i + step] != now[j + step]
        for i, j, size in SequenceMatcher(None, one, other, autojunk=False).get_matching_blocks()
        for step in range(size)
    )
    negated = [
        {char for char, inside in zip(text, marks, strict=True) if inside}
        for text, marks in [(one, was), (other, now)]
    ]
    return moved >= _LEAST_MOVED or (any(negated) and negated[0].isdisjoint(negated[1]))


def _content(text: str, negations: Sequence[ScopedNegation]) -> tuple[str, list[bool]]:
    """The text without cues and punctuation, and whether each character of that is negated."""
    cues = {place for one in negations for span in one.cue for place in range(*span)}
    scopes = {place for one in negations for span in one.scope for place in range(*span)}
    places = [place for place, char in enumerate(text) if char.isalnum() and place not in cues]
    return "".join(text[place] for place in places), [place in scopes for place in places]
