"""python -m benchmarks.removal --data FOLDER [--half development|test]

Scores Japanese `remove` on the minimal pairs of JNLI-Neg (Yoshida, Kato, Ogawa and Matsubara 2025).
"""

import argparse
import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from negprobe.errors import describe_counts
from negprobe.protocols import Skip, Variant
from negprobe.reading.text import normalise
from negprobe.runs.design import make_design
from negprobe_perturbations.remove import Remove

HALVES = ("development", "test")


class MinimalPair(NamedTuple):
    negative: str
    affirmative: str

    @property
    def half(self) -> str:
        # By the affirmative, so that all the negations of one sentence fall in one half.
        return HALVES[hashlib.sha256(self.affirmative.encode()).digest()[0] % 2]


def read_pairs(path: Path) -> list[MinimalPair]:
    """Each distinct pair once. A group's original row holds the affirmatives of its other rows."""
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]
    originals = {row["jnli_sentence_pair_id"]: row for row in rows if row["type"] == "original"}
    pairs = (
        MinimalPair(
            normalise(row[side]["sentence"]),
            normalise(originals[row["jnli_sentence_pair_id"]][side]["sentence"]),
        )
        for row in rows
        for side in ("sentence1", "sentence2")
        if row[side]["neg"] is not None
    )
    return list(dict.fromkeys(pairs))


def outcomes(pairs: Sequence[MinimalPair]) -> Iterator[str]:
    """`exact`, `different`, or the reason for skipping."""
    options = make_design("remove", "ja", cues="contractions", npi=None).options
    for pair in pairs:
        results = list(Remove().perturb(pair.negative, options))
        if sources := {result.source for result in results if isinstance(result, Variant)}:
            yield "exact" if pair.affirmative in sources else "different"
        else:
            yield next(result.reason for result in results if isinstance(result, Skip))


def main() -> None:
    parser = argparse.ArgumentParser(description="Score Japanese removal on minimal pairs.")
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--half", choices=HALVES, help="score only this half")
    arguments = parser.parse_args()
    pairs = read_pairs(arguments.data / "jnli-neg/jnli-neg-train-v1.1.jsonl")
    print("| Half | Pairs | Probed | Exact, of probed | Exact, of all | Skipped |")
    print("|---|---|---|---|---|---|")
    for half in [arguments.half] if arguments.half else HALVES:
        counts = Counter(outcomes([pair for pair in pairs if pair.half == half]))
        total, exact = counts.total(), counts.pop("exact", 0)
        probed = exact + counts.pop("different", 0)
        print(
            f"| {half} | {total:,} | {probed / total:.1%} | {exact / probed:.1%} "
            f"| {exact / total:.1%} | {describe_counts(dict(counts.most_common()))} |"
        )


if __name__ == "__main__":
    main()
