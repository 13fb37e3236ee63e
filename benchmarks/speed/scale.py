"""Time and memory against the size of the corpus, with a translator that costs nothing."""

import tempfile
from itertools import cycle, islice
from pathlib import Path

from benchmarks.speed.timing import NEGPROBE, timed

SIZES = (100_000, 1_000_000)


def translate(sentences: list[str]) -> list[str]:
    """Each answer has the sentence's number, since one answer to many would be unusable."""
    numbers = ("".join(filter(str.isdigit, text)) for text in sentences)
    return [
        f"我{'不' if text.find(' not ') in range(15) else ''}去{number}号。"
        for text, number in zip(sentences, numbers, strict=True)
    ]


def grow(lines: list[str]) -> None:
    """The lines are repeated as needed, and numbered so that no two are alike."""
    print("| Lines | Rows | Time | Peak memory |\n|---|---|---|---|")
    for size in SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            corpus = Path(scratch, "corpus.txt")
            with corpus.open("w", encoding="utf-8") as file:
                for number, line in enumerate(islice(cycle(lines), size)):
                    file.write(f"{line} {size + number}\n")
            run = [*NEGPROBE, "run", "--perturb", "shuffle", "--pair", "en-zh", "--input", corpus]
            run += ["--model", f"{__name__}:translate", "--out", Path(scratch, "run")]
            timing = timed(run)
        rows = next(line for line in timing.lines if line.startswith("Rows:")).split()[1][:-1]
        print(f"| {size:,} | {rows} | {timing.seconds:.0f} s | {timing.megabytes:.0f} MB |")
