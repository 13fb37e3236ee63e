"""Reads the folders in which Tang et al. and Distil-LingEval publish contrastive sets."""

import re
from collections.abc import Iterator
from pathlib import Path

from negprobe.errors import NegprobeError
from negprobe.languages import Pair
from negprobe.reading.contrastive.sets import Suite, make_set
from negprobe.reading.inputs import read_aligned
from negprobe.reading.text import read_lines

TANG_CATEGORIES = {"add": "insertion", "del": "deletion"}

_TANG_FILE = re.compile(r"(?:list\.group|score|neg)\.(add|del)(?:\.(?![ct]sv|txt)[a-z]{2,3})?")
_LINGEVAL_FILE = re.compile(r"(?:src|tgt\.correct|tgt\.incorrect)\.[a-z]{2,3}")

_Found = tuple[str, list[str], str]
"""These are a set's category, its source and translations, and where it is."""


def read_published(path: Path, pair: Pair | None, encoding: str | None) -> Suite | None:
    """Read a folder, or the category that one of its files belongs to. Other files give None."""
    folder = path if path.is_dir() else path.parent
    names = [file.name for file in path.iterdir()] if path.is_dir() else [path.name]
    kinds = sorted({match[1] for name in names if (match := _TANG_FILE.fullmatch(name))})
    found: list[_Found] = []
    if kinds:
        pair = _agreed(pair, _tang_pair(folder, kinds[0]), folder)
        for kind in kinds:
            found += _tang(folder, kind, pair, encoding)
    elif folders := _lingeval_folders(path):
        pair = _agreed(pair, _lingeval_pair(folders[0]), folder)
        for category in folders:
            found += _lingeval(category, pair, encoding)
    elif path.is_dir():
        raise NegprobeError(
            f"{path} holds neither list.group.* nor tgt.correct.* files; "
            "give the folder of a contrastive test set, or a table"
        )
    else:
        return None
    sets = [make_set(number, *fields) for number, fields in enumerate(found, 1)]
    return Suite(str(path), pair, sets, is_tang=bool(kinds))


def _tang(folder: Path, kind: str, pair: Pair, encoding: str | None) -> Iterator[_Found]:
    """Each translation has a line, with the source repeated. list.group has each set's size."""
    sources = read_aligned(folder / f"neg.{kind}.{pair.source}", pair.source, encoding, trim=True)
    targets = read_aligned(folder / f"neg.{kind}.{pair.target}", pair.target, encoding, sources)
    groups = folder / f"list.group.{kind}"
    sizes = " ".join(read_lines(groups, [])).split()
    if not all(map(str.isdecimal, sizes)) or sum(map(int, sizes)) != len(sources.sentences):
        raise NegprobeError(
            f"{groups} doesn't add up to the {len(sources.sentences):,} lines of {sources.name}; "
            "give each set's number of lines"
        )
    start = 0
    for size in map(int, sizes):
        lines, place = slice(start, start + size), f"{sources.name}, line {start + 1}"
        if len({text.strip() for text in sources.sentences[lines]}) != 1:
            raise NegprobeError(f"{place}: the lines of a set differ in source; check {groups}")
        yield TANG_CATEGORIES[kind], [sources.sentences[start], *targets.sentences[lines]], place
        start += size


def _lingeval(folder: Path, pair: Pair, encoding: str | None) -> Iterator[_Found]:
    """Three files match line for line, and the folder's name is the category."""
    sources = read_aligned(folder / f"src.{pair.source}", pair.source, encoding, trim=True)
    sides = [
        read_aligned(folder / f"tgt.{side}.{pair.target}", pair.target, encoding, sources).sentences
        for side in ["correct", "incorrect"]
    ]
    category = folder.resolve().name
    for number, texts in enumerate(zip(sources.sentences, *sides, strict=True), 1):
        yield category, list(texts), f"{folder}, line {number}"


def _lingeval_folders(path: Path) -> list[Path]:
    if not path.is_dir():
        is_part = _LINGEVAL_FILE.fullmatch(path.name) and any(path.parent.glob("tgt.correct.*"))
        return [path.parent] if is_part else []
    # Any file marks a category, so that one that has lost a file is an error and not left out.
    for pattern in ["*", "*/*"]:
        files = [file for file in path.glob(pattern) if _LINGEVAL_FILE.fullmatch(file.name)]
        if files:
            return sorted({file.parent for file in files})
    return []


def _tang_pair(folder: Path, kind: str) -> Pair | None:
    """The names don't say which side is the source, but Tang et al.'s sets start from English."""
    codes = _codes(folder, f"neg.{kind}")
    return Pair("en", min(codes - {"en"})) if "en" in codes and len(codes) == 2 else None


def _lingeval_pair(folder: Path) -> Pair | None:
    sources, targets = _codes(folder, "src"), _codes(folder, "tgt.*")
    return Pair(min(sources), min(targets)) if len(sources) == 1 and len(targets) == 1 else None


def _codes(folder: Path, stem: str) -> set[str]:
    suffixes = {file.suffix[1:] for file in folder.glob(f"{stem}.*")}
    return {suffix for suffix in suffixes if re.fullmatch("[a-z]{2,3}", suffix)}


def _agreed(given: Pair | None, apparent: Pair | None, folder: Path) -> Pair:
    if given and apparent and given != apparent:
        raise NegprobeError(f"the sets in {folder} are {apparent}, not {given}; check --pair")
    pair = given or apparent
    if pair is None:
        raise NegprobeError(f"the names of the files in {folder} don't show the pair; give --pair")
    return pair
