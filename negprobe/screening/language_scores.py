"""Scores a line's words with py3langid, to tell the target from the languages that are like it."""

from collections.abc import Iterable
from copy import copy
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from negprobe.errors import unknown
from negprobe.languages import Pair
from negprobe.languages.descriptions import described
from negprobe.languages.patterns import script_letters
from negprobe.screening.text import Text, is_common_english, script_of, usual_script
from negprobe.wordlists import WordLists

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from py3langid.langid import LanguageIdentifier

IDENTIFIED = WordLists(Path(__file__).with_name("neighbours.toml"))

# One word holds at most these log-odds against a language, so that no loanword decides.
_MOST_PER_WORD = 8.0
# Another language must beat the target by these log-odds, or in a short line by these a word.
_MARGIN, _MARGIN_PER_WORD = 12.0, 3.5
# Where the identifier is of no use, a line with this many common English words is English.
_ENGLISH_WORDS = 3


def is_other_language(source: Text, translation: Text, pair: Pair) -> bool:
    """Tell whether another language fits the words, names aside, much better than the target."""
    words = {
        word.lower()
        for word in translation.words
        if word.islower() or word.lower() not in source.vocabulary
    }
    # Names that were written in another script in the source are new words too.
    is_names = not any(map(str.islower, translation.words)) and not translation.prose.isupper()
    if len(words) < 2 or is_names or not _candidates(pair.target):
        return False
    if _has_unlearnt_script(translation, pair.target):
        unquoted = translation.without_quotations().vocabulary
        return sum(map(is_common_english, unquoted)) >= _ENGLISH_WORDS
    leads = _leads(words, pair.target)
    rival = leads.argmax()
    if leads[rival] < min(_MARGIN, _MARGIN_PER_WORD * (len(words) + 1)):
        return False
    # A title or a command that is quoted from the source says nothing about the rest.
    new_words = words - source.vocabulary
    return bool(new_words and _leads(new_words, pair.target)[rival] > 0)


def may_be_source_language(translation: Text, pair: Pair, must_lead: bool) -> bool:
    """Tell whether copied words fit the source's language, as far as the identifier knows it.

    A German source may quote an English title, which its English translation then shares.
    With `must_lead`, the source's language must fit clearly better than the target's.
    """
    if pair.source not in (candidates := _candidates(pair.target)):
        return True
    lead = _leads(translation.vocabulary, pair.target)[candidates.index(pair.source)]
    return bool(lead > (_MARGIN_PER_WORD if must_lead else -_MARGIN))


@cache
def learnt_script(language: str) -> str:
    """Name those of the language's usual scripts that the identifier has learnt it in."""
    unlearnt = IDENTIFIED.table("unlearnt").get(language, "").split()
    return " ".join(script for script in usual_script(language).split() if script not in unlearnt)


def _has_unlearnt_script(translation: Text, target: str) -> bool:
    """Tell whether a line has a script of the target that the identifier does not know it in."""
    unlearnt = IDENTIFIED.table("unlearnt").get(target)
    return bool(unlearnt and script_letters(unlearnt).search(translation.prose))


def _candidates(target: str) -> tuple[str, ...]:
    """List the target and the languages that it is told from, if the identifier knows it."""
    language = described(target)
    if not script_of(target) or not language.spaces:
        return ()
    # In a script that the identifier has not learnt a language in, all of it looks like English.
    is_learnt = set(script_of(target).split()) <= set(usual_script(target).split())
    return _known_candidates(target, language.told_from or ("en" if is_learnt else ""))


@cache
def _known_candidates(target: str, told_from: str) -> tuple[str, ...]:
    known = set(identifier().nb_classes)
    for rival in told_from.split():
        if rival not in known:
            raise unknown("language in told_from", rival, known)
    rivals = [rival for rival in told_from.split() if rival != target]
    return (target, *rivals) if target in known and rivals else ()


def _leads(words: Iterable[str], target: str) -> "NDArray[np.float64]":
    """Return the log-odds of each candidate language against the target."""
    candidates = _candidates(target)
    first, *rest = (_word_scores(word, candidates) for word in sorted(words))
    scores = sum(rest, first)
    return scores - float(scores[candidates.index(target)])


@lru_cache(maxsize=100_000)
def _word_scores(word: str, candidates: tuple[str, ...]) -> "NDArray[np.float64]":
    """Words are scored one by one, so that their order has no say and each is scored once."""
    import numpy as np

    ranking = dict(_identifier_among(candidates).rank(f" {word} "))
    scores = np.array([ranking[language] for language in candidates])
    return np.asarray(np.maximum(scores - scores.max(), -_MOST_PER_WORD), dtype=np.float64)


@cache
def _identifier_among(candidates: tuple[str, ...]) -> "LanguageIdentifier":
    narrowed = copy(identifier())
    narrowed.set_languages(candidates)
    return narrowed


@cache
def identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
