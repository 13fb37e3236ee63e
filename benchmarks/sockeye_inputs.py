"""python -m benchmarks.sockeye_inputs --data FOLDER --model FOLDER --out FOLDER

Writes what a Sockeye en-ja model and the built-in Marian are compared on: the Tatoeba pairs that
both held out for testing (test.tsv), and contrastive sets made from them (sets.tsv). A set's wrong
translation is its reference with the negation removed.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import negprobe
from benchmarks.tatoeba import held_out
from negprobe.files import write_text
from negprobe.languages import Pair
from negprobe.reading.parallel import ParallelText

PAIR = Pair("en", "ja")


def contrastive_sets(references: dict[str, str]) -> list[tuple[str, str, str]]:
    """Take the pairs that have one negation on each side."""
    counts = zip(
        negprobe.detect(list(references), lang=PAIR.source),
        negprobe.detect(list(references.values()), lang=PAIR.target),
        strict=True,
    )
    sources = [
        source
        for source, (english, japanese) in zip(references, counts, strict=True)
        if english.count == japanese.count == 1
    ]
    texts = [references[source] for source in sources]
    variants = negprobe.perturb(texts, perturb="remove", lang=PAIR.target)
    return [
        (sources[number - 1], correct, wrong)
        for number, correct, wrong in variants[["sentence_id", "original", "source"]].to_numpy()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--model", type=Path, required=True, help="the Sockeye model's folder")
    parser.add_argument("--out", type=Path, required=True, help="where the two files are written")
    arguments = parser.parse_args()
    unseen = held_out(arguments.data, PAIR)
    test = ParallelText((arguments.model / "training" / "test.tsv",), PAIR)
    pairs = [example for example in test if example.source in unseen]
    arguments.out.mkdir(parents=True, exist_ok=True)
    tables: dict[str, Sequence[Sequence[str]]] = {
        "test.tsv": pairs,
        "sets.tsv": contrastive_sets(dict(pairs)),
    }
    for name, rows in tables.items():
        write_text(arguments.out / name, "".join("\t".join(row) + "\n" for row in rows))
        print(f"{name}: {len(rows):,} rows")


if __name__ == "__main__":
    main()
