"""The cues of SRT and WebVTT subtitles are joined into sentences here.

In this module a cue is a subtitle's cue: a piece of text with the times when it is shown.
"""

import itertools
import re
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from negprobe.errors import NegprobeError, warn
from negprobe.languages import HAN_AND_KANA

_LONGEST_PAUSE_MS = 3_000
_MOST_CUES_IN_A_SENTENCE = 8
_SAME_MOMENT_MS = 500

# A bracket or a note ends the description of a sound, such as [door slams].
_SENTENCE_END = re.compile(r"[.?!…。？！\])）♪♫][\"'”“’»«」』 ]*$")
_TITLE = re.compile(r"\b(?:Mrs?|Ms|Dr|Prof|St)\.$")
_TRAILING_OFF = ("...", "…", ",", "，", "、")
_NEW_SPEAKER = ("-", "–", "—", "[", "♪")
_ELLIPSIS_AT_A_BREAK = re.compile(r"(?:\.\.\.|…)\n(?:\.\.\.|…)?|\n(?:\.\.\.|…)")
_UNSPACED_BREAK = re.compile(rf"(?<=[{HAN_AND_KANA}、。，？！ー])\n(?=[{HAN_AND_KANA}「])")
# pysubs2 would take WebVTT's readings of kanji for text, and its times of words for a new cue.
_NOT_SPOKEN = re.compile(r"<rt>[^<]*|<[\d:.]+>")


class Cue(NamedTuple):
    start: int
    end: int
    text: str


class Subtitles(Iterator[str]):
    """Subtitles iterate over their sentences, and keep their cues for `in_step`."""

    def __init__(self, text: str, name: str) -> None:
        import pysubs2

        self.name = name
        kind = "vtt" if text.lstrip().startswith("WEBVTT") else "srt"
        events = pysubs2.SSAFile.from_string(_only_cues(text) if kind == "vtt" else text, kind)
        if not events:
            raise NegprobeError(f"{name} has no subtitles; if it is plain text, name it .txt")
        shown = [Cue(event.start, event.end, event.plaintext.strip()) for event in events]
        self.cues = [cue._replace(text=_joined([cue.text])) for cue in _unrolled(shown)]
        self._sentences = (sentence.text for sentence in _sentences(self.cues))

    def __next__(self) -> str:
        return next(self._sentences)


def in_step(tracks: Sequence[Subtitles]) -> list[list[str]]:
    """Cut a source's subtitles and those of its translations into the same number of lines.

    Sentences that are shown together make one line, so a line ends only where every track ends
    a sentence.
    """
    source = tracks[0]
    timed = [
        (sentence, side)
        for side, track in enumerate(tracks)
        for sentence in _sentences(_in_turn(_on_the_clock_of(source.cues, track.cues)))
    ]
    lines: list[list[list[Cue]]] = []
    for sentence, side in sorted(timed, key=lambda item: item[0].start):
        latest = [cues[-1] for cues in lines[-1] if cues] if lines else []
        if not any(_are_shown_together(sentence, earlier) for earlier in latest):
            lines.append([[] for _ in tracks])
        lines[-1][side].append(sentence)
    sourced = [line for line in lines if line[0]]
    for side, track in enumerate(tracks[1:], 1):
        gaps = [abs(line[0][0].start - line[side][0].start) for line in sourced if line[side]]
        matched = sum(len(line[0]) for line in sourced if line[side])
        is_punctual = 2 * sum(gap <= _SAME_MOMENT_MS for gap in gaps) > len(gaps)
        if not is_punctual or 2 * matched < sum(len(line[0]) for line in sourced):
            raise NegprobeError(
                f"{track.name} is out of step with {source.name}: their subtitles are shown at "
                "different times; give subtitles of the same cut of the film"
            )
    if strays := len(lines) - len(sourced):
        warn(f"{strays:,} subtitles are shown when {source.name} has none, and are left out")
    return [
        [_joined([sentence.text for sentence in line[side]]) for line in sourced]
        for side in range(len(tracks))
    ]


def _only_cues(webvtt: str) -> str:
    """Drop the header, notes, styles and names of cues, which pysubs2 would take for text."""
    blocks = re.split(r"\n{2,}", _NOT_SPOKEN.sub("", webvtt))
    cues = (re.search(r"(?ms)^[\d:. \t]+-->.*", block) for block in blocks)
    return "".join(f"{number}\n{cue[0]}\n\n" for number, cue in enumerate(cues, 1) if cue)


def _unrolled(cues: list[Cue]) -> list[Cue]:
    """Rolling captions show each line again above the next one. Keep it only where it is new."""
    lines = [[line.strip() for line in cue.text.split("\n")] for cue in cues]
    repeats = [False, *(after[0] == before[-1] for before, after in itertools.pairwise(lines))]
    if 2 * sum(repeats) < len(cues) or all(len(shown) == 1 for shown in lines):
        return cues
    return [
        cue._replace(text="\n".join(shown[1:])) if is_repeat else cue
        for cue, shown, is_repeat in zip(cues, lines, repeats, strict=True)
    ]


def _sentences(cues: Sequence[Cue]) -> list[Cue]:
    spoken = [cue for cue in cues if cue.text]
    # Japanese and Chinese subtitles often have no full stops, and then their lack says nothing.
    has_stops = 5 * sum(cue.text.endswith((".", "。")) for cue in spoken) >= len(spoken)
    groups: list[list[Cue]] = []
    for cue in spoken:
        has_room = groups and len(groups[-1]) < _MOST_CUES_IN_A_SENTENCE
        if has_room and _continues(groups[-1][-1], cue, has_stops):
            groups[-1].append(cue)
        else:
            groups.append([cue])
    return [
        Cue(group[0].start, group[-1].end, _joined([cue.text for cue in group], is_sentence=True))
        for group in groups
    ]


def _continues(before: Cue, after: Cue, has_stops: bool) -> bool:
    if after.start - before.end > _LONGEST_PAUSE_MS or after.text.startswith(_NEW_SPEAKER):
        return False
    is_resumed = after.text.startswith(("...", "…")) or after.text[0].islower()
    if _SENTENCE_END.search(before.text[-20:]) and not _TITLE.search(before.text[-20:]):
        return is_resumed and before.text.endswith(_TRAILING_OFF)
    return has_stops or is_resumed or before.text.endswith(_TRAILING_OFF)


def _joined(parts: Sequence[str], is_sentence: bool = False) -> str:
    """Put `parts` on one line. Within a sentence, the dots that led to the next cue go."""
    text = "\n".join(parts)
    if is_sentence:
        text = _ELLIPSIS_AT_A_BREAK.sub("\n", text)
    return " ".join(_UNSPACED_BREAK.sub("", text).split())


def _on_the_clock_of(source: Sequence[Cue], cues: Sequence[Cue]) -> Sequence[Cue]:
    """A file that was translated cue for cue takes its source's times, even if it runs late."""
    if len(cues) != len(source):
        return cues
    pairs = list(zip(source, cues, strict=True))
    delays = [cue.start - original.start for original, cue in pairs]
    if any(abs(later - delay) > _SAME_MOMENT_MS for delay, later in itertools.pairwise(delays)):
        return cues
    return [original._replace(text=cue.text) for original, cue in pairs]


def _in_turn(cues: Sequence[Cue]) -> list[Cue]:
    """Time the cues one after another, so that two which are on screen at once stay apart."""
    starts = itertools.accumulate((cue.start for cue in cues), lambda last, new: max(last + 1, new))
    turns = itertools.pairwise([*starts, sys.maxsize])
    return [
        Cue(start, max(start + 1, min(cue.end, following)), cue.text)
        for cue, (start, following) in zip(cues, turns, strict=True)
    ]


def _are_shown_together(first: Cue, second: Cue) -> bool:
    shared = min(first.end, second.end) - max(first.start, second.start)
    shorter = min(first.end - first.start, second.end - second.start)
    return shared > _SAME_MOMENT_MS or 2 * shared >= shorter
