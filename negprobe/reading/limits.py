"""Only so much of a file may be in memory at a time, and the rest waits on disk."""

import itertools
import tempfile
import threading
import weakref
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar, overload

from negprobe.errors import NegprobeError

MAX_LINE_BYTES = 1_000_000
"""This is far above any sentence, so that a stray document on one line is only skipped."""

MAX_DOCUMENT_CHARACTERS = 64_000_000
"""This limits the formats whose parsers hold the whole text: JSON arrays, SGML, PO, subtitles."""

BLOCK_ITEMS = 5_000
_BLOCK_CHARACTERS = 4_000_000

Item = TypeVar("Item")


def take_block(items: Iterator[Item], size: Callable[[Item], int]) -> list[Item]:
    """Take the next few thousand items, or fewer if they are long."""
    block: list[Item] = []
    total = 0
    # A few at a time is faster than one, and overshoots by little.
    while total <= _BLOCK_CHARACTERS and (
        few := list(itertools.islice(items, min(20, BLOCK_ITEMS - len(block))))
    ):
        block += few
        total += sum(map(size, few))
    return block


def held(sentences: Iterable[str]) -> Sequence[str]:
    """Keep sentences in a list if they are one block, and otherwise on disk."""
    rest = iter(sentences)
    head, more = take_block(rest, len), list(itertools.islice(rest, 1))
    return SentenceSpool(itertools.chain(head, more, rest)) if more else head


def is_too_long(text: str, limit: int = MAX_LINE_BYTES) -> bool:
    return 4 * len(text) > limit and len(text.encode(errors="replace")) > limit


def too_long(place: str, limit: int = MAX_LINE_BYTES) -> NegprobeError:
    return NegprobeError(f"{place} is over the limit of {limit:,} bytes; give one sentence a line")


class SentenceSpool(Sequence[str]):
    """A spool keeps sentences in a temporary file, at 8 bytes of memory for each."""

    def __init__(self, sentences: Iterable[str]) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as this object)
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()
        self._offsets = array("Q", [0])
        self._blocks = [0]
        items = iter(sentences)
        while block := take_block(items, len):
            data = [sentence.encode("utf-8", "surrogatepass") for sentence in block]
            self._offsets.extend(itertools.accumulate(map(len, data), initial=self._offsets.pop()))
            self._blocks.append(len(self))
            self._file.write(b"".join(data))
        self._file.flush()

    def __len__(self) -> int:
        return len(self._offsets) - 1

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        chosen = range(len(self))[index]
        if isinstance(chosen, int):
            return self._read(chosen, chosen + 1)[0]
        if chosen and chosen.step == 1:
            return self._read(chosen.start, chosen.stop)
        return [self[place] for place in chosen]

    def __iter__(self) -> Iterator[str]:
        for start, stop in itertools.pairwise(self._blocks):
            yield from self._read(start, stop)

    def _read(self, start: int, stop: int) -> list[str]:
        offsets = self._offsets[start : stop + 1]
        base = offsets[0]
        with self._lock:
            self._file.seek(base)
            data = self._file.read(offsets[-1] - base)
        return [
            data[begin - base : end - base].decode("utf-8", "surrogatepass")
            for begin, end in itertools.pairwise(offsets)
        ]
