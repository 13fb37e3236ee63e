"""A cue's place in its sentence: what stands around it, and edits that mend a/an and capitals."""

import re
from itertools import takewhile
from pathlib import Path

from negprobe.wordlists import WordLists

_LISTS = WordLists(Path(__file__).parents[1] / "removal.toml", "lists")
listed, replacements = _LISTS.listed, _LISTS.table

_TOKEN = re.compile(r"\w+(?:(?:[-']|(?<=\d)[.,](?=\d))\w+)*|\S")
_ARTICLE = re.compile(r"""(?<![\w'-])(an?)( ["“']?)$""", re.IGNORECASE)
_INSIDE_SENTENCE = re.compile(r"[a-z,] $")
_VOWEL_SOUND = re.compile(
    r"(?!eu|ewe|uni[^mn]|unanim|u[rst][aeiou]|onc?e\b)[aeiou]|hon[eo]|hour|heir"
)
_NPI = re.compile(
    r" (?:any(?:one|body|thing|where|more|time)?|ever|yet|either|neither|nor|whatsoever|at all"
    r"|in the (?:least|slightest)|so much as|budged?|whatever(?= \W|$))(?= |$)"
)
_CLAUSE_END = re.compile(r" (?:[;?!]|\. |, (?:and|but|so) (?!neither|nor)|but )")


class Site:
    def __init__(self, sentence: str, start: int, end: int) -> None:
        self.left, self.text, self.right = sentence[:start], sentence[start:end], sentence[end:]
        self.word = self.text.lower()
        self.before = _TOKEN.findall(self.left.lower())
        self.after = _TOKEN.findall(self.right.lower())
        self.previous = self.before[-1] if self.before else ""
        self.next = self.after[0] if self.after else ""

    def ahead(self, index: int) -> str:
        """A token after the cue, or the empty string beyond the end."""
        return self.after[index] if index < len(self.after) else ""

    def phrase(self) -> list[str]:
        """The words from the cue up to the next punctuation mark."""
        return list(takewhile(lambda token: not is_stop(token), self.after))

    def opens_clause(self) -> bool:
        return is_stop(self.previous) or self.previous in listed("conjunctions")

    def is_graded(self) -> bool:
        """A graded cue, as in "almost nothing" or "little or no", has no affirmative."""
        pair = " ".join(self.before[-2:])
        return self.previous in listed("approximators") or pair in (
            "next to",
            "little to",
            "all but",
        )

    def is_in_title(self) -> bool:
        return self.text[:1].isupper() and not self.text.isupper() and not is_stop(self.previous)

    def licenses_npi(self) -> bool:
        clause = _CLAUSE_END.split(" " + " ".join(self.after), maxsplit=1)[0]
        if self.word == "neither":
            clause = clause.replace(" nor ", " ")
        return _NPI.search(clause) is not None

    def replace(self, new: str, right: str | None = None) -> str | None:
        """Put `new` in the cue's place and case, and `right`, if given, after it."""
        if self.text.isupper():
            new = new.upper()
        elif self.text[:1].isupper():
            new = _capitalize(new)
        return with_article_mended(self.left, new + (self.right if right is None else right))

    def delete(self) -> str | None:
        if is_stop(self.next):
            return None
        right = self.right.lstrip()
        starts_sentence = self.text[:1].isupper() and is_stop(self.previous)
        return with_article_mended(self.left, _capitalize(right) if starts_sentence else right)


def is_stop(token: str) -> bool:
    """Punctuation, or the edge of the sentence."""
    return not token[:1].isalnum()


def article(following: str) -> str | None:
    """A or an; None before a figure or an acronym, whose sound the spelling doesn't give."""
    if not following[:1].isalpha() or following[:2].isupper():
        return None
    return "an" if _VOWEL_SOUND.match(following.lower()) else "a"


def with_article_mended(left: str, right: str) -> str | None:
    """Join two stretches, or give None if an article before the join can't be chosen."""
    old = _ARTICLE.search(left)
    # A capital inside a sentence is a letter: "plan A is ready".
    if old is None or (old[1] == "A" and _INSIDE_SENTENCE.search(left, 0, old.start())):
        return left + right
    new = article(right)
    return new and left[: old.start()] + old[1][0] + new[1:] + old[2] + right


def _capitalize(text: str) -> str:
    return text[:1].upper() + text[1:]
