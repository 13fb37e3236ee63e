"""Takes off what a chat model puts around a translation, unless the source accounts for it."""

import json
import re

from negprobe.languages import Pair, has_words
from negprobe.translators.chat.patterns import DATA, has, pattern
from negprobe.translators.chat.prompt import language_name

QUOTES = "\"'“”„«»‘’‚「」『』"
_QUOTE_PAIRS = ['""', "''", "“”", "„“", "„”", '„"', "«»", "»«", "‘’", "「」", "『』"]
# An apostrophe within a word is no quotation mark.
_QUOTE = re.compile(rf"(?!(?<=[^\W\d])['’](?=[^\W\d]))[{QUOTES}]")
_QUOTATION = re.compile(r'["“„«「『][^"“”„«»「」『』\n]*["”“»」』]')
_MARKUP = [
    re.compile(r"(?P<mark>```)(?:[\w-]*\n)?(?P<text>.*?)```", re.DOTALL),
    re.compile(r"(?P<mark><(\w+)>)(?P<text>.*)</\2>", re.DOTALL),
    re.compile(r"(?P<mark>\*{1,3}|__|`)(?P<text>[^*`]+)(?P=mark)"),
    re.compile(r"(?P<mark>>|#{1,4}) (?P<text>.*)"),
]
_CONTROL_TOKEN = re.compile(r"<\|\w+\|>|<end_of_turn>")
_BOLD = re.compile(r"\*\*([^*\n]+)\*\*")
_READING = re.compile(r"(?<=[一-鿿々])[(（][ぁ-ゖ]+[)）]")
_LABEL_END = re.compile(r"[:：](?:\*\*|__)?|\n")
_LONGEST_LABEL = 120
_MOST_LAYERS = 8


def unwrapped(source: str, answer: str, pair: Pair) -> str:
    """Take off layer after layer, as in `Sure! **German:** "Er kommt nicht."`."""
    text = _CONTROL_TOKEN.sub(lambda token: token[0] if token[0] in source else "", answer).strip()
    for _ in range(_MOST_LAYERS):
        inner = (
            _inside_markup(source, text)
            or _inside_json(source, text)
            or _after_echo(source, text)
            or _after_label(source, text, pair)
            or _after_statement(source, text, pair)
            or _inside_quotes(source, text)
        )
        if not inner or not has_words(inner):
            break
        text = inner.strip()
    if pair.target == "ja" and not re.search("[(（]", source):
        # The reading of 社内（しゃない） would pass for a negation.
        text = _READING.sub("", text)
    # A negation in bold, as in 来ま**せん**, would be cut off from its word.
    return text if "*" in source else _BOLD.sub(r"\1", text)


def _inside_markup(source: str, text: str) -> str | None:
    matches = (markup.fullmatch(text) for markup in _MARKUP)
    return next((match["text"] for match in matches if match and match["mark"] not in source), None)


def _inside_json(source: str, text: str) -> str | None:
    """Take the text out of {"translation": "…"}."""
    if not text.startswith("{") or source.startswith("{"):
        return None
    try:
        ((name, value),) = json.loads(text).items()
    except ValueError:
        return None
    is_translation = has("<label_head>|<language>|text|target", name)
    return value if is_translation and isinstance(value, str) else None


def _after_echo(source: str, text: str) -> str | None:
    """Drop a repeat of the source, such as "English: He is here.", before a line or an arrow."""
    if arrow := re.match(rf"\W*{re.escape(source)}\W*?(?:→|[-=]>|\s[-–—=]\s)", text):
        return text[arrow.end() :]
    first, _, rest = text.partition("\n")
    label, found, after = first.partition(source)
    is_echo = (
        found and not has_words(after) and re.fullmatch(r"\W*(?:\w+(?: \w+)?[:：])?\W*", label)
    )
    return rest if is_echo else None


def _after_label(source: str, text: str, pair: Pair) -> str | None:
    """Drop a label such as "Here is the translation:", or a line such as "Sure!"."""
    # The source may have colons and quotation marks, which would hide where the label ends.
    masked = (
        text.replace(source, '"' + " " * (len(source) - 2) + '"', 1) if len(source) > 8 else text
    )
    end = _LABEL_END.search(masked)
    if not end:
        return None
    label, rest = masked[: end.start()], text[end.end() :]
    if label.startswith("{") or not has_words(label) or not _is_label(label, pair):
        return None
    if not _names_the_task(label, pair):
        is_assent = end[0] == "\n" or has("<pointing>", label)
        return rest if is_assent and not has(r"^\W*<agreed>|[:：]|<pointing>", source) else None
    return None if _is_in_source(label, rest, source, pair) else rest


def _after_statement(source: str, text: str, pair: Pair) -> str | None:
    """Take the last quotation of `The German translation is "…".`."""
    quotations = list(_QUOTATION.finditer(text))
    if not quotations or _QUOTE.search(source) or has("<about_language>", source):
        return None
    last = quotations[-1]
    label = f"{text[: last.start()]} {text[last.end() :]}"
    is_statement = _is_label(label, pair) and has(
        "<translate>|<language>", _QUOTATION.sub("", label)
    )
    return last[0] if is_statement else None


def _is_label(label: str, pair: Pair) -> bool:
    bare = _QUOTATION.sub(" ", label).replace("’", "'").lower()
    if len(bare) > _LONGEST_LABEL:
        return False
    for name in _names(pair):
        bare = re.sub(rf"\b{name}\b", " ", bare)
    # A word of a spaced language must be whole.
    word = r"(?<![a-zà-ɏ])<label_word>(?![a-zà-ɏ])|(?=[^\x00-ɏ])<label_word>"
    return not has_words(pattern(word).sub(" ", pattern("<label_head>(?![a-z])").sub(" ", bare)))


def _names_the_task(label: str, pair: Pair) -> bool:
    return has("<label_head>|<language>", label) or any(
        name in label.lower() for name in _names(pair)
    )


def _is_in_source(label: str, rest: str, source: str, pair: Pair) -> bool:
    """Tell whether the label may translate the source's own start, as in "Answer: no"."""
    colons = [len(re.findall("[:：]", text)) for text in (source, rest)]
    if colons[0] > colons[1]:
        # Where the source's language is not covered, any short start may be such a label.
        start = re.split("[:：]", source)[0]
        if pair.source not in DATA["sources"].split() or _is_label(start, pair):
            return True
        if not has("<translate>|<language>", label) or has("<about_language>", start):
            return True
    # "In German it is called Brot" may become "Auf Deutsch: Brot".
    is_english = pair.target != "en" and has("<english_label>", label)
    topic = "<translate>" if has("<translate>", label) else "<language>"
    return not is_english and has(topic, label) and has(topic, source) and not has(topic, rest)


def _names(pair: Pair) -> list[str]:
    return [name.lower() for code in (pair.source, pair.target) if (name := language_name(code))]


def _inside_quotes(source: str, text: str) -> str | None:
    """A source that starts or ends with a quotation mark keeps those of its translation."""
    bare = source.rstrip(".!?。！？, ")
    if _QUOTE.match(bare[:1]) or _QUOTE.match(bare[-1:]):
        return None
    body = text.removesuffix(".").removesuffix("。")
    if len(body) < 3 or body[0] + body[-1] not in _QUOTE_PAIRS:
        return None
    inner = body[1:-1]
    # In `"Yes," he said, "no"`, the marks at the ends are no pair.
    if (body[0] in inner or body[-1] in inner) and _QUOTE.search(inner):
        first = next(
            (mark for mark in _QUOTE.finditer(inner) if mark[0] in body[0] + body[-1]), None
        )
        if first and not _opens(first, body[0], body[-1]):
            return None
    return inner + (text[len(body) :] if inner[-1].isalnum() else "")


def _opens(mark: re.Match[str], opening: str, closing: str) -> bool:
    if opening != closing:
        return mark[0] == opening
    return mark.string[mark.start() - 1].isspace()
