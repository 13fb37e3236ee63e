"""Collects the items of a user's text, and counts the lines that gave none."""

from collections import Counter
from dataclasses import replace

from negprobe.checks.items import CheckItem, ItemSet, Skipped
from negprobe.defaults import MAX_CHARACTERS, MAX_WORDS
from negprobe.errors import NegprobeError, describe_counts
from negprobe.plugins import has_default_detector, load_detector
from negprobe.protocols import Detection, Detector

_EXAMPLES = 3
_EXAMPLE_CHARACTERS = 300


class Collection:
    def __init__(self, name: str) -> None:
        self.name = name
        self._items: dict[tuple[str, str], CheckItem] = {}
        self._counts: Counter[str] = Counter()
        self._examples: dict[str, list[tuple[int, str]]] = {}

    def add(self, item: CheckItem) -> bool:
        """Say whether the item is new. One that came before only gains this one's phenomena."""
        sides = item.negative, item.affirmative
        first = self._items.setdefault(sides, item)
        if first is not item:
            phenomena = tuple(dict.fromkeys(first.phenomena + item.phenomena))
            self._items[sides] = replace(first, phenomena=phenomena)
        return first is item

    def skip(self, reason: str, number: int, line: str) -> None:
        self._counts[reason] += 1
        examples = self._examples.setdefault(reason, [])
        if line and len(examples) < _EXAMPLES:
            is_cut = len(line) > _EXAMPLE_CHARACTERS
            examples.append((number, line[:_EXAMPLE_CHARACTERS] + ("…" if is_cut else "")))

    def item_set(self, read: int, remedy: str) -> ItemSet:
        """`remedy` is what the user is told to do if there is no item."""
        counts = dict(self._counts.most_common())
        if not self._items:
            raise NegprobeError(
                f"{self.name} gives no item to check (skipped: {describe_counts(counts)}); {remedy}"
            )
        skipped = [Skipped(reason, n, self._examples[reason]) for reason, n in counts.items()]
        return ItemSet(self.name, list(self._items.values()), read, skipped)


def is_too_long(sentence: str) -> bool:
    return len(sentence) > MAX_CHARACTERS or len(sentence.split()) > MAX_WORDS


def source_detector(language: str) -> Detector | None:
    return load_detector("default", language) if has_default_detector(language) else None


def firm_negations(detection: Detection) -> int:
    """Count the clausal negations, which a translation must keep. A split cue is one."""
    kinds = Counter(cue.kind for cue in detection.cues)
    return max(0, min(kinds["clausal"], detection.count - kinds["affixal"]))


def optional_negations(detection: Detection) -> int:
    """Count the affixes, negative words and idioms, which a translation may negate or not."""
    return sum(cue.kind != "clausal" for cue in detection.cues)
