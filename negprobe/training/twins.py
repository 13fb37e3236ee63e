"""Finding the held-out pairs that a training has as good as seen.

A model that was trained on "He didn't come" scores too well on "He came", on "HE DIDNT COME" and on
"He came, and I left". `augment` writes such twins, and its file may since have been shuffled or
added to, so they are recognised by their English text alone.
"""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path

from negprobe.plugins import load_item_maker
from negprobe.protocols import Item, ItemMaker
from negprobe.reading.parallel import Example
from negprobe.training.settings import TrainingSettings
from negprobe.wordlists import WordLists

LISTS = WordLists(Path(__file__).with_name("twins.toml"))

# A long sentence is no twin of another for sharing "he said" with it.
_LEAST_SHARED = 0.1
# `augment` writes each counterfactual next to its original, which other text hardly ever does.
_LEAST_NEIGHBOURS = 0.01
_TOKEN = re.compile(r"[^\W_]+|[.!?;:,]")
_CACHED_WORDS = 100_000

Outline = frozenset[str]
"""The stems of a clause, without the words that a negation or its removal may change."""


def find_twinned(
    train: Callable[[], Iterable[Example]], held_out: Iterable[Example], settings: TrainingSettings
) -> set[Example]:
    """Give the held-out pairs that have a twin among the training pairs, which `train` streams.

    A new model on text that is not augmented keeps all of its held-out pairs, as is usual in MT.
    """
    languages = [settings.pair.source, settings.pair.target]
    if "en" not in languages:
        return set()
    side = languages.index("en")
    if settings.base is None and not is_augmented(example[side] for example in train()):
        return set()
    examples = list(held_out)
    twinned = twins_among(
        [example[side] for example in examples], (example[side] for example in train())
    )
    return {example for example in examples if example[side] in twinned}


def twins_among(sentences: Iterable[str], trained: Iterable[str]) -> set[str]:
    """Give the sentences that have a tenth or more of their words in clauses of `trained`."""
    clauses = {sentence: list(_clauses(sentence)) for sentence in sentences}
    wanted = {outline for found in clauses.values() for clause in found for outline in clause}
    seen: set[Outline] = set()
    for sentence in trained:
        seen.update(wanted.intersection(itertools.chain(*_clauses(sentence))))

    def is_twin(found: list[list[Outline]]) -> bool:
        sizes = [len(clause[0]) for clause in found]
        # One word, as in "However, …" or "Tom and …", is no clause unless it is all that is said.
        shared = sum(
            size
            for size, clause in zip(sizes, found, strict=True)
            if seen.intersection(clause) and (size > 1 or size == sum(sizes))
        )
        return shared > 0 and shared >= _LEAST_SHARED * sum(sizes)

    return {sentence for sentence, found in clauses.items() if is_twin(found)}


def is_augmented(sentences: Iterable[str]) -> bool:
    """Say whether many sentences differ from the one before them by a negation alone."""
    negations = LISTS.listed("negations")
    neighbours = total = 0
    for first, second in itertools.pairwise(map(_tokens, sentences)):
        total += 1
        if sum(word in negations for word in first) != sum(word in negations for word in second):
            neighbours += _outline(first) == _outline(second)
    return neighbours > _LEAST_NEIGHBOURS * total


def _tokens(sentence: str) -> list[str]:
    text = re.sub("n['’]t", "nt", sentence.casefold())
    return _TOKEN.findall(re.sub(r"\bim\b", "i am", text))


def _clauses(sentence: str) -> Iterator[list[Outline]]:
    """Give each clause's outline. One with "did" also has those with each word in the past."""
    conjunctions = LISTS.listed("conjunctions")
    runs = itertools.groupby(
        _tokens(sentence), lambda token: token.isalnum() and token not in conjunctions
    )
    for words in (list(run) for is_clause, run in runs if is_clause):
        verbs = words if {"did", "didnt"}.intersection(words) else []
        pasts = ([_past(word) if word == verb else word for word in words] for verb in verbs)
        yield [_outline(words), *map(_outline, pasts)]


def _outline(tokens: Iterable[str]) -> Outline:
    ignored = LISTS.listed("negations", "auxiliaries", "polarity_words")
    return frozenset(_stem(token) for token in tokens if token.isalnum() and token not in ignored)


@lru_cache(_CACHED_WORDS)
def _stem(word: str) -> str:
    return re.sub(r"([a-z])\1$", r"\1", re.sub(LISTS["affixes"], "", word))


@lru_cache(_CACHED_WORDS)
def _past(word: str) -> str:
    """Give "went" for "go", by the rules that `augment` edits with. Other words stay."""
    items = _item_maker().items(f"He did not {word} the box.")
    return next((item.affirmative.split()[1] for item in items if isinstance(item, Item)), word)


@cache
def _item_maker() -> ItemMaker:
    maker = load_item_maker("en")
    assert maker, "English is built in"
    return maker
