"""Scope with no model: the clause around the cue, as punctuation and conjunctions bound it."""

from collections.abc import Sequence

from negprobe.protocols import Progress, silent
from negprobe.scope.annotations import Instance, Marks, Sentence
from negprobe.scope.wordlists import load_wordlists


class ClauseRule:
    def __init__(self, language: str) -> None:
        self._lists = load_wordlists(language)

    def tag(self, instances: Sequence[Instance], progress: Progress = silent) -> list[range]:
        return [self._scope(sentence, cue) for sentence, cue in instances]

    def _scope(self, sentence: Sentence, cue: Marks) -> range:
        lists, words = self._lists, [word.lower() for word in sentence.words]
        first, last = min(cue), max(cue)
        if cue[first] != sentence.words[first] and (phrase := self._noun_phrase(words, first)):
            return phrase
        start = first if words[first] in lists.forward else self._start(words, first)
        scope = range(start, self._end(words, last))
        return range(0) if words[first] in lists.answers and scope.stop == last + 1 else scope

    def _start(self, words: Sequence[str], cue: int) -> int:
        lists = self._lists
        for at in reversed(range(cue)):
            if words[at] in lists.relatives:
                return at
            if words[at] in lists.pauses or words[at] in lists.openers:
                opens = at == 0 or words[at - 1] in lists.pauses or words[at - 1] in lists.openers
                is_subject = words[at] in lists.subjects and (opens or cue - at <= 2)
                return at if is_subject else at + 1
        return 0

    def _end(self, words: Sequence[str], cue: int) -> int:
        lists = self._lists
        for at in range(cue + 1, len(words)):
            if words[at] in lists.pauses or words[at] in lists.closers:
                return at
            if words[at] in lists.joiners and not lists.pronouns.isdisjoint(words[at + 1 : at + 2]):
                return at
        return len(words)

    def _noun_phrase(self, words: Sequence[str], cue: int) -> range | None:
        """The phrase in which a word with a negative affix stands, if a determiner opens it."""
        ends = self._lists.phrase_ends | self._lists.pauses
        for start in reversed(range(max(0, cue - 2), cue)):
            if words[start] in self._lists.determiners:
                following = (at for at in range(cue + 1, len(words)) if words[at] in ends)
                return range(start, next(following, len(words)))
            if words[start] in ends:
                break
        return None
