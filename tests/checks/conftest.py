import pytest

import negprobe
from benchmarks.check.ceiling import right_translations, translated_items

ITEMS = translated_items()
RIGHT = right_translations("zh")


@pytest.fixture(scope="session")
def checked():
    """Check model-written Chinese translations of 200 items, with some of them replaced."""

    def check(changed=None, items=ITEMS, **options):
        answers = RIGHT | (changed or {})

        def system(sentences):
            return [answers[sentence] for sentence in sentences]

        return negprobe.check(items, pair="en-zh", model=system, judge="rules", **options)

    return check


@pytest.fixture(scope="session")
def right(checked):
    return checked(label="right")


@pytest.fixture(scope="session")
def deaf(right):
    """Give the translations of a system that ignores the negation of these passing items."""
    passing = right.rows[(right.rows.outcome == "passed") & (right.rows.phenomena != "free-npi")]
    passing = passing[passing.negative.isin(RIGHT)].reset_index(drop=True)

    def translations(which):
        rows = passing[passing.phenomena == which] if isinstance(which, str) else passing[which]
        return dict(zip(rows.negative, rows.affirmative_translation, strict=True))

    return translations
