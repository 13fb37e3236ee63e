"""python -m benchmarks.items --data FOLDER [--half development|test] [--draw FILE [--seen FILE...]]

Prints how many real sentences give an item for `check --input`. With --draw, it also writes 100
random items of each language to a file, for someone to read and label.
"""

import argparse
import hashlib
import random
import re
import time
from collections.abc import Sequence
from pathlib import Path

from negprobe.checks.items import CheckItem
from negprobe.checks.own_items import own_items
from negprobe.languages import Pair
from negprobe.plugins import load_detector
from negprobe.reading.inputs import read_corpus
from negprobe.reading.text import normalise

HALVES = ("development", "test")
NTREX = {"en": "src.eng", "ja": "ref.jpn", "zh": "ref.zho-CN"}
WMT24 = {"en": "source.en", "ja": "refA.ja", "zh": "refA.zh"}
MOST_SENTENCES = 20_000
WAYS = ("removal", "insertion")
DRAWN = 50
# The most that a corpus gives to the items of each way, so Tatoeba gives what WMT24 leaves. The
# rules were written on all of NTREX, so it only shows the yield.
SHARES = {"WMT24": 15, "NTREX": 0, "Tatoeba": DRAWN}


def corpus_lines(data: Path, corpus: str, language: str) -> list[str]:
    if corpus == "NTREX":
        return (data / f"ntrex/newstest2019-{NTREX[language]}.txt").read_text("utf-8").split("\n")
    if corpus == "WMT24":
        paragraphs = (data / "wmt24" / WMT24[language]).read_text("utf-8").split("\n")[1:]
        return list(read_corpus(paragraphs, language, split=True).sentences)
    pairs = (data / f"tatoeba/en-{'zh' if language == 'zh' else 'ja'}.tsv").read_text("utf-8")
    return [line.split("\t")[0 if language == "en" else 1] for line in pairs.split("\n") if line]


def sample_of(lines: Sequence[str], half: str | None, seed: int) -> list[str]:
    """Give random distinct sentences. A hash of each decides which half it is in."""
    distinct = dict.fromkeys(filter(None, map(normalise, lines)))
    chosen = [
        sentence
        for sentence in distinct
        if half in (None, HALVES[hashlib.sha256(sentence.encode()).digest()[0] % 2])
    ]
    return random.Random(seed).sample(chosen, min(len(chosen), MOST_SENTENCES))


def made_by(way: str, items: Sequence[CheckItem], sentences: Sequence[str]) -> list[CheckItem]:
    """A free-npi item counts as a removal, since the user's sentence is its negative side."""
    side = "negative" if way == "removal" else "affirmative"
    return [item for item in items if getattr(item, side) == sentences[item.sentence_id - 1]]


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--half", choices=HALVES, default="test", help="of Tatoeba")
    parser.add_argument("--draw", type=Path, help="where the random items are written, as TSV")
    parser.add_argument("--seed", type=int, default=3)
    parser.add_argument("--seen", type=Path, nargs="*", default=[], help="earlier draws to avoid")
    arguments = parser.parse_args()
    seen = {cell for path in arguments.seen for cell in re.split("[\t\n]", path.read_text("utf-8"))}
    rows = [["language", "domain", "made by", "negative", "affirmative", "phenomenon"]]
    print("| Language | Corpus | Sentences | Give an item | Of negated | Of others | Seconds |")
    print("|---|---|---|---|---|---|---|")
    for language in NTREX:
        detector = load_detector("default", language)
        wanted = dict.fromkeys(WAYS, DRAWN)
        for corpus, share in SHARES.items():
            lines = corpus_lines(arguments.data, corpus, language)
            half = arguments.half if corpus == "Tatoeba" else None
            sentences = sample_of(lines, half, arguments.seed)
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
            fresh = [item for item in items if seen.isdisjoint((item.negative, item.affirmative))]
            for way in WAYS:
                made = made_by(way, fresh, sentences)
                count = min(share, wanted[way], len(made))
                wanted[way] -= count
                rows += (
                    [
                        language,
                        corpus,
                        way,
                        item.negative,
                        item.affirmative,
                        ",".join(item.phenomena),
                    ]
                    for item in random.Random(arguments.seed).sample(made, count)
                )
    if arguments.draw:
        arguments.draw.write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")


if __name__ == "__main__":
    main()
