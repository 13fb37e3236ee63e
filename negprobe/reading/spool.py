"""Sentences kept on disk, so that a corpus of any size takes 8 bytes of memory a sentence."""

import itertools
import tempfile
import threading
import weakref
from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import overload

from negprobe.reading.limits import take_block


class SentenceSpool(Sequence[str]):
    """A read-only sequence in a temporary file, which goes when the sequence does."""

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
        return [self[one] for one in chosen]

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
