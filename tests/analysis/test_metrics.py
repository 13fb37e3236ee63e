"""Which rows each metric counts, on cases that are worked out on paper."""

import pandas as pd
import pytest

import negprobe
from negprobe import NegprobeError
from negprobe.protocols import Metric, Variant
from negprobe_perturbations.insert import Insert
from negprobe_perturbations.shuffle import Shuffle
from negprobe_perturbations.shuffle_control import ShuffleControl

pytestmark = pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")

ONE, TWO = "I do not go.", "I do not go and I do not stay."
DROPPED = "I could not find a seat on the train."


def literal(sentences):
    """One 不 for each "not", but none in the sentence about the seat."""
    return [
        "我找座位" if "seat" in text else "我" + "，也".join(["不去"] * text.count("not") or ["去"])
        for text in sentences
    ]


def run(sentences, perturb="remove", **options):
    return negprobe.run(sentences, perturb=perturb, pair="en-zh", model=literal, **options)


def overall(result, perturbation):
    rates = result.rates.query("distance.isna() and perturbation == @perturbation")
    return {rate.metric: (rate.n, rate.rate) for rate in rates.itertuples()}


def test_a_dropped_original_counts_once_however_many_variants_it_has():
    result = run([ONE, DROPPED], ["shuffle", "remove"])
    assert overall(result, "shuffle")["original_dropped"] == (2, 0.5)
    assert result.rates.metric[0] == "original_dropped"
    assert result.rates.query("metric == 'original_dropped'").distance.isna().all()
    assert result.untouched[["metric", "n", "rate"]].to_numpy().tolist() == [
        ["original_dropped", 2, 0.5]
    ]
    lead = repr(result).split("\n\n")[1]
    assert lead.startswith("original_dropped")
    assert "50.0% of 2 (95% interval 9.5% to 90.5%)" in lead
    assert lead.endswith(f"{DROPPED} -> 我找座位")
    assert len(result.plot("original_dropped").patches) == 2


def test_a_sample_is_weighted_back_to_the_share_of_sentences():
    # Long sentences are drawn more often, since only they reach the far distances.
    short = [f"Tom{n} is not in." for n in range(900)]
    long = [f"Ann{n} is not in a seat at the far end." for n in range(100)]
    (rate,) = run(short + long, "shuffle", margin=0.1).untouched.rate
    assert rate == pytest.approx(0.1, abs=0.03)


def test_a_second_negation_takes_a_row_out_of_the_polarity_rates():
    result = run([ONE, TWO])
    several = result.rows[result.rows.other_cues > 0]
    assert several[["polarity_changed", "no_cue", "negation_lost"]].isna().all(axis=None)
    rates = overall(result, "remove")
    assert rates["polarity_changed"] == rates["no_cue"] == rates["negation_lost"] == (1, 1)
    assert rates["fewer_cues"] == rates["affected"] == (3, 1)
    assert "another negation\nperturbation  metric      rows" in repr(result)
    assert "had fewer in 100.0% (20.7–100.0%) of 2 cases" in result._repr_html_()


def test_each_rate_is_the_mean_of_its_column():
    result = run([ONE, TWO, DROPPED])
    for metric, (n, rate) in overall(result, "remove").items():
        if metric != "original_dropped":
            assert (result.rows[metric].count(), result.rows[metric].mean()) == (n, rate)


def test_the_recipe_counts_as_the_paper_does(tmp_path):
    result = run([ONE, TWO, "I don't go.", "I have not gone yet."], None, recipe="trinh2021")
    assert result.settings["perturbations"] == ["shuffle", "remove", "npi"]
    assert result.counts["skipped"] == {"other_cue": 1}
    for part in ["recipe:trinh2021", "detector:trinh2021", "cues:not"]:
        assert f"|{part}|" in result.signature
    saved = negprobe.load(result.save(tmp_path))
    assert overall(saved, "remove")["polarity_changed"] == (4, 0.5)


@pytest.mark.parametrize("option", [{"cues": "all"}, {"detector": "default"}, {"npi": "any"}])
def test_a_run_that_departs_from_the_recipe_is_refused(option):
    with pytest.raises(NegprobeError, match=f"sets --{next(iter(option))} itself"):
        run([ONE], recipe="trinh2021", **option)


def test_a_negation_is_invented_only_if_the_original_had_none(table_translator):
    model = table_translator(
        {"Is he home?": "他在家吗", "Is he home yet?": "他还没到家吗"}, "我不去"
    )
    result = negprobe.run(
        ["Is he home yet?", "Is she out yet?"], perturb="npi-licensed", pair="en-zh", model=model
    )
    rates = overall(result, "npi-licensed")
    assert (rates["negation_invented"], rates["original_invented"]) == ((1, 1), (2, 0.5))
    assert "original_dropped" not in rates


def test_perturbations_give_the_same_as_objects_and_by_name():
    sentences = ["I do not go there today.", "He is home."]
    named = run(sentences, ["shuffle", "shuffle-control", "insert"])
    passed = run(sentences, [Shuffle(), ShuffleControl(), Insert()])
    assert len(named.differences)
    assert "stayed_affirmative" in overall(passed, "insert")
    assert repr(passed) == repr(named)
    pd.testing.assert_frame_equal(passed.differences, named.differences)
    imported = run(sentences, ["shuffle", "negprobe_perturbations.shuffle_control:ShuffleControl"])
    assert list(imported.differences.difference) == list(named.differences.difference)


class Shout:
    """Declares nothing but what a plugin must."""

    languages = ("en",)
    control = True

    def perturb(self, sentence, options):
        yield Variant(sentence, sentence.upper())


def test_the_source_detector_reads_the_originals_of_a_plugin_that_declares_nothing():
    result = run([ONE, TWO, DROPPED, "I go."], Shout())
    assert list(result.rows.other_cues) == [0, 1, 0, 0]
    rates = overall(result, "Shout")
    assert (rates["original_dropped"], rates["original_invented"]) == ((3, 1 / 3), (1, 0))
    assert "original_invented" not in overall(run([ONE], Shout()), "Shout")


def shorter(rows):
    is_shorter = rows.translation.str.len() < rows.original_translation.str.len()
    return is_shorter.where(~rows.original.str.contains("seat"))


class Measured(Shout):
    name, action, control = "shout", "shouting", "Shout"
    metrics = (Metric("shorter", "Shorter", "the translation is shorter", shorter),)


def test_a_plugins_own_metric_is_rated_drawn_and_saved_without_its_code(tmp_path):
    result = negprobe.load(run([ONE, DROPPED, "I go."], [Measured(), Shout()]).save(tmp_path))
    assert overall(result, "shout")["shorter"] == (2, 0.5)
    assert "shorter" not in overall(result, "Shout")
    assert set(result.differences.against) == {"Shout"}
    assert result.plot("shorter").get_ylabel().startswith("Shorter")
    assert "After shouting, the translation is shorter in 50.0%" in result._repr_html_()


@pytest.mark.parametrize("name", ["affected", "source", "two words"])
def test_a_metric_cannot_take_the_place_of_a_column(name):
    plugin = Measured()
    plugin.metrics = [Metric(name, "Shorter", "the translation is shorter", shorter)]
    with pytest.raises(NegprobeError, match="can't have a metric called"):
        run([ONE], plugin)
