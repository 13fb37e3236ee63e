"""The control for `shuffle`: does moving any word disturb a translation as much?"""

from collections.abc import Collection, Iterator
from dataclasses import replace

from negprobe.protocols import ProbeOptions, Skip, Variant
from negprobe_perturbations.english.bystanders import draw, lift_word, split_words
from negprobe_perturbations.english.probes import Lifted, Probe, find_probes
from negprobe_perturbations.shuffle import Shuffle


class ShuffleControl:
    """Move a random word that is no cue by each distance that shuffle moves the cue."""

    name = "shuffle-control"
    action = "moving another word"
    originals = "negated"
    languages = ("en",)

    def perturb(self, sentence: str, options: ProbeOptions) -> Iterator[Variant | Skip]:
        outcomes = list(Shuffle().perturb(sentence, options))
        taken = {outcome.source for outcome in outcomes if isinstance(outcome, Variant)}
        movers = {
            probe.index: _Mover(probe, options, taken)
            for probe in (find_probes(sentence, options.cues) if taken else ())
            if isinstance(probe, Probe)
        }
        for outcome in outcomes:
            if isinstance(outcome, Skip):
                yield outcome
                continue
            assert outcome.distance is not None
            source = movers[outcome.cue_index].move(outcome.distance)
            yield replace(outcome, source=source) if source else Skip("no_control_word")


class _Mover:
    """Moves the bystanders of one probe. Words are known by their index in the original."""

    def __init__(self, probe: Probe, options: ProbeOptions, taken: Collection[str]) -> None:
        self._original, self._seed, self._taken = probe.original, options.seed, taken
        self._words = split_words(probe.original, options.npis)
        self._probed_cue = probe.original.count(" ", 0, probe.cue.start)
        self._cues = [index for index, word in enumerate(self._words) if word.is_cue]
        self._bystanders = [word.text if word.is_bystander else None for word in self._words]
        self._lifted: dict[int, Lifted] = {}
        for index, word in enumerate(self._words):
            lifted = lift_word(probe.original, word) if word.is_bystander else None
            if isinstance(lifted, Lifted):
                self._lifted[index] = lifted

    def move(self, distance: int) -> str | None:
        for index in self._candidates(distance):
            lifted = self._lifted[index]
            position = lifted.position + distance
            if position <= len(lifted.words) and self._reorders(index, distance):
                moved = self._words[index].text
                source = " ".join([*lifted.words[:position], moved, *lifted.words[position:]])
                if source != self._original and source not in self._taken:
                    return source
        return None

    def _candidates(self, distance: int) -> Iterator[int]:
        """A word that crosses a cue may enter or leave its scope, so those come last."""
        in_range = [index for index in self._lifted if 0 <= index + distance < len(self._words)]
        low, high = min(0, distance), max(0, distance)
        crossing = {index for cue in self._cues for index in range(cue - high, cue - low + 1)}
        crossing_probed = range(self._probed_cue - high, self._probed_cue - low + 1)
        for tier in (
            [index for index in in_range if index not in crossing],
            [index for index in in_range if index in crossing and index not in crossing_probed],
            [index for index in in_range if index in crossing_probed],
        ):
            if tier:
                yield from draw(tier, self._seed, self._original, distance)

    def _reorders(self, index: int, distance: int) -> bool:
        """To step over nothing but a cue or an item is to move that; over a twin, to stay put."""
        low, high = sorted((index, index + distance))
        return not {None, self._bystanders[index]}.issuperset(self._bystanders[low : high + 1])
