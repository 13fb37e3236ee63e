"""Has a model list the best translations that a wider search finds."""

from collections.abc import Sequence

from negprobe.errors import NegprobeError
from negprobe.protocols import NBest, Progress, Translation
from negprobe.translators.batching import checked

_TASK = "Searching"
_CHUNK = 128


def n_best_lists(
    sentences: Sequence[str], translator: NBest, count: int, progress: Progress
) -> dict[str, list[Translation]]:
    """Give up to `count` translations of each sentence, the best first."""
    distinct = sorted(dict.fromkeys(sentences), key=len)
    lists = {}
    for start in range(0, len(distinct), _CHUNK):
        progress(_TASK, start, len(distinct))
        chunk = distinct[start : start + _CHUNK]
        results = translator.n_best(chunk, count)
        if len(results) != len(chunk):
            raise NegprobeError(
                f"the translator gave {len(results)} n-best lists for {len(chunk)} sentences; "
                "it must give one for each"
            )
        for sentence, found in zip(chunk, results, strict=True):
            lists[sentence] = [checked({sentence: one})[sentence] for one in found][:count]
    progress(_TASK, len(distinct), len(distinct))
    return lists
