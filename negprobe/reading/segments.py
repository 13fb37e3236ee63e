"""The segments of MT and localisation files are read here: WMT, TMX, XLIFF and PO."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from negprobe.errors import NegprobeError, first_line, warn
from negprobe.languages import language_named
from negprobe.reading.columns import column_named, listing
from negprobe.reading.limits import is_too_long, too_long
from negprobe.reading.sheets import Row, Sheet

Role = Literal["source", "reference", "translation"]
"""A reference is by a person, and a translation is by the system that is being judged."""

INLINE_TAGS = "a|abbr|b|big|br|code|em|font|i|kbd|mark|q|s|small|span|strong|sub|sup|tt|u"
_INLINE_HTML = re.compile(
    rf"(?i)</?(?:{INLINE_TAGS}|p|div|li|[ou]l|h\d|img)(?:\s[^<>=]*=[^<>]*)?/?>"
)
_HTML_BREAK = re.compile(r"(?i)<(?:br|/p|/div|/li|/h\d) ?/?>")
# These elements of TMX and XLIFF hold the codes of the original document, and none of its text.
_CODES = {"bpt", "ept", "it", "ph", "ut", "x"}
# A code that spells a character, as in don<ph>&amp;rsquo;</ph>t, is text.
_ENTITY = re.compile(r"&#?\w{1,24};")
_PLACEHOLDER = "\ufffc"
# In WMT's SGML nothing is escaped, so only these tags and comments may reach the parser as markup.
_SGML_BRACKET = re.compile(
    r"(?i)(</?(?:(?:src|ref|tst)set|doc|seg)(?:\s|(?=>))|<!--(?=[^<]*-->))|<"
)
_MAX_UNIT_CHARACTERS = 16_000_000

Element = Any


class Side(NamedTuple):
    """A side is one column of a bilingual file. Its language is blank if the file doesn't say."""

    name: str
    language: str
    role: Role

    @classmethod
    def of(cls, tag: str | None, role: Role, name: str | None = None) -> "Side":
        """Make a side from a language tag such as `de-AT`, which is its name unless it has one."""
        tag = (tag or "").lower()
        return cls(name or tag or role, language_named(re.split("[-_@]", tag)[0]), role)


Unit = dict[Side, str]


@dataclass(frozen=True)
class Bitext(Sheet):
    """A bitext is a sheet whose file states the language and the role of each column."""

    sides: list[Side]

    @classmethod
    def of(cls, name: str, units: Iterable[Unit]) -> "Bitext":
        header: list[str] = []
        sides: list[Side] = []

        def rows() -> Iterator[Row]:
            for number, unit in enumerate(units, 1):
                if any(map(is_too_long, unit.values())):
                    raise too_long(f"{name}, segment {number:,}")
                new = [side for side in unit if side not in sides]
                sides.extend(new)
                header.extend(side.name for side in new)
                yield number, [unit.get(side, "") for side in sides]

        sheet = Sheet.named(name, header, rows())
        if not sheet.head:
            raise NegprobeError(f"{name} is empty; give a file with segments")
        return cls(**vars(sheet), sides=sides)

    def column(self, language: str, role: Role, name: str | None = None) -> int:
        """Find the column called `name`, or else the one in `language` that best fits `role`."""
        if name:
            found = column_named(self, name)
        else:
            fitting = [side for side in self.sides if side.language == language]
            fitting = fitting or [side for side in self.sides if not side.language]
            fitting = [side for side in fitting if side.role == role] or fitting
            # Of WMT's references the first is used, as it is of a test set that is named.
            is_clear = len(fitting) == 1 or {side.name[:4] for side in fitting} == {"ref:"}
            found = self.sides.index(fitting[0]) if is_clear else None
        if found is None:
            raise NegprobeError(
                f"{self.name} has no single text called {name or language!r}; check the language, "
                f"or choose with --column or --columns from: {listing(self)}"
            )
        return found


def xml_bitext(chunks: Iterable[str], name: str, root: str) -> Bitext:
    from lxml import etree

    tags, read_units = XML_FORMATS[root]
    # No other file is ever opened. A reference to an external entity is a syntax error.
    parser = etree.XMLPullParser(
        tag=[f"{{*}}{tag}" for tag in tags],
        encoding="utf-8",
        resolve_entities="internal",
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    elements = _elements(parser, chunks, name)
    return Bitext.of(name, (unit for element in elements for unit in read_units(element)))


def sgml_segments(lines: Iterable[str], name: str) -> Iterator[str]:
    """Yield the segments of a WMT or NIST file, which holds one side of a test set."""
    from lxml import etree

    parser = etree.HTMLPullParser(tag="seg", encoding="utf-8", remove_comments=True)
    # The parser does not end a tag's name at a no-break space, so a plain one takes its place.
    escaped = (
        _SGML_BRACKET.sub(lambda tag: f"{tag[1].rstrip()} " if tag[1] else "&lt;", f"{line}\n")
        for line in lines
    )
    first_versions: dict[str | None, tuple[str | None, ...]] = {}
    has_more = False
    for segment in _elements(parser, escaped, name):
        version = tuple(_inherited(segment, key) for key in ["sysid", "refid", "trglang"])
        if first_versions.setdefault(_inherited(segment, "docid"), version) == version:
            yield _text(segment)
        else:
            has_more = True
    if has_more:
        warn(f"{name} holds several versions of its documents; only the first of each was read")


def po_bitext(text: str, name: str) -> Bitext:
    import polib

    try:
        # polib would end a line at each of these characters.
        catalogue = polib.pofile(re.sub("[\r\v\f\x1c-\x1e\x85\u2028\u2029]", " ", text))
    except (OSError, ValueError, IndexError) as error:
        raise NegprobeError(f"{name} is not valid PO ({first_line(error)}); mend it") from error
    target = Side.of(catalogue.metadata.get("Language"), "translation", "msgstr")
    usual = None if target.language == "en" else "en"
    source = Side.of(catalogue.metadata.get("X-Source-Language", usual), "source", "msgid")
    units = []
    for entry in catalogue:
        if entry.obsolete or not entry.msgid:
            continue
        forms = list(entry.msgstr_plural.values()) or [entry.msgstr]
        originals = [entry.msgid, entry.msgid_plural] if entry.msgid_plural else [entry.msgid]
        # A language with one form, such as Japanese, uses it for the plural too.
        for original, form in zip(originals, forms * 2, strict=False):
            # A fuzzy translation is that of another message, and gettext does not use it.
            units.append({source: _plain(original), target: "" if entry.fuzzy else _plain(form)})
    return Bitext.of(name, units)


def _tmx_units(unit: Element) -> Iterator[Unit]:
    texts = {}
    for variant in unit.iterfind("{*}tuv"):
        tag = variant.get("{http://www.w3.org/XML/1998/namespace}lang") or variant.get("lang")
        texts[Side.of(tag, "reference")] = _text(variant.find("{*}seg"))
    yield texts


def _xliff_units(unit: Element) -> Iterator[Unit]:
    """`unit` is a `trans-unit` of XLIFF 1.2 or a `segment` of XLIFF 2."""
    if _inherited(unit, "translate") == "no" or unit.get("restype") == "x-gettext-domain-header":
        return
    source_side = Side.of(_inherited(unit, "source-language", "srcLang"), "source")
    target_side = Side.of(_inherited(unit, "target-language", "trgLang"), "translation")
    source, target = unit.find("{*}source"), unit.find("{*}target")
    pairs = [(source, target)]
    # Some tools keep a paragraph in one unit, and mark its sentences on both sides.
    if marks := unit.findall("{*}seg-source//{*}mrk[@mtype='seg']"):
        translated = {
            mark.get("mid"): mark for mark in unit.iterfind("{*}target//{*}mrk[@mtype='seg']")
        }
        if translated or not _text(target):
            pairs = [(mark, translated.get(mark.get("mid"))) for mark in marks]
    is_waiting = target is not None and target.get("state") in {"new", "needs-translation"}
    for original, translation in (map(_text, pair) for pair in pairs):
        is_copy = unit.get("state") == "initial" and translation == original
        yield {source_side: original, target_side: "" if is_waiting or is_copy else translation}


def _wmt_units(document: Element) -> Iterator[Unit]:
    roles: dict[str, Role] = {"src": "source", "ref": "reference", "hyp": "translation"}
    units: dict[str, Unit] = {}
    for version in document.iterchildren(*roles):
        names = {"ref": f"ref:{version.get('translator', 'A')}", "hyp": version.get("system")}
        tag = version.get("lang") or version.get("language")
        side = Side.of(tag, roles[version.tag], names.get(version.tag))
        for number, segment in enumerate(version.iter("seg"), 1):
            units.setdefault(segment.get("id", str(number)), {})[side] = _text(segment)
    yield from units.values()


XML_FORMATS: dict[str, tuple[list[str], Callable[[Element], Iterator[Unit]]]] = {
    "tmx": (["tu"], _tmx_units),
    "xliff": (["trans-unit", "segment"], _xliff_units),
    "dataset": (["doc"], _wmt_units),
}
"""For each root element, these are the elements that hold units, and their reader."""


def _elements(parser: Any, chunks: Iterable[str], name: str) -> Iterator[Element]:
    """Yield the elements that `parser` looks for, and forget each one after its use."""
    waiting = 0
    try:
        for chunk in chunks:
            parser.feed(chunk.encode())
            waiting += len(chunk)
            for _, element in parser.read_events():
                yield element
                waiting = 0
                for level in [element, *element.iterancestors()]:
                    while level.getprevious() is not None and level.getparent() is not None:
                        del level.getparent()[0]
            if waiting > _MAX_UNIT_CHARACTERS:
                raise too_long(f"a unit of {name}", _MAX_UNIT_CHARACTERS)
        parser.close()
        yield from (element for _, element in parser.read_events())
    except SyntaxError as error:
        raise NegprobeError(
            f"{name} is not valid XML ({first_line(error)}); export it again"
        ) from error


def _inherited(element: Element, *attributes: str) -> str | None:
    """Give the nearest value of one of `attributes`, on `element` or around it."""
    levels = [element, *element.iterancestors()]
    return next((level.get(key) for level in levels for key in attributes if level.get(key)), None)


def _text(element: Element | None) -> str:
    if element is None:
        return ""
    # A placeholder between two words stands for a line break or a variable, and parts them.
    text = re.sub(rf"(?<=[!-ɏ]){_PLACEHOLDER}+(?=[0-9A-Za-zÀ-ɏ])", " ", "".join(_parts(element)))
    return _plain(text.replace(_PLACEHOLDER, ""))


def _parts(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        tag = str(child.tag).rpartition("}")[2]
        if tag == "ph" and _ENTITY.fullmatch(child.text or ""):
            yield child.text
        elif tag in {"ph", "x", "cp"}:
            yield _PLACEHOLDER
        elif tag not in _CODES and child.get("mtype") != "x-sdl-deleted":
            yield from _parts(child)
        yield child.tail or ""


def _plain(text: str) -> str:
    """Put a segment on one line, without the HTML that it may hold as text."""
    text = _INLINE_HTML.sub("", _HTML_BREAK.sub(" ", text))
    return re.sub(r"[ \t\n\r]+", " ", text).strip(" ")
