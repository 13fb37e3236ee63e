"""python -m benchmarks.tatoeba --data FOLDER --out FOLDER

Writes the English test sentences that the built-in models never saw, for `negprobe run --input`,
and prints how many of those with "not" come out negated.
"""

import argparse
import re
from pathlib import Path

import negprobe
from negprobe.catalogue import builtin_models
from negprobe.languages import Pair
from negprobe.parallel import ParallelText
from negprobe.training.splitting import split_examples


def held_out(data: Path, pair: Pair) -> list[str]:
    examples = ParallelText((data / "tatoeba" / f"{pair}.tsv",), pair)
    test = split_examples(examples, pair, seed=0).test
    return list(dict.fromkeys(example.source for example in test))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--out", type=Path, required=True, help="where PAIR.txt is written")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    for pair in map(Pair.parse, builtin_models()):
        sentences = held_out(arguments.data, pair)
        (arguments.out / f"{pair}.txt").write_text("\n".join(sentences) + "\n", encoding="utf-8")
        with_not = [sentence for sentence in sentences if re.search(r"(?i)\bnot\b", sentence)]
        translations = negprobe.translate(with_not, pair=str(pair), model="builtin")
        detections = negprobe.detect([one.text for one in translations], lang=pair.target)
        negated = sum(detection.negated for detection in detections)
        share = negated / len(with_not)
        print(f"{pair}: {negated} of {len(with_not)} sentences with 'not' negated ({share:.1%})")


if __name__ == "__main__":
    main()
