"""Scope with no model: the clause around the cue, as punctuation and conjunctions bound it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from negprobe.errors import NegprobeError
from negprobe.protocols import Progress, silent
from negprobe.scope.annotations import Instance, Marks, Sentence
from negprobe.wordlists import WordLists

LANGUAGES = WordLists(Path(__file__).with_name("languages.toml"))
Words = frozenset[str]


@dataclass(frozen=True)
class LanguageLists:
    """languages.toml explains each of these, with an example."""

    kinds: Words
    cue_parts: tuple[tuple[str, re.Pattern[str]], ...]
    split_cue: tuple[str, ...]
    pauses: Words
    openers: Words
    closers: Words
    subjects: Words = frozenset()
    relatives: Words = frozenset()
    joiners: Words = frozenset()
    pronouns: Words = frozenset()
    forward: Words = frozenset()
    answers: Words = frozenset()
    determiners: Words = frozenset()
    phrase_ends: Words = frozenset()


@cache
def language_lists(language: str) -> LanguageLists:
    if language not in LANGUAGES.entries:
        raise NegprobeError(
            f"no scope rule or word splitter for the language {language!r}; "
            f"choose from {', '.join(LANGUAGES.entries)}"
        )
    entries = dict(LANGUAGES[language])
    parts = entries.pop("cue_parts", [])
    return LanguageLists(
        kinds=frozenset(entries.pop("kinds")),
        cue_parts=tuple((part["kind"], re.compile(part["pattern"], re.I)) for part in parts),
        split_cue=tuple(entries.pop("split_cue", {"words": ""})["words"].split()),
        **{name: LANGUAGES.listed(f"{language}.{name}.words") for name in entries},
    )


class ClauseRule:
    def __init__(self, language: str) -> None:
        self._lists = language_lists(language)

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
        """Find the phrase around a word with a negative affix, if a determiner opens it."""
        ends = self._lists.phrase_ends | self._lists.pauses
        for start in reversed(range(max(0, cue - 2), cue)):
            if words[start] in self._lists.determiners:
                following = (at for at in range(cue + 1, len(words)) if words[at] in ends)
                return range(start, next(following, len(words)))
            if words[start] in ends:
                break
        return None
