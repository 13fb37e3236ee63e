"""`shuffle` for Chinese."""

import unicodedata
from collections.abc import Iterator

from negprobe.languages import has_words
from negprobe.protocols import Skip, Variant
from negprobe_detectors.chinese.sentence import fold, segment
from negprobe_perturbations.chinese.probes import Probe, find_probes
from negprobe_perturbations.chinese.senses import is_potential, sense_of_mei

_WORDS = ("不", "没", "没有", "别", "未", "勿", "甭")
"""The negators that are words of their own. 无 and 非 are also the verb that they deny."""
_JOINERS = frozenset(".,:-/'·•・%&")


def moves(sentence: str, cue_set: str) -> Iterator[Variant | Skip]:
    for probe in find_probes(sentence, cue_set):
        yield from [probe] if isinstance(probe, Skip) else _moves(probe)


def _moves(probe: Probe) -> Iterator[Variant | Skip]:
    # The 不 of 听不懂 is an infix, and 听懂 would not be what it had negated.
    if probe.cue.kind != "clausal" or probe.negator not in _WORDS or is_potential(probe):
        yield Skip("unmovable_cue")
        return
    # In 没有钱 the 有 is the verb, which stays behind as "have" does in English.
    end = probe.cue.start + 1 if sense_of_mei(probe) == "have" else probe.cue.end
    left, cue, right = (
        probe.original[: probe.cue.start],
        probe.original[probe.cue.start : end],
        probe.original[end:],
    )
    rest = left + right
    # Each side on its own, so that the cue's place is a boundary even within 不是 or 也不.
    before = _words(left)
    words = before + [(len(left) + start, len(left) + stop) for start, stop in _words(right)]
    if not words:
        yield Skip("cue_alone")
        return
    # The last place is before the full stop: after it, the cue would be a sentence of its own.
    places = [_before_opening(rest, start) for start, _ in words] + [
        _after_closing(rest, words[-1][1])
    ]
    seen = {probe.original}
    for position, place in enumerate(places):
        source = rest[:place] + cue + rest[place:]
        if position != len(before) and source not in seen:
            seen.add(source)
            is_right = position > len(before)
            start, stop = (at + len(cue) * is_right for at in words[position - is_right])
            yield probe.variant(source, position - len(before), anchor=(start, stop))


def _words(text: str) -> list[tuple[int, int]]:
    """Find where each word starts and ends. Punctuation is no word."""
    folded, origins = fold(text)
    spans: list[tuple[int, int]] = []
    for word in segment(folded):
        if not has_words(word.text):
            continue
        start, end = origins[word.start], origins[word.end - 1] + 1
        if spans and _is_one_word(text[spans[-1][1] - 1 : start + 1]):
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _is_one_word(joint: str) -> bool:
    """From one word's last character to the next one's first: 1,000, ２０２０, 约翰·史密斯."""
    gap = joint[1:-1]
    if gap in ("·", "•", "・"):
        return True
    ends = unicodedata.normalize("NFKC", joint[0] + joint[-1])
    return all(character < "\u2e80" for character in ends) and _JOINERS.issuperset(gap)


def _before_opening(text: str, start: int) -> int:
    """An opening bracket or quotation mark belongs to the word after it: 不《红楼梦》."""
    while start and unicodedata.category(text[start - 1]) in ("Ps", "Pi", "Sc"):
        start -= 1
    return start


def _after_closing(text: str, end: int) -> int:
    while end < len(text) and unicodedata.category(text[end]) in ("Pe", "Pf"):
        end += 1
    return end
