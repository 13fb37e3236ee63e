"""python -m benchmarks.neighbours [--data FOLDER] [--locales /usr/share/locale] [--show N]

Screens each target as if it had no language file. It counts the right lines that are marked
`wrong_language`, and the lines of another language of the same script that are found.
"""

import argparse
import gettext
import random
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from benchmarks.screening import NTREX, Lines, ntrex, read_lines
from negprobe.languages import UNSPACED, Pair, descriptions
from negprobe.screening import Screen
from negprobe.screening.language_scores import identifier

# Each is a target, and the language that a system writes in its place.
IN_NEWS = "nl:de ca:es gl:pt pt:es it:es ro:it uk:ru bg:ru sk:cs cs:pl mr:hi az:tr et:fi"
IN_MESSAGES = "nl:de nl:af uk:ru cs:sk pl:cs az:tr fi:et nb:da da:nb gl:es mk:bg sl:hr hi:mr fa:ar"
# The rules were developed on GTK's and GLib's messages, and the rest of these are lists of names.
_LEFT_OUT = ("gtk", "gdk", "glib", "iso_", "xkeyboard", "shared-mime")
_MESSAGES = 300


def news(data: Path) -> dict[str, Lines]:
    files = {
        code: list(zip(ntrex(data, "en"), ntrex(data, code), strict=True))
        for code in NTREX
        if code not in UNSPACED
    }
    rows = [line.split("\t") for line in read_lines(data / "demetr" / "dev.tsv")]
    for code in ["cs", "pl", "hi"]:
        files[code] = [(row[4], row[3]) for row in rows if row[1] == code]
    for code, name in [("tr", "wmt18.tr-en.tsv"), ("fi", "wmt19.fi-en.tsv")]:
        rows = [line.split("\t") for line in read_lines(data / "error-labels" / name)[1:]]
        files[code] = [(row[3], row[2]) for row in rows]
    return files


def messages(locales: Path) -> dict[str, Lines]:
    """Draw programs' messages of 3 to 12 words, in each language that has 50 of them."""
    files = {}
    for code in sorted({*identifier().labels, "nb"} - {"en", *UNSPACED}):
        found: dict[object, str] = {}
        for path in sorted((locales / code / "LC_MESSAGES").glob("*.mo")):
            if not path.name.startswith(_LEFT_OUT):
                # gettext can't read a catalogue whose header is malformed or not in UTF-8.
                with path.open("rb") as file, suppress(ValueError, IndexError):
                    found |= vars(gettext.GNUTranslations(file))["_catalog"]
        lines = [
            (source, text)
            for source, text in found.items()
            if isinstance(source, str) and source != text
            if re.fullmatch(r"[A-Za-z']+(?:,? [a-z']+){2,11}[.?!]?", source)
        ]
        if len(lines) >= 50:
            files[code] = random.Random(0).sample(lines, min(len(lines), _MESSAGES))
    return files


def marked(target: str, lines: Lines) -> list[bool]:
    descriptions.use(replace(descriptions.built_in(target), told_from=""))
    return [status == "wrong_language" for status in Screen(Pair("en", target)).statuses(lines)]


def report(files: dict[str, Lines], confusions: str, show: int) -> None:
    total = 0
    for code, lines in files.items():
        found = [line for line, mark in zip(lines, marked(code, lines), strict=True) if mark]
        total += len(found)
        if found:
            print(f"{code}: {len(found)} of {len(lines)} right lines are marked", *found[:show])
    print(f"{total} of {sum(map(len, files.values()))} are marked, in {len(files)} languages")
    print("Found alone, in a whole file and in a fifth of one; right lines marked in that one")
    for target, written in (confusion.split(":") for confusion in confusions.split()):
        if not (wrong := files.get(written, [])[:500]):
            continue
        parts = [[marked(target, [line])[0] for line in wrong], marked(target, wrong)]
        if right := files.get(target, [])[: min(500, 4 * len(wrong))]:
            fifth = wrong[: len(right) // 4]
            marks = marked(target, fifth + right)
            parts += [marks[: len(fifth)], marks[len(fifth) :]]
        print(f"{written} for {target}", *(f"{sum(part) / len(part):7.1%}" for part in parts))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--locales", type=Path, help="a folder of gettext catalogues")
    parser.add_argument("--show", type=int, default=0, help="print this many marked lines a file")
    arguments = parser.parse_args()
    if arguments.data:
        report(news(arguments.data), IN_NEWS, arguments.show)
    if arguments.locales:
        report(messages(arguments.locales), IN_MESSAGES, arguments.show)


if __name__ == "__main__":
    main()
