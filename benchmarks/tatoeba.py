"""python -m benchmarks.tatoeba --data FOLDER --out FOLDER

Writes the English test sentences that the built-in models never saw, for `negprobe run --input`,
and prints how many of those with "not" come out negated, from the model and in the references.
"""

import argparse
import re
from pathlib import Path

import negprobe
from negprobe.languages import Pair
from negprobe.reading.parallel import ParallelText
from negprobe.training.splitting import split_examples
from negprobe.translators.catalogue import builtin_models


def held_out(data: Path, pair: Pair) -> dict[str, str]:
    """Each test sentence, with one of its references."""
    examples = ParallelText((data / "tatoeba" / f"{pair}.tsv",), pair)
    return dict(split_examples(examples, pair, seed=0).test)


def negated_sets(sentences: list[str]) -> dict[str, list[str]]:
    def probed(cues: str) -> list[str]:
        variants = negprobe.perturb(sentences, perturb="remove", cues=cues)
        return [sentences[number - 1] for number in variants.sentence_id.unique()]

    return {
        "the word not, in any sense": [one for one in sentences if re.search(r"(?i)\bnot\b", one)],
        "not as a negation": probed("not"),
        "not, n't or cannot as a negation": probed("contractions"),
    }


def share_negated(texts: list[str], language: str) -> float:
    return sum(one.negated for one in negprobe.detect(texts, lang=language)) / len(texts)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--out", type=Path, required=True, help="where PAIR.txt is written")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    print("| Pair | Sentences with | n | Model | References |\n|---|---|---|---|---|")
    for pair in map(Pair.parse, builtin_models()):
        references = held_out(arguments.data, pair)
        (arguments.out / f"{pair}.txt").write_text("\n".join(references) + "\n", encoding="utf-8")
        for name, sentences in negated_sets(list(references)).items():
            translations = negprobe.translate(sentences, pair=str(pair), model="builtin")
            model = share_negated([one.text for one in translations], pair.target)
            people = share_negated([references[one] for one in sentences], pair.target)
            print(f"| {pair} | {name} | {len(sentences)} | {model:.1%} | {people:.1%} |")


if __name__ == "__main__":
    main()
