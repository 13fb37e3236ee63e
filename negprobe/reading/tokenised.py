"""Joins tokenised text up again: first subwords into words, and then words into sentences.

English has rules of its own here, because sacremoses's detokeniser leaves *do n't* and *don ’ t*
apart, and those are the cues.
"""

import html
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from negprobe.errors import warn
from negprobe.languages import UNSPACED
from negprobe.reading.limits import take_block

JOINED = (
    "the input is tokenised, and was joined up again; to give a model tokens, see --keep-tokens"
)

_BPE_SPLIT = re.compile(r"[^\s@]@@ \S")  # not@@ ice
# In BPE, @@ only ever ends a token: not so in "@@ -1,3 +1,4 @@", "tom@@example.org" or "@@name@@".
_NOT_BPE = re.compile(r"(?<!\S)@@(?!@)|@@[^\s@]")
_BPE_MARK = re.compile(r"@@(?: |$)")
# SentencePiece starts a line with ▁, unless a language's tag comes first: ">>deu<< ▁I ▁do".
_PIECES = re.compile(r"\s*▁|[^▁]* ▁\w[^▁]* ▁")
_BAR_CHART = re.compile("▁▁|[▂-█]")

# No typist writes "do n't", "don ' t" or "well @-@ known", so one shows that its line is tokenised.
_SPLIT_WORD = re.compile(r"(?i)[a-z] n(?:'|’|&apos;)t\b|[a-z]n (?:'|’|&apos;) ?t(?= |$)|\w @-@ \w")
# Looking for these first spares an ordinary line that search, which costs more than reading it.
_SPLIT_WORD_HINT = re.compile(r" [nN]?['’]|@-@|&apos;")
# A typist may write "not yet ." by mistake, so it counts only where most lines have such signs.
_SPACED_PUNCTUATION = re.compile(r"(?<![.\s]) [.,?!](?! ?\.)(?= |$)")
_ATTACHED_PUNCTUATION = re.compile(r"[a-z]{3}(?:[,?!](?= |$)|\.$)")

_WIDE = "[\u3000-\u9fff\uff00-\uffef]"
_SPACE_BY_WIDE = re.compile(f"(?<={_WIDE}) | (?={_WIDE})")
# "Ja .", "n&apos; est" and "我 不 去". French rightly has a space before ? and !.
_TOKENS_OF_ANY_LANGUAGE = re.compile(
    rf" [.。]$|@-@| &apos;|&(?:apos|quot); |{_WIDE} {_WIDE}+ {_WIDE}"
)

_QUOTES = {"'", '"'}
_MOSES_ENTITY = re.compile(r"&(?:apos|quot|amp|lt|gt|#91|#93|#124);")
_TREEBANK_TOKENS = {
    **{"``": '"', "''": '"', "`": "'"},
    **{"-LRB-": "(", "-RRB-": ")", "-lrb-": "(", "-rrb-": ")", "-LSB-": "[", "-RSB-": "]"},
}
_ADDED_SPACE = re.compile(
    r"""(?ix)
      (?<=\w)\ (?=n['’]t\b)                                  # do n't
    | (?<=[\w.])\ (?=['’]\ ?(?:t|s|d|m|re|ve|ll)(?:\ |$))    # don 't, he 's
    | (?<=\w\ ['’])\ (?=(?:t|s|d|m|re|ve|ll)(?:\ |$))        # don ’ t
    | (?<=\bo)\ (?='\w)                                      # o 'clock
    | \ (?=(?:[.,;:!?%)\]}”…]+)(?:\ |$))                     # not yet .
    | (?<=[(\[{“‘$£€])\                                      # ( not
    | \ (?=’(?:\ |$))                                        # the girls ’ school
    """
)

Join = Callable[[str], str]


def detokenised(
    sentences: Iterable[str], language: str, notice: str | None = None
) -> Iterator[str]:
    """Yield the sentences as they were before tokenising. The first change warns of `notice`."""
    rest = iter(sentences)
    head = take_block(rest, len)
    # Spaces in Chinese subtitles stand for commas, so outside English it takes subword marks.
    has_tokens = language == "en" or any(join_subwords(line) != line for line in head)
    join = detokeniser(head, language) if has_tokens else join_subwords
    for sentence in itertools.chain(head, rest):
        joined = join(sentence)
        if notice and joined != sentence:
            warn(notice)
            notice = None
        yield joined


def detokeniser(sample: Sequence[str], language: str) -> Join:
    """Return the function that joins up a line of the text that `sample` is taken from."""
    lines = [join_subwords(line)[:1000] for line in sample if line.strip()]
    if language == "en":
        is_tokenised = _is_tokenised_english(lines)
        return lambda line: _join_english(join_subwords(line), is_tokenised)
    if sum(bool(_TOKENS_OF_ANY_LANGUAGE.search(line)) for line in lines) <= len(lines) / 2:
        return join_subwords

    from sacremoses import MosesDetokenizer

    moses = MosesDetokenizer(language)

    def join(line: str) -> str:
        joined: str = moses.detokenize(join_subwords(line).split())
        return _SPACE_BY_WIDE.sub("", joined) if language in UNSPACED else joined

    return join


def join_subwords(line: str) -> str:
    """Undo BPE (`The not@@ ice`) and SentencePiece (`▁The ▁not ice`), in any language."""
    if "@@" in line and _BPE_SPLIT.search(line) and not _NOT_BPE.search(line):
        return _BPE_MARK.sub("", line)
    if "▁" in line and _PIECES.match(line) and not _BAR_CHART.search(line):
        return line.replace(" ", "").replace("▁", " ").strip()
    return line


def _is_tokenised_english(lines: Sequence[str]) -> bool:
    """Tell whether most lines show signs of tokenising."""
    # A lone "Why not ?" is a habit of typing.
    if len(lines) == 1 and lines[0].rstrip().endswith(("?", "!")):
        return False
    signs = sum(bool(_SPACED_PUNCTUATION.search(line)) or _has_split_word(line) for line in lines)
    return signs > len(lines) / 2


def _has_split_word(line: str) -> bool:
    return bool(_SPLIT_WORD_HINT.search(line) and _SPLIT_WORD.search(line))


def _join_english(line: str, in_tokenised_text: bool) -> str:
    """Undo Moses's or the Penn Treebank's tokenisation, if the line has either."""
    is_like_the_rest = in_tokenised_text and not _ATTACHED_PUNCTUATION.search(line)
    if not (is_like_the_rest or _has_split_word(line)):
        return line
    line = re.sub(r"(?<=\w) &apos;(?=[^\W\d])", "'", line)  # o &apos;clock
    line = _MOSES_ENTITY.sub(lambda entity: html.unescape(entity[0]), line)
    line = " ".join(_TREEBANK_TOKENS.get(token, token) for token in line.split())
    line = re.sub(r"(?<=\d) : (?=\d\d\b)", ":", line)  # 10 : 30
    line = re.sub(r" @([-/,.])@ ", r"\1", line)  # well @-@ known
    return _attach_quotes(_ADDED_SPACE.sub("", line).split(" "))


def _attach_quotes(tokens: Sequence[str]) -> str:
    """Join tokens with spaces, except after a straight quote that opens or before one that ends."""
    parts: list[str] = []
    open_quotes: set[str] = set()
    space = ""
    for index, token in enumerate(tokens):
        # The apostrophe of "the girls ' school" opens nothing, and nor does a line's last token.
        is_possessive = token == "'" and index > 0 and tokens[index - 1].endswith("s")
        if token in _QUOTES - open_quotes and not is_possessive and index + 1 < len(tokens):
            open_quotes.add(token)
            parts.append(space + token)
        elif token[:1] in _QUOTES and not token[1:2].isalnum():
            open_quotes.discard(token[0])
            parts.append(token)
        else:
            parts.append(space + token)
        space = "" if token in open_quotes else " "
    return "".join(parts)
