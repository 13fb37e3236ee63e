"""Sentences as words, with the cue and the scope of each negation marked on them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol

from negprobe.languages import has_words
from negprobe.protocols import Progress, silent

Marks = Mapping[int, str]
"""By a word's position from 0, the part of it that is marked: all of it, an affix or a stem."""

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

    @cached_property
    def punctuation(self) -> frozenset[int]:
        """The positions that no score counts, told by the tag where there is one."""
        if self.tags is None:
            return frozenset(i for i, word in enumerate(self.words) if not has_words(word))
        return frozenset(
            i
            for i, (word, tag) in enumerate(zip(self.words, self.tags, strict=True))
            if tag in _PUNCTUATION_TAGS or not has_words(word if tag == NO_TAG else tag)
        )

    def is_open(self, position: int, cue: Marks) -> bool:
        """Whether a word could be in the scope: it is no punctuation, and not all cue."""
        return position not in self.punctuation and cue.get(position) != self.words[position]


Instance = tuple[Sentence, Marks]
"""A sentence and one of its cues."""


class Tagger(Protocol):
    """The rule, or a trained model."""

    def tag(
        self, instances: Sequence[Instance], progress: Progress = silent
    ) -> Sequence[Iterable[int]]:
        """For each instance, the positions of the words in its scope."""


def with_scopes(
    sentences: Sequence[Sentence], tagger: Tagger, progress: Progress = silent
) -> list[Sentence]:
    """The sentences with their own cues and the tagger's scopes. It is shown no gold scope."""
    # One copy for all of a sentence's cues, so that its punctuation is found once.
    unmarked = [replace(sentence, negations=()) for sentence in sentences]
    instances = [
        (copy, negation.cue)
        for sentence, copy in zip(sentences, unmarked, strict=True)
        for negation in sentence.negations
        if negation.cue
    ]
    found = (
        Negation(cue, _scope(sentence, cue, positions))
        for (sentence, cue), positions in zip(
            instances, tagger.tag(instances, progress), strict=True
        )
    )
    return [
        replace(sentence, negations=tuple(next(found) for one in sentence.negations if one.cue))
        for sentence in sentences
    ]


def _scope(sentence: Sentence, cue: Marks, positions: Iterable[int]) -> Marks:
    return {
        i: _stem(sentence.words[i], cue[i]) if i in cue else sentence.words[i]
        for i in sorted(positions)
        if sentence.is_open(i, cue)
    }


def _stem(word: str, affix: str) -> str:
    """What follows a prefix (un|happy), or precedes a suffix (care|less|ly)."""
    before, _, after = word.partition(affix)
    return before or after
