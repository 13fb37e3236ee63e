"""python -m benchmarks.items --data FOLDER [--half development|test] [--draw FILE] [--seed N]

Prints how many real sentences give an item for `check --input`. With --draw, it also writes 100
random items of each language to a file, for someone to read and label.
"""

import argparse
import hashlib
import random
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from negprobe.checks.items import CheckItem
from negprobe.checks.own_items import own_items
from negprobe.languages import Pair
from negprobe.plugins import load_detector
from negprobe.reading.text import normalise

HALVES = ("development", "test")
NTREX = {"en": "src.eng", "ja": "ref.jpn", "zh": "ref.zho-CN"}
MOST_SENTENCES = 20_000
# Of the items made by removal, and again of those made by insertion.
DRAWN = {"Tatoeba": 35, "NTREX": 15}


def corpus_lines(data: Path, corpus: str, language: str) -> list[str]:
    if corpus == "NTREX":
        return (data / f"ntrex/newstest2019-{NTREX[language]}.txt").read_text("utf-8").split("\n")
    pairs = (data / f"tatoeba/en-{'zh' if language == 'zh' else 'ja'}.tsv").read_text("utf-8")
    return [line.split("\t")[0 if language == "en" else 1] for line in pairs.split("\n") if line]


def half_of(lines: Sequence[str], half: str, seed: int) -> list[str]:
    """Give random distinct sentences of this half, which a hash of each sentence decides."""
    distinct = dict.fromkeys(filter(None, map(normalise, lines)))
    chosen = [s for s in distinct if HALVES[hashlib.sha256(s.encode()).digest()[0] % 2] == half]
    return random.Random(seed).sample(chosen, min(len(chosen), MOST_SENTENCES))


def drawn(
    items: Sequence[CheckItem], sentences: Sequence[str], count: int, seed: int
) -> Iterator[list[str]]:
    for way in ("removal", "insertion"):
        made = [
            item
            for item in items
            if (item.negative == sentences[item.sentence_id - 1]) == (way == "removal")
        ]
        for item in random.Random(seed).sample(made, min(count, len(made))):
            yield [way, item.negative, item.affirmative, ",".join(item.phenomena)]


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--half", choices=HALVES, default="test")
    parser.add_argument("--draw", type=Path, help="where the random items are written, as TSV")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rows = [["language", "domain", "made by", "negative", "affirmative", "phenomenon"]]
    print("| Language | Corpus | Sentences | Give an item | Of negated | Of others | Seconds |")
    print("|---|---|---|---|---|---|---|")
    for language in NTREX:
        detector = load_detector("default", language)
        for corpus, count in DRAWN.items():
            lines = corpus_lines(arguments.data, corpus, language)
            sentences = half_of(lines, arguments.half, arguments.seed)
            start = time.perf_counter()
            items = own_items(
                sentences,
                Pair(language, "de"),
                column=None,
                encoding=None,
                split_sentences=False,
                keep_tokens=True,
            ).items
            seconds = time.perf_counter() - start
            used = {sentences[item.sentence_id - 1] for item in items}
            negated = {sentence for sentence in sentences if detector.detect(sentence).negated}
            print(
                f"| {language} | {corpus} | {len(sentences):,} | {len(used) / len(sentences):.0%} "
                f"| {len(used & negated) / len(negated):.0%} "
                f"| {len(used - negated) / (len(sentences) - len(negated)):.0%} | {seconds:.1f} |"
            )
            rows += (
                [language, corpus, *row] for row in drawn(items, sentences, count, arguments.seed)
            )
    if arguments.draw:
        arguments.draw.write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")


if __name__ == "__main__":
    main()
