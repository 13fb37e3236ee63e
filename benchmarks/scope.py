"""python -m benchmarks.scope --data FOLDER --lang en|zh [--model FOLDER] [--split dev]

Scores the rule or a model as `negprobe scope predict --input` uses it: on running text, with the
detector's cues and negprobe's own word boundaries. The rule is also scored with the corpus's.
"""

import argparse
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from negprobe.languages import UNSPACED
from negprobe.protocols import Span
from negprobe.scope import Negation, Resolver, Sentence, load_resolver, read_annotations, score
from negprobe.scope.annotations import Marks
from negprobe.scope.folds import read_parts, split
from negprobe.scope.resolver import RULE

from .detection.english import join_words


def main() -> None:
    parser = argparse.ArgumentParser(description="Score scope resolution on raw text.")
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--lang", choices=["en", "zh"], required=True)
    parser.add_argument("--model", default=RULE)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    arguments = parser.parse_args()
    resolver = load_resolver(arguments.model, arguments.lang)
    gold = _gold(arguments.data, arguments.lang, arguments.split)
    resolver.resolve(["It is not 不。"])  # loads the dictionaries
    found, seconds = _from_raw_text(gold, resolver)
    systems = {"raw text": found}
    if arguments.model == RULE:
        systems["gold cues"] = resolver.annotate(gold)
    print("| Input | Cue F1 | Scope recall | Scope F1 | Token F1 | Scopes |\n" + "|---" * 6 + "|")
    for name, system in systems.items():
        scores = score(gold, system)
        rates = [scores.cues.f1, scores.scopes.recall, scores.scopes.f1, scores.scope_tokens.f1]
        print("", name, *(f"{rate:.2f}" for rate in rates), scores.scopes.gold, "", sep=" | ")
    negated = sum(bool(sentence.negations) for sentence in found)
    print(
        f"{len(gold) / seconds:,.0f} sentences a CPU second; {negated:,} of {len(gold):,} negated"
    )


def _gold(data: Path, language: str, part: str) -> list[Sentence]:
    """CD-SCO, or the learners' own sentences in fold 1 of `negprobe scope crossval`."""
    if language == "en":
        return read_annotations(data / "cd-sco" / f"{part}.txt")
    sets = split(read_parts(data / "csl-negation"), "orig", fold=1, seed=0)
    return sets.dev if part == "dev" else sets.tests["english_orig"] + sets.tests["japanese_orig"]


def _from_raw_text(gold: Sequence[Sentence], resolver: Resolver) -> tuple[list[Sentence], float]:
    space = "" if resolver.language in UNSPACED else " "
    joined = [join_words(sentence.words, space) for sentence in gold]
    started = time.process_time()
    results = resolver.resolve([text for text, _ in joined])
    seconds = time.process_time() - started
    found = []
    for sentence, (text, words), negations in zip(gold, joined, results, strict=True):
        marked = (
            Negation(_marks(negation.cue, text, words), _marks(negation.scope, text, words))
            for negation in negations
        )
        found.append(replace(sentence, negations=tuple(marked)))
    return found, seconds


def _marks(spans: Sequence[Span], text: str, words: Sequence[Span]) -> Marks:
    """The part of each of the corpus's words that the spans take in."""
    return {
        position: part
        for position, (start, end) in enumerate(words)
        if (part := "".join(text[max(start, left) : min(end, right)] for left, right in spans))
    }


if __name__ == "__main__":
    main()
