"""Undoing Moses's and the Penn Treebank's tokenisation of English.

sacremoses's detokeniser leaves *do n't* and *don ’ t* apart, and those are the cues.
"""

import html
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from negprobe.errors import warn
from negprobe.reading.limits import take_block

JOINED = (
    "the input is tokenised, and was joined up again; to give a model tokens, see --keep-tokens"
)

# No typist writes these, so one is enough to show that its line is tokenised.
_SURE = re.compile(r"(?i)[a-z] n(?:'|’|&apos;)t\b|[a-z]n (?:'|’|&apos;) ?t(?= |$)|\w @-@ \w")
# A typist may write these by mistake, so they count only where most lines have them.
_LOOSE = re.compile(r"(?<![.\s]) [.,?!](?! ?\.)(?= |$)")
_TIGHT = re.compile(r"[a-z]{3}(?:[,?!](?= |$)|\.$)")
_ENTITY = re.compile(r"&(?:apos|quot|amp|lt|gt|#91|#93|#124);")
_TOKENS = {"``": '"', "''": '"', "`": "'", "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]"}
_TOKENS |= {"-lrb-": "(", "-rrb-": ")"}
_JOINS = re.compile(
    r"""(?ix)
      (?<=\w)\ (?=n['’]t\b)                              # do n't
    | (?<=[\w.])\ (?=['’]\ ?(?:t|s|d|m|re|ve|ll)(?:\ |$))    # don 't, he 's
    | (?<=\w\ ['’])\ (?=(?:t|s|d|m|re|ve|ll)(?:\ |$))    # don ’ t
    | (?<=\bo)\ (?='\w)                                  # o 'clock
    | \ (?=(?:[.,;:!?%)\]}”…]+)(?:\ |$))                 # not yet .
    | (?<=[(\[{“‘$£€])\                                  # ( not
    | \ (?=’(?:\ |$))                                    # the girls ’ school
    """
)


def detokenised(
    sentences: Iterable[str], language: str, notice: str | None = None
) -> Iterator[str]:
    """The sentences as they were written. Those that aren't tokenised English pass unchanged.

    `notice` is warned of at the first that changes.
    """
    items = iter(sentences)
    head = take_block(items, len)
    mend, has_told = _detokeniser(head, language), notice is None
    for text in itertools.chain(head, items):
        if (mended := mend(text)) != text and not has_told:
            warn(str(notice))
            has_told = True
        yield mended


def _detokeniser(head: Sequence[str], language: str) -> Callable[[str], str]:
    """What mends each sentence of the text that starts with `head`."""
    if language != "en":
        return str
    sample = [text[:1000] for text in head if text.strip()]
    signs = sum(bool(_LOOSE.search(text) or _is_sure(text)) for text in sample)
    # A lone "Why not ?" is a habit of typing.
    is_habit = signs == 1 and sample[0].rstrip().endswith(("?", "!"))
    if 2 * signs > len(sample) and not is_habit:
        return lambda text: text if _TIGHT.search(text) and not _is_sure(text) else _join(text)
    return lambda text: _join(text) if _is_sure(text) else text


def _is_sure(text: str) -> bool:
    # The search costs more than the rest of reading a line.
    hints = " n'" in text or " '" in text or "@-@" in text or "&apos;" in text
    return (hints or " n’" in text or " ’" in text or " N'" in text) and bool(_SURE.search(text))


def _join(text: str) -> str:
    # Moses splits a word before its apostrophe, as in o &apos;clock.
    text = re.sub(r"(?<=\w) &apos;(?=[^\W\d])", "'", text)
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    text = " ".join(_TOKENS.get(token, token) for token in text.split())
    text = re.sub(r"(?<=\d) : (?=\d\d\b)", ":", text)
    tokens = _JOINS.sub("", re.sub(r" @([-/,.])@ ", r"\1", text)).split(" ")
    parts: list[str] = []
    opened: set[str] = set()
    glued = True
    for index, token in enumerate(tokens):
        quote = token[:1] if token[:1] in ("'", '"') and not token[1:2].isalnum() else ""
        # The apostrophe of "the girls ' school" opens nothing, and nor does a line's last token.
        possessive = quote == "'" and index > 0 and tokens[index - 1].endswith("s")
        opens = bool(quote) and token == quote and quote not in opened and not possessive
        opens = opens and index + 1 < len(tokens)
        parts.append(token if glued or (quote and not opens) else f" {token}")
        opened = opened | {quote} if opens else opened - {quote}
        glued = opens
    return "".join(parts)
