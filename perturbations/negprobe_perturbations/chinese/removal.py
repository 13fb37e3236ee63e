"""`remove` for Chinese."""

from collections.abc import Iterator, Sequence

from negprobe.languages import has_words
from negprobe.protocols import Skip, Variant
from negprobe_perturbations.chinese.edits import Edit, affirm
from negprobe_perturbations.chinese.obstacles import find_obstacle
from negprobe_perturbations.chinese.probes import DETECTOR, Probe, find_probes


def removals(sentence: str, cue_set: str) -> Iterator[Variant | Skip]:
    for probe in find_probes(sentence, cue_set):
        yield probe if isinstance(probe, Skip) else _without(probe)


def _without(probe: Probe) -> Variant | Skip:
    if reason := find_obstacle(probe):
        return Skip(reason)
    edits = affirm(probe)
    source = _apply(probe, edits) if edits else ""
    # 既不吃也不喝 is as negative with one 不 gone.
    if not has_words(source) or DETECTOR.detect(source).count != probe.other_cues:
        return Skip("no_safe_removal")
    return probe.variant(source)


def _apply(probe: Probe, edits: Sequence[Edit]) -> str:
    """Apply the edits to the original, so that its script and spacing stay."""
    text = probe.original
    for edit in reversed(edits):
        end = probe.origins[edit.end - 1] + 1
        start = probe.origins[edit.start] if edit.start < edit.end else end
        text = text[:start] + edit.text + text[end:]
    return text
