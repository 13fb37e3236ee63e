"""Reads a language file, and tells its writer what is wrong with it."""

import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from typing import Any, get_args

import regex

from negprobe.errors import NegprobeError, first_line, unknown
from negprobe.files import ASSETS
from negprobe.languages import language_code
from negprobe.languages.descriptions import FOLDER, Language, built_in
from negprobe.languages.patterns import Notation, Pattern, compiled_pattern, script_letters
from negprobe.plugins.rules import Rule, RuleDetector
from negprobe.protocols import CueKind
from negprobe.wordlists import WordLists

_WORDINGS = WordLists(ASSETS / "wordings.toml")
_KEYS = [*(key.name for key in fields(Language)), "strict_concord", "borders", "rule"]
_RULE_KEYS = [key.name for key in fields(Rule)]
_PATTERNS = {"cues", "before", "after", "borders", "lexical_negatives"}
_TYPES = {
    "spaces": bool,
    "strict_concord": bool,
    "count": int,
    "sets": dict,
    "wordings": dict,
    "rule": list,
}
_TYPE_NAMES = {
    bool: "true or false",
    int: "a whole number",
    dict: "a table",
    list: "written [[rule]], once for each rule",
    str: "a text in quotes",
}
_CHOICES = {"kind": [*get_args(CueKind), "none"], "concord": ["negates", "agrees", "depends"]}
_BRACKETED = re.compile(r"\[([^][]+)\]")
_SCRIPTS = """
Latin Cyrillic Greek Armenian Georgian Hebrew Arabic Thaana Devanagari Bengali Gurmukhi Gujarati
Oriya Tamil Telugu Kannada Malayalam Sinhala Thai Lao Tibetan Myanmar Khmer Hangul Ethiopic Han
Hiragana Katakana
"""
"""A file with no `script` is taken to use those of these that its examples have."""


def read_language_file(file: Path, language: str) -> RuleDetector:
    with _blaming(str(file)):
        try:
            content = file.read_text(encoding="utf-8-sig")
        except OSError as error:
            raise NegprobeError(f"{error.strerror}; check the path of --detector") from error
        except UnicodeDecodeError as error:
            raise NegprobeError("it is not in UTF-8; save it in that encoding") from error
        # The tests check the built-in files, which spares each command the time.
        detector = _detector(content, checked=file.parent != FOLDER)
        if (code := detector.language.language) != language:
            raise NegprobeError(
                f"it describes the language {code!r}, but the text to read is in {language!r}; "
                "check --pair or --lang"
            )
        return detector


@lru_cache(maxsize=16)
def _detector(content: str, checked: bool) -> RuleDetector:
    try:
        entries = tomllib.loads(content)
    except tomllib.TOMLDecodeError as error:
        raise NegprobeError(
            f"it is not TOML ({first_line(error)}); a pattern goes in single quotes"
        ) from error
    _check_keys(entries, _KEYS, needed=["language", "rule"])
    for number, table in enumerate(entries["rule"], 1):
        with _blaming(f"rule {number}"):
            _check_keys(table, _RULE_KEYS, needed=["cues", "example"])
    rules = [Rule(**table) for table in entries["rule"]]
    code = language_code(entries["language"])
    language = built_in(code).updated(entries | {"language": code})
    if not language.script:
        letters = "".join(cue for rule in rules for cue in _BRACKETED.findall(rule.example))
        used = [name for name in _SCRIPTS.split() if script_letters(name).search(letters)]
        language = language.updated({"script": " ".join(used)})
    if checked:
        _check_facts(language)
        _check_patterns(entries, language.notation)
    strict, borders = entries.get("strict_concord", False), entries.get("borders", "")
    detector = RuleDetector(language, rules, strict, borders, content)
    for number, rule in enumerate(rules if checked else [], 1):
        with _blaming(f"rule {number}"):
            _check_example(rule, detector)
    return detector


@contextmanager
def _blaming(place: str) -> Iterator[None]:
    try:
        yield
    except NegprobeError as error:
        raise NegprobeError(f"{place}: {error}") from error


def _check_keys(table: object, keys: Collection[str], needed: Collection[str]) -> None:
    if not isinstance(table, dict):
        raise NegprobeError(f"it must be {_TYPE_NAMES[list]}")
    for key, value in table.items():
        if key not in keys:
            if key in _KEYS:
                raise NegprobeError(f"{key!r} is no key of a rule; move it above the first table")
            raise unknown("key", key, keys)
        wanted = _TYPES.get(key, str)
        if key not in _PATTERNS and type(value) is not wanted:
            raise NegprobeError(f"{key!r} must be {_TYPE_NAMES[wanted]}")
        if key in _CHOICES and value not in _CHOICES[key]:
            raise unknown(key, value, _CHOICES[key])
    for key in needed:
        if not table.get(key):
            raise NegprobeError(f"{key!r} is missing; add it, as docs/detectors/ describes")


def _check_facts(language: Language) -> None:
    if not re.fullmatch("[a-z]{2,3}", language.language):
        raise NegprobeError("'language' must be a code of two or three letters, such as nl")
    for script in language.script.split():
        try:
            script_letters(script)
        except regex.error as error:
            raise unknown("script", script, _SCRIPTS.split()) from error
    try:
        "".encode(language.encoding or "utf-8")
    except (LookupError, ValueError) as error:
        raise NegprobeError(f"unknown encoding {language.encoding!r}; try cp1252") from error
    known = [name for table in _WORDINGS.entries.values() for name in table]
    for name in language.wordings:
        if name not in known:
            raise unknown("wording", name, known)


def _check_patterns(entries: Mapping[str, Any], notation: Notation) -> None:
    tables = {f"[{name}] ": entries.get(name, {}) for name in ["sets", "wordings"]}
    rules = {f"rule {number}: ": rule for number, rule in enumerate(entries["rule"], 1)}
    for place, table in {**tables, "": entries, **rules}.items():
        for key, pattern in table.items():
            if place in tables or key in _PATTERNS:
                # The edge of the text, ^ or $, is good context.
                is_context = place == "[sets] " or key in ("before", "after")
                with _blaming(place + key):
                    _check_pattern(pattern, notation, may_be_empty=is_context)


def _check_pattern(pattern: Pattern, notation: Notation, may_be_empty: bool) -> None:
    lines = pattern if isinstance(pattern, list) else [pattern]
    if not all(isinstance(line, str) for line in lines):
        raise NegprobeError("a pattern must be a text or a list of texts")
    if any("\b" in line for line in lines):
        raise NegprobeError(r"in double quotes \b is a backspace; use single quotes")
    expression = notation.expression(pattern)
    try:
        # Without its own brackets, so that "a)(b" is not taken for balanced.
        compiled = compiled_pattern(expression[3:-1])
    except regex.error as error:
        raise NegprobeError(f"it is no regular expression ({error.msg}); mend it") from error
    if compiled.groupindex or re.search(r"\\[1-9]", expression):
        raise NegprobeError("groups can't be named or referred to; write the words out")
    if pattern and not may_be_empty and compiled.fullmatch(""):
        raise NegprobeError("it matches an empty text; look for a stray | or ?")


def _check_example(rule: Rule, detector: RuleDetector) -> None:
    text = _BRACKETED.sub(r"\1", rule.example)
    wanted = [
        (match.start() - 2 * before, match.end() - 2 * before - 2)
        for before, match in enumerate(_BRACKETED.finditer(rule.example))
    ]
    if not wanted:
        raise NegprobeError("its example marks no cue; put the cue in [brackets]")
    found = [span for span, finder in detector.matches(text) if finder is rule]
    if found != wanted:
        cues = ", ".join(repr(text[start:end]) for start, end in found) or "nothing"
        raise NegprobeError(
            f"it finds {cues} in its example {rule.example!r}; mend the one or the other, and see "
            "that no earlier rule takes the cue"
        )
    if rule.count not in (None, count := detector.detect(text).count):
        raise NegprobeError(f"its example counts {count}, not {rule.count}; check 'concord'")
