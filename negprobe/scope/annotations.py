"""Sentences as words, with the cue and the scope of each negation marked on them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol

from negprobe.languages import has_words
from negprobe.protocols import Progress, silent

Marks = Mapping[int, str]
"""Maps a word's position, from 0, to its marked part: the whole word, an affix or a stem."""

NO_TAG = "_"
# The *SEM scorer also leaves out every tag with no letter. PU is the Chinese Treebank's.
_PUNCTUATION_TAGS = {"-LRB-", "-RRB-", "PU"}


@dataclass(frozen=True)
class Negation:
    cue: Marks
    scope: Marks = field(default_factory=dict)
    event: Marks = field(default_factory=dict)


@dataclass(frozen=True)
class Sentence:
    words: tuple[str, ...]
    negations: tuple[Negation, ...] = ()
    tags: tuple[str, ...] | None = None
    """Parts of speech, which raw text doesn't have."""
    columns: tuple[tuple[str, ...], ...] = field(default=(), compare=False, repr=False)
    """Each word's first seven columns in the file that it came from, to be written back."""
    line: int = field(default=0, compare=False)

    @property
    def cued_negations(self) -> list[Negation]:
        """A corpus may hold a negation with no cue, which is in no training, score or count."""
        return [negation for negation in self.negations if negation.cue]

    @cached_property
    def punctuation(self) -> frozenset[int]:
        """No score counts these positions. A word's tag decides, where it has one."""
        if self.tags is None:
            return frozenset(i for i, word in enumerate(self.words) if not has_words(word))
        return frozenset(
            i
            for i, (word, tag) in enumerate(zip(self.words, self.tags, strict=True))
            if tag in _PUNCTUATION_TAGS or not has_words(word if tag == NO_TAG else tag)
        )

    def is_open(self, position: int, cue: Marks) -> bool:
        """A word can be in the scope unless it is punctuation or is the cue as a whole."""
        return position not in self.punctuation and cue.get(position) != self.words[position]


Instance = tuple[Sentence, Marks]
"""A sentence and one of its cues."""


class Tagger(Protocol):
    """A tagger finds the scope of a given cue. It is the clause rule or a trained model."""

    def tag(
        self, instances: Sequence[Instance], progress: Progress = silent
    ) -> Sequence[Iterable[int]]:
        """Return the positions of the words in each instance's scope."""


def with_scopes(
    sentences: Sequence[Sentence], tagger: Tagger, progress: Progress = silent
) -> list[Sentence]:
    """Give each cue the scope that the tagger finds. The tagger is shown no gold scope."""
    # One copy for all of a sentence's cues, so that its punctuation is found once.
    unmarked = [replace(sentence, negations=()) for sentence in sentences]
    instances = [
        (copy, negation.cue)
        for sentence, copy in zip(sentences, unmarked, strict=True)
        for negation in sentence.cued_negations
    ]
    found = (
        Negation(cue, _scope(sentence, cue, positions))
        for (sentence, cue), positions in zip(
            instances, tagger.tag(instances, progress), strict=True
        )
    )
    return [
        replace(sentence, negations=tuple(next(found) for _ in sentence.cued_negations))
        for sentence in sentences
    ]


def _scope(sentence: Sentence, cue: Marks, positions: Iterable[int]) -> Marks:
    return {
        i: _stem(sentence.words[i], cue[i]) if i in cue else sentence.words[i]
        for i in sorted(positions)
        if sentence.is_open(i, cue)
    }


def _stem(word: str, affix: str) -> str:
    """The stem is what follows a prefix (un|happy), or precedes a suffix (care|less|ly)."""
    before, _, after = word.partition(affix)
    return before or after
