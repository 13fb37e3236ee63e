"""python -m benchmarks.chat.cleaning --data FOLDER [--show N] [--half 0|1]

Takes real translations for a chat model's answers, and counts those that are marked as a refusal
or a commentary, and those that lose more than a pair of quotation marks. `--half` keeps the even
or the odd lines, so that rules can be written on the one half and measured on the other.
"""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.screening import Lines, read_lines, real_files
from negprobe.languages import Pair
from negprobe.reading.text import normalise
from negprobe.translators.chat.answers import read_answer

SUITE = Path(__file__).parents[1] / "check" / "model-written-translations.tsv"


def suite_files() -> Iterator[tuple[str, Pair, Lines]]:
    header, *rows = (line.split("\t") for line in read_lines(SUITE))
    for column, language in enumerate(header[1:], 1):
        yield "suite", Pair("en", language), [(row[0], row[column]) for row in rows]


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--show", type=int, default=0)
    parser.add_argument("--half", type=int, choices=[0, 1])
    arguments = parser.parse_args()
    for name, pair, lines in [*suite_files(), *real_files(arguments.data)]:
        lines = lines if arguments.half is None else lines[arguments.half :: 2]
        results = [(s, t, read_answer(normalise(s), t, True, pair)) for s, t in lines]
        marked = [result for result in results if result[2].status != "ok"]
        cut = [(s, t, result) for s, t, result in results if letters(result.text) != letters(t)]
        print(
            f"{name:22} {pair} {len(lines):7,} lines {len(marked):4} marked "
            f"({len(marked) / len(lines):.3%}) {len(cut):4} cut"
        )
        for found in (marked, cut):
            shown = random.Random(0).sample(found, min(arguments.show, len(found)))
            for source, translation, result in shown:
                print(f"    {result.status}: {source[:200]} | {translation[:200]}")


if __name__ == "__main__":
    main()
