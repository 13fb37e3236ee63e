"""Two texts that should correspond line for line are refused here if they don't.

Every refusal rests on positive evidence that the translations belong to other sources. Output
that is merely bad fits no source, and passes.

The evidence of a line is an e-value: odds that average at most 1 if the files are in step. By
Ville's inequality, their product over some stretch then exceeds `tries / RISK` with a probability
under `RISK`, where `tries` counts the starts and offsets (Page's CUSUM test). Lines of real text
are not quite independent, so `benchmarks/alignment.py` measures the false refusals too.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from negprobe.errors import NegprobeError, warn
from negprobe.languages import Pair, are_swapped
from negprobe.reading.limits import take_block
from negprobe.reading.resemblance import (
    MARKS,
    OFFSETS,
    REACH,
    Floats,
    Resemblance,
    log_lengths,
    word_agreement,
)

RISK = 1e-5
NOISE_SHARE = 0.05
"""This much of a training corpus may be out of step."""

# A stretch that crosses the end of a block is seen whole, or long enough, in the next.
_OVERLAP = 200
# A stream is read closely up to this line, and then each time that it has grown by a quarter.
_CLOSELY_READ = 20_000
_GROWTH = 1.25
_GLANCE_LINES = 500
_CHANGE_IN_CORRELATION = 0.25
# An edge that is this near to the end of the text is taken to be its end.
_EDGE_LINES = 10
# What it takes to call two texts unrelated.
_LINES_TO_COMPARE = 100
_STANDARD_ERRORS = 3.5
_KEPT_MARKS = 0.8
_VARIANT_SHARE = 0.3
_TEMPLATE_AGREEMENT = 0.6

Line = tuple[int, str, str]
"""A line is its number in the file, its source and its translation."""


@dataclass(frozen=True)
class Misalignment:
    first: int
    last: int
    """The first and the last are lines of the translations."""
    offset: int | None
    """A translation stands this many lines below its source. None means another order."""


def require_aligned(
    sources: Sequence[str], translations: Sequence[str], pair: Pair, names: tuple[str, str]
) -> None:
    """Refuse texts of equal length that are swapped, shifted or in different orders."""
    if are_swapped(sources, translations, pair):
        raise NegprobeError(
            f"{names[0]} and {names[1]} seem to be swapped: the source is in {pair.target!r} and "
            f"its translation in {pair.source!r}; exchange them, or check --pair"
        )
    if fault := first_misalignment(sources, translations):
        raise _refusal(fault, len(sources), f"{names[1]} is out of step with {names[0]}")


def first_misalignment(sources: Sequence[str], translations: Sequence[str]) -> Misalignment | None:
    """Find the first stretch that is out of step, with its lines counted from 1."""
    lines = zip(range(1, len(sources) + 1), sources, translations, strict=True)
    faults: list[Misalignment] = []
    for window, _ in _windows(lines):
        faults = _joined(faults, _misalignments(window))
        if faults and faults[0].last < window[-1][0] - _OVERLAP:
            break
    return faults[0] if faults else None


def aligned_stream(lines: Iterable[Line], name: str, noisy: bool) -> Iterator[tuple[str, str]]:
    """Pass the pairs of a text of any size on, and refuse it at its end if it is out of step.

    Only a shrinking share of a long text is read closely, along with any block where the fit of
    the lengths changes. A `noisy` text, such as a crawl or subtitles, may slip here and there.
    """
    faults: list[Misalignment] = []
    due, fit, read_to, end = 0.0, 0.0, 0, 0
    for window, fresh in _windows(iter(lines)):
        end = window[-1][0]
        is_due = window[0][0] <= _CLOSELY_READ or end >= due
        latest_fit = _length_correlation(window[-_GLANCE_LINES:])
        if is_due or abs(latest_fit - fit) > _CHANGE_IN_CORRELATION:
            faults = _joined(faults, _misalignments(window), unread=(read_to, window[0][0]))
            due, fit, read_to = end * _GROWTH, latest_fit, end
        yield from ((source, translation) for _, source, translation in fresh)
    if read_to < end:
        faults = _joined(faults, _misalignments(window), unread=(read_to, window[0][0]))
    if not faults:
        return
    subject = f"the sides of {name} are out of step"
    slipped = sum(fault.last - fault.first + 1 for fault in faults)
    if not noisy or slipped > NOISE_SHARE * end:
        raise _refusal(faults[0], end, subject)
    # A lost line is no passing slip, and the end of a corpus may be its validation set.
    if faults[-1].last >= end - _EDGE_LINES:
        raise _refusal(faults[-1], end, subject)
    warn(
        f"{subject} in about {slipped:,} of {end:,} lines, first near line {faults[0].first:,}; "
        "they are taken as they stand"
    )


def _refusal(fault: Misalignment, end: int, subject: str) -> NegprobeError:
    place = f"from about line {fault.first:,}"
    if fault.last < end - _EDGE_LINES:
        place += f" to about line {fault.last:,}"
    if fault.offset is None:
        return NegprobeError(
            f"{subject} {place}: the lines are in another order, or from another text; "
            "give the translations in the order of their sources"
        )
    distance = "1 line" if abs(fault.offset) == 1 else f"{abs(fault.offset):,} lines"
    side, cause = ("below", "added or split") if fault.offset > 0 else ("above", "lost or joined")
    return NegprobeError(
        f"{subject} {place}: each translation is {distance} {side} its source; "
        f"look there for lines that were {cause}"
    )


def _windows(lines: Iterator[Line]) -> Iterator[tuple[list[Line], list[Line]]]:
    """Yield each block with the end of the block before it, and the block alone."""
    window: list[Line] = []
    while block := take_block(lines, lambda line: len(line[1]) + len(line[2])):
        window = window[-_OVERLAP:] + block
        yield window, block


def _joined(
    known: list[Misalignment], found: list[Misalignment], unread: tuple[int, int] = (0, 0)
) -> list[Misalignment]:
    """A fault goes on over the `unread` lines between two windows if it is on both their sides."""
    if not (known and found) or known[-1].offset != found[0].offset:
        return known + found
    before, after = known[-1], found[0]
    is_bridged = before.last >= unread[0] - _OVERLAP and after.first <= unread[1] + _OVERLAP
    if after.first <= before.last + _EDGE_LINES or is_bridged:
        return [*known[:-1], replace(before, last=max(before.last, after.last)), *found[1:]]
    return known + found


def _length_correlation(lines: Sequence[Line]) -> float:
    _, sources, translations = zip(*lines, strict=True)
    left, right = log_lengths(sources), log_lengths(translations)
    return float(np.corrcoef(left, right)[0, 1]) if np.ptp(left) and np.ptp(right) else 0.0


def _misalignments(window: Sequence[Line]) -> list[Misalignment]:
    """Find the stretches of a window that are out of step, in order."""
    numbers, sources, translations = zip(*window, strict=True)
    texts = Resemblance.of(sources, translations)
    evidence = texts.evidence()
    in_place = evidence[:, REACH]
    # Another source must beat both chance and the line's own source. The lines of a repeated
    # source are not independent, so together they count as one.
    gains = (evidence - np.maximum(in_place, 0)[:, None]) / texts.repeats[:, None]
    needed = math.log(evidence.size / RISK)
    faults = _shifts(gains, 0, len(gains), needed)
    if not faults and (fault := _strays(texts, in_place, needed) or _unrelated(texts, evidence)):
        faults = [fault]
    return [
        replace(fault, first=numbers[fault.first], last=numbers[fault.last])
        for fault in faults
        if not _agrees_in_words(fault, sources, translations)
    ]


def _agrees_in_words(
    fault: Misalignment, sources: Sequence[str], translations: Sequence[str]
) -> bool:
    """Whether the words show that a suspect stretch is in step after all.

    Sentences that were made from templates come in a regular order, so other offsets can fit their
    lengths by accident. But their few words recur so often that they show the true pairs.
    """

    def agreement(offset: int) -> float:
        lines = range(max(fault.first, offset), min(fault.last + 1, len(sources) + offset))
        return word_agreement(
            [sources[i - offset] for i in lines], [translations[i] for i in lines]
        )

    in_step = agreement(0)
    is_bettered = fault.offset is not None and agreement(fault.offset) > in_step + 1e-9
    return in_step >= _TEMPLATE_AGREEMENT and not is_bettered


def _shifts(gains: Floats, start: int, stop: int, needed: float) -> list[Misalignment]:
    if start == stop:
        return []
    total, first, last, column = _best_stretch(gains[start:stop])
    if total < needed:
        return []
    # Where sources repeat, alternate or come in groups of a kind, several offsets fit by accident.
    # A real shift has one offset that stands out.
    rival = np.delete(gains[start + first : start + last + 1].sum(axis=0), column).max()
    stands_out = total - rival >= max(needed, total / 2)
    found = []
    if stands_out:
        found.append(Misalignment(start + first, start + last, int(OFFSETS[column])))
        # Lines in step whose twins are in this stretch can seem shifted the opposite way.
        gains = np.where(OFFSETS[column] == -OFFSETS, np.minimum(gains, 0), gains)
    before = _shifts(gains, start, start + first, needed)
    return before + found + _shifts(gains, start + last + 1, stop, needed)


def _best_stretch(gains: Floats) -> tuple[float, int, int, int]:
    """Give the largest sum of consecutive rows in a column, both its ends and the column."""
    sums = np.vstack([np.zeros(gains.shape[1]), gains.cumsum(axis=0)])
    rises = sums - np.minimum.accumulate(sums)
    # Of equal stretches the longest is taken, since lines with no evidence may be shifted too.
    from_end, column = np.unravel_index(rises[::-1].argmax(), rises.shape)
    stop = len(gains) - int(from_end)
    first = int(sums[: stop + 1, column].argmin())
    return float(rises[stop, column]), first, stop - 1, int(column)


def _strays(texts: Resemblance, in_place: Floats, needed: float) -> Misalignment | None:
    """Find translations that are out of reach of their sources.

    A name or number that one source and one translation have pairs them up, wherever they are.
    Their lengths, which played no part in that, then show whether they belong together.
    """
    sides = [texts.source_anchors, texts.translation_anchors]
    single = np.flatnonzero((sides[0].sum(axis=0) == 1) & (sides[1].sum(axis=0) == 1))
    sources, translations = (side[:, single].tocsc().indices.astype(np.intp) for side in sides)
    translations, firsts = np.unique(translations, return_index=True)
    sources = sources[firsts]
    if not len(sources):
        return None
    gains = texts.length_evidence(sources, translations) - np.maximum(in_place[translations], 0)
    # A pair on one line is evidence for the files, however well its lengths fit.
    gains = np.where(sources == translations, -np.abs(in_place[translations]), gains)
    total, first, last, _ = _best_stretch(gains[:, None])
    if total < needed:
        return None
    offsets, counts = np.unique((translations - sources)[first : last + 1], return_counts=True)
    offset = int(offsets[counts.argmax()]) if 2 * counts.max() > counts.sum() else None
    # Such pairs are sparse, so the edges are where the lines stop fitting their own sources.
    _, start, stop, _ = _best_stretch(-in_place[:, None])
    return Misalignment(start, stop, offset)


def _unrelated(texts: Resemblance, evidence: Floats) -> Misalignment | None:
    """Find texts without names or numbers that are in different orders.

    The translations fit their sources no better than they fit any others, which is true of rubbish
    too. Unlike rubbish, they are alike as a whole: in their questions, or in their twins.
    """
    odds = np.exp(evidence[texts.usable])
    if len(odds) < _LINES_TO_COMPARE or 2 * len(odds) < len(evidence):
        return None
    is_related = odds[:, REACH].mean() > 1 + _STANDARD_ERRORS * odds.std() / math.sqrt(len(odds))
    if is_related or not (_have_like_marks(texts) or _have_like_twins(texts)):
        return None
    return Misalignment(0, len(evidence) - 1, None)


def _have_like_marks(texts: Resemblance) -> bool:
    """Tell whether the sides have about as many of some marks, but on unrelated lines."""
    odds = 0.0
    for mark in set(MARKS).intersection(texts.anchors):
        column = texts.anchors.index(mark)
        in_source, in_translation = (
            side[:, [column]].toarray()[texts.usable, 0] > 0
            for side in [texts.source_anchors, texts.translation_anchors]
        )
        chance, marked = in_source.mean(), in_translation.sum()
        if _are_alike(in_source.sum(), marked) and chance < _KEPT_MARKS / 2:
            both = (in_source & in_translation).sum()
            by_chance, in_step = stats.binom.logpmf(both, marked, [chance, _KEPT_MARKS])
            odds += by_chance - in_step
    return odds > -math.log(RISK)


def _have_like_twins(texts: Resemblance) -> bool:
    """Tell whether both sides are full of variants of sentences, whose lengths vary as much."""
    spreads = [
        side[texts.usable].std() for side in [texts.source_lengths, texts.translation_lengths]
    ]
    return _are_alike(*spreads) and min(texts.variant_shares()) > _VARIANT_SHARE


def _are_alike(first: float, second: float) -> bool:
    return 0 < max(first, second) <= 2 * min(first, second)
