"""Writing a contraction out, so that its "not" is a word that can be moved or deleted."""

import re
from pathlib import Path

from negprobe.protocols import Cue, Skip
from negprobe.wordlists import WordLists

_DATA = WordLists(Path(__file__).with_suffix(".toml"))
_AUXILIARIES = _DATA.table("auxiliaries")
_STEMS = {*_AUXILIARIES, "ai"}
_WORDS = {name: frozenset(words) for name, words in _DATA["words"].items()}
_PRONOUNS = _WORDS["nominative"] | _WORDS["pronouns"]

# don't, dont, tokenised "do n't" and "don 't", shouldn't've, cannot.
_CONTRACTION = re.compile(r"(?i)(?P<stem>[a-z]+?) ?n ?'? ?t(?P<have> ?'ve)?|(?P<can>can)not")
_CLAUSE_BREAK = re.compile(r"""[.?!,;:"“”()\[\]—–…]|--| - |(?<!\w)'""")
_SENTENCE_END = re.compile(r"(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)\.(?!\d)|[?!;]+|$")
_NEXT_WORD = re.compile(r" ([\w'-]*\w)")
_NAME = re.compile(r"(?: (?:Mr|Mrs|Ms|Dr)\.)?(?: [A-Z][a-z]+)+(?= [a-z])")
# "Why on earth didn't ...", "How long hasn't ..."
_WH_ADVERBIAL = re.compile(r"\b(?:(?:why|where|when) (?:on earth|the \w+|ever|then|else)|how \w+)$")
_WH_PHRASE = re.compile(r"\b(?:what|who|whom|which|whose|how many|how much)\b")


def is_contraction(cue: Cue) -> bool:
    match = _CONTRACTION.fullmatch(cue.text)
    return match is not None and (match["stem"] or "ca").lower() in _STEMS


def expand(sentence: str, cue: Cue) -> str | Skip:
    """Write this contraction out. "Not" goes after an inverted subject: "Do you not know?" """
    match = _CONTRACTION.fullmatch(cue.text)
    auxiliary = match and _AUXILIARIES.get((match["stem"] or "ca").lower())
    if not match or not auxiliary:
        return Skip("ambiguous_contraction")
    before, after = sentence[: cue.start], sentence[cue.end :]
    subject = _inverted_subject(before, auxiliary, after)
    if subject is None:
        return Skip("inverted_subject")
    if (auxiliary, subject.lower()) == ("are", " i"):
        auxiliary = "am"
    negation = " not have" if match["have"] else " not"
    if cue.text.isupper():
        auxiliary, negation = auxiliary.upper(), negation.upper()
    elif cue.text[0].isupper():
        auxiliary = auxiliary.capitalize()
    return before + auxiliary + subject + negation + after[len(subject) :]


def _inverted_subject(before: str, auxiliary: str, after: str) -> str | None:
    """The start of `after` that is the subject: "" if none is, None if it takes a parser to say."""
    clause = _CLAUSE_BREAK.split(before)[-1].lower().strip()
    lead = clause.split()
    if lead and lead[-1] in _WORDS["nominative"] | {"you", "it"} and not _WH_PHRASE.search(clause):
        return ""  # "If you don't I will."
    words = _following_words(after)
    if not words:
        return ""
    end = _SENTENCE_END.search(after)
    is_question = end is not None and "?" in end[0]
    fronted = not lead or lead[-1] in _WORDS["openers"] or bool(_WH_ADVERBIAL.search(clause))

    if words[0] in _PRONOUNS:
        # Nothing but a subject follows in "What didn't you like?"; "Who isn't there?" has none.
        only_subject = words[0] in _WORDS["nominative"] or auxiliary in _WORDS["bare"]
        asked_about = _WH_PHRASE.search(clause) and words[0] == "you" and len(words) > 1
        if not (fronted or (is_question and (only_subject or asked_about))):
            return ""
        if auxiliary == "do" and not lead and not is_question:
            return None  # the emphatic imperative, "Don't you dare!", has no written-out form
        return _pronoun_subject(words, after)

    starts_noun_phrase = words[0] in _WORDS["demonstratives"] | _WORDS["determiners"]
    if not fronted:
        # "Which part didn't the jury believe?"
        is_subject = starts_noun_phrase or _NAME.match(after)
        inverted = is_question and auxiliary in _WORDS["bare"] and is_subject
        return _noun_subject(words, after) if inverted else ""
    if lead and lead[-1] in {"and", "but", "or"} and len(lead) > 1 and not starts_noun_phrase:
        # "Is it true that she came and didn't stay?"
        return _noun_subject(words, after) if _NAME.match(after) and is_question else ""
    # "Isn't the view lovely!" against "Don't go.", "Can't wait!" and "Tom, alas, isn't a cook."
    opens_sentence = _opens_sentence(before, words[0])
    if is_question or (starts_noun_phrase and (opens_sentence or auxiliary in _WORDS["bare"])):
        return _noun_subject(words, after)
    return ""


def _opens_sentence(before: str, following: str) -> bool:
    """An interjection is no subject, as in "Well, isn't that odd." But: "Now isn't the time." """
    lead = re.split(r"[.?!]", before)[-1].lower()
    earlier = set(re.findall(r"\w+", lead))
    is_set_off = lead.rstrip().endswith(",") or following in _WORDS["demonstratives"]
    return not earlier or (is_set_off and earlier <= _WORDS["openers"] | _WORDS["interjections"])


def _following_words(after: str) -> list[str]:
    """The lower-cased words up to the next punctuation."""
    words, position = [], 0
    while match := _NEXT_WORD.match(after, position):
        words.append(match[1].lower())
        position = match.end()
    return words


def _first_words(after: str, count: int) -> str:
    match = re.match(f"(?:{_NEXT_WORD.pattern}){{{count}}}", after)
    return match[0] if match else ""


def _pronoun_subject(words: list[str], after: str) -> str | None:
    following = words[1] if len(words) > 1 else ""
    if following in _WORDS["subject_links"] - {"from"}:
        return None
    is_longer = following == "else" or (words[0] == "you" and following in _WORDS["groups"])
    return _first_words(after, 2 if is_longer else 1)


def _noun_subject(words: list[str], after: str) -> str | None:
    if words[0] in _WORDS["demonstratives"]:
        whole = len(words) <= 2 or words[1] in _WORDS["determiners"] | _WORDS["predicates"]
        return _first_words(after, 1) if whole else None
    name = _NAME.match(after)
    if name and after[name.end() :].split()[0] not in _WORDS["subject_links"]:
        return name[0]
    return None
