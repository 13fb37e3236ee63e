"""Whether faults that are planted in a real translator lower its score by what they should."""

import random
from collections.abc import Callable, Collection, Mapping

import negprobe
from negprobe.checks.items import FREE_NPI
from negprobe.checks.suite import built_in_suite
from negprobe.reading.text import normalise

SHARES = (0.02, 0.1, 0.5)
_ALWAYS_NEGATING = {"ja": "{}というわけではない。", "zh": "并非{}"}
_CONSTANT = {"ja": "わかりません。", "zh": "我不知道。"}


def measure(pair: str) -> None:
    healthy = negprobe.check(pair=pair, model="builtin")
    rows = healthy.rows
    answers = dict(zip(rows.negative, rows.negative_translation, strict=True))
    answers |= dict(zip(rows.affirmative, rows.affirmative_translation, strict=True))
    # A translator that is deaf to an item's negation gives the other side's translation.
    other_side = dict(zip(rows.negative, rows.affirmative, strict=True))
    negated = rows[rows.phenomena != FREE_NPI]

    def deaf_to(sentences: Collection[str]) -> negprobe.Check:
        return _checked(pair, lambda text: other_side[text] if text in sentences else text, answers)

    print(f"\n{pair}: {healthy.score.rate:.1%} without faults")
    print("| Negations lost | Expected | Score | 95% interval |\n|---|---|---|---|")
    for share in SHARES:
        chance = random.Random(0)
        score = deaf_to({text for text in negated.negative if chance.random() < share}).score
        expected = healthy.score.rate - share * (negated.outcome == "passed").sum() / len(rows)
        print(f"| {share:.0%} | {expected:.1%} | {score.rate:.1%} | {score.low:.1%} to {score.high:.1%} |")

    found = 0
    for name, part in negated.groupby("phenomena"):
        spoilt = deaf_to(set(part.negative.iloc[::2])).phenomena
        found += name == min(spoilt, key=lambda n: spoilt[n].rate - healthy.phenomena[n].rate)
    print(f"A fault in one phenomenon makes that one fall most in {found} of {negated.phenomena.nunique()}")

    target = pair.split("-")[1]
    negating = {text: _ALWAYS_NEGATING[target].format(answer.rstrip("。")) for text, answer in answers.items()}
    systems = {
        "constant": _checked(pair, str, dict.fromkeys(answers, _CONSTANT[target])),
        "always negating": _checked(pair, str, negating),
        "copying": _checked(pair, str, {text: text for text in answers}),
        "never negating": deaf_to(set(negated.negative)),
    }
    print(", ".join(f"{name}: {check.score.rate:.1%}" for name, check in systems.items()))


def _checked(pair: str, heard: Callable[[str], str], answers: Mapping[str, str]) -> negprobe.Check:
    sources = built_in_suite("en").sentences()
    table = {normalise(text): answers[heard(text)] for text in sources}
    return negprobe.check(pair=pair, model=lambda sentences: [table[text] for text in sentences])
