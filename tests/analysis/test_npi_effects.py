import re

import pandas as pd
import pytest
from scipy import stats

import negprobe
from negprobe.analysis.significance import holm
from negprobe.reporting.files import make_report

pytestmark = pytest.mark.quick

NAMES = ["Ann", "Bob", "Cy", "Di", "Ed", "Flo", "Gus", "Hal"]
PERTURBATIONS = ["npi", "npi-ablate", "npi-licensed"]


def translate(sentences):
    """Negates for "not" and "yet". It also negates what Ann does, unless she does "anything"."""

    def is_negated(text):
        return re.search(r"\b(not|yet)\b", text) or ("Ann" in text and "anything" not in text)

    return [
        f"Das ist {'nicht ' if is_negated(text) else ''}der Satz {sum(text.encode())}."
        for text in sentences
    ]


@pytest.fixture(scope="module")
def result():
    forms = ["{} has not come yet.", "{} did not eat anything.", "Has {} left yet?"]
    sentences = [form.format(name) for form in forms for name in NAMES]
    sentences += ["Bob has not come yet.", "Ed never calls, and he has not come yet."]
    return negprobe.run(sentences, perturb=PERTURBATIONS, pair="en-de", model=translate)


def test_each_item_is_set_beside_its_neutral_form(result):
    columns = ["perturbation", "against", "item", "n", "gained", "lost"]
    assert result.npi_effects[columns].to_numpy().tolist() == [
        ["npi", "npi-ablate", "all items", 17, 7, 1],
        ["npi", "npi-ablate", "yet", 9, 7, 0],
        ["npi", "npi-ablate", "anything", 8, 0, 1],
        ["npi-licensed", "original", "all items", 8, 7, 0],
        ["npi-licensed", "original", "yet", 8, 7, 0],
    ]


def test_a_negation_that_the_neutral_form_gets_too_is_not_the_items(result):
    effect = result.npi_effects.iloc[3]
    assert (effect.rate, effect.rate_against, effect.difference) == (1, 1 / 8, 7 / 8)
    assert 0 < effect.low < 7 / 8 <= effect.high


def test_p_values_are_exact_and_adjusted_among_the_items_of_a_perturbation(result):
    overall, yet = stats.binomtest(1, 8).pvalue, stats.binomtest(0, 7).pvalue
    assert list(result.npi_effects.p_adjusted) == pytest.approx([overall, 2 * yet, 1, yet, yet])


def test_holm_keeps_the_order_of_the_tests_and_of_their_p_values():
    adjusted = holm(pd.Series([0.04, 0.01, 0.03, 0.6]))
    assert list(adjusted) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_a_saved_run_gives_the_table_and_shows_it(result, tmp_path):
    loaded = negprobe.load(result.save(tmp_path / "run"))
    assert "| npi | anything | 8 | 0.0% | 12.5% | 0 / 1 | −12.5 |" in loaded.export("npi-effects")
    assert "npi-licensed all items 8 100.0% 12.5% 7 / 0" in " ".join(repr(loaded).split())
    page = make_report(loaded, None)
    assert "12.5% with its neutral form: +87.5 points" in page
    assert "Negated translations, by polarity item (npi-licensed)" in page


def test_npi_without_its_control_has_no_effects():
    result = negprobe.run(["Ed is not in yet."], perturb="npi", pair="en-de", model=translate)
    assert result.npi_effects.empty
    assert result.export("npi-effects").count("\n") == 2
