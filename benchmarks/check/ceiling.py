"""What right translations score, on 200 items that were drawn from the suite at random."""

import csv
import itertools
from pathlib import Path

import pandas as pd

import negprobe
from negprobe.checks.suite import built_in_suite
from negprobe.reading.text import normalise

LANGUAGES = ("ja", "zh", "de")
_TRANSLATIONS = Path(__file__).with_name("model-written-translations.tsv")


def right_translations(language: str) -> dict[str, str]:
    table = pd.read_csv(_TRANSLATIONS, sep="\t", quoting=csv.QUOTE_NONE)
    return dict(zip(table.en.map(normalise), table[language], strict=True))


def translated_items() -> pd.DataFrame:
    """Give those items as a table that `check` takes."""
    known = right_translations(LANGUAGES[0])
    items = [item for item in built_in_suite("en").items if normalise(item.negative) in known]
    records = [(item.phenomena[0], item.negative, item.affirmative) for item in items]
    return pd.DataFrame(records, columns=["phenomenon", "negative", "affirmative"])


def check_of(language: str, judge: str) -> negprobe.Check:
    right = right_translations(language)
    return negprobe.check(
        translated_items(),
        pair=f"en-{language}",
        model=lambda sentences: [right[sentence] for sentence in sentences],
        judge=judge,
    )


def measure() -> None:
    print("| Right translations | Judge | Items | Score | 95% interval |\n|---|---|---|---|---|")
    for language, judge in itertools.product(LANGUAGES, ["rules", "auto"]):
        rate, low, high, items = check_of(language, judge).score
        print(f"| {language} | {judge} | {items} | {rate:.1%} | {low:.1%} to {high:.1%} |")
