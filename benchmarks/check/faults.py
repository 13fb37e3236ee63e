"""Whether faults that are planted in a real translator lower its score by what they should."""

import random
from collections.abc import Iterable, Mapping

import negprobe
from negprobe.checks.items import FREE_NPI, SIDES
from negprobe.reading.text import normalise

_SHARES = (0.02, 0.1, 0.5)
_NEGATING = {"ja": "{}というわけではない。", "zh": "并非{}"}
_CONSTANT = {"ja": "わかりません。", "zh": "我不知道。"}


def measure(pair: str) -> None:
    healthy = negprobe.check(pair=pair, model="builtin", judge="rules")
    rows = healthy.rows
    negated = rows[rows.phenomena != FREE_NPI]
    answers = {
        row[side]: row[f"{side}_translation"] for _, row in rows.iterrows() for side in SIDES
    }
    other_side = dict(zip(rows.negative, rows.affirmative_translation, strict=True))

    def deaf_to(sentences: Iterable[str]) -> negprobe.Check:
        return _check_of(answers | {text: other_side[text] for text in sentences}, pair)

    print(f"\n{pair} scores {healthy.score.rate:.1%} without faults.")
    print("| Negations ignored | Expected | Score | 95% interval |\n|---|---|---|---|")
    for share in _SHARES:
        chance = random.Random(0)
        rate, low, high, _ = deaf_to(t for t in negated.negative if chance.random() < share).score
        expected = healthy.score.rate - share * (negated.outcome == "passed").sum() / len(rows)
        print(f"| {share:.0%} | {expected:.1%} | {rate:.1%} | {low:.1%} to {high:.1%} |")

    found = []
    for name, part in negated.groupby("phenomena"):
        spoilt = deaf_to(part.negative.iloc[::2]).phenomena
        falls = {other: healthy.phenomena[other].rate - spoilt[other].rate for other in spoilt}
        found.append(name == max(falls, key=falls.__getitem__))
    print(f"The phenomenon with a fault falls most in {sum(found)} of {len(found)} trials.")

    target = healthy.pair.target
    negating = {text: _NEGATING[target].format(said.rstrip("。")) for text, said in answers.items()}
    systems = {
        "constant": _check_of(dict.fromkeys(answers, _CONSTANT[target]), pair),
        "always negating": _check_of(negating, pair),
        "copying": _check_of({text: text for text in answers}, pair),
        "never negating": deaf_to(negated.negative),
    }
    print(", ".join(f"{name}: {check.score.rate:.1%}" for name, check in systems.items()))


def _check_of(answers: Mapping[str, str], pair: str) -> negprobe.Check:
    table = {normalise(source): answer for source, answer in answers.items()}
    return negprobe.check(
        pair=pair, model=lambda sentences: [table[text] for text in sentences], judge="rules"
    )
