from pathlib import Path

import pandas as pd
import pytest

import negprobe
from negprobe import NegprobeError, NegprobeWarning

SENTENCES = [f"Tom{n} did not go." for n in range(40)]


def careful(sentences):
    return ["我不去" if "not" in text else "我去" for text in sentences]


def careless(sentences):
    return ["我不去" if "not" in text[:-4] else "=我去" for text in sentences]


def run(model, sentences=SENTENCES, **options):
    return negprobe.run(
        sentences, perturb=["shuffle", "remove"], pair="en-zh", model=model, **options
    )


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    home = tmp_path_factory.mktemp("runs")
    return [run(model).save(home / model.__name__) for model in [careful, careless]]


def test_rows_are_paired_by_their_text_whatever_their_order():
    other = run(careless, ["Ann did not go.", *SENTENCES[::-1]])
    result = negprobe.compare([run(careful), other])
    gaps = result.differences.query("metric == 'negation_lost' and perturbation == 'shuffle'")
    assert gaps[["n", "difference"]].to_numpy().tolist() == [[120, 1 / 3], [80, 0.5], [40, 0]]
    assert list(gaps.p < 0.01) == [True, True, False]
    listed = result.disagreements
    assert list(listed.source) == [f"Tom{n} did go. not" for n in range(40)][::-1]
    assert set(zip(listed.translation, listed.translation_against, strict=True)) == {
        ("=我去", "我不去")
    }
    assert "careless minus careful" in repr(result)
    assert "+33.3" in result._repr_html_()
    assert result.warnings == ()


def test_a_run_does_not_differ_from_itself():
    result = negprobe.compare([run(careless)] * 2)
    assert (result.differences.difference == 0).all()
    assert (result.differences.p == 1).all()
    assert result.disagreements.empty


def test_other_settings_and_other_sentences_are_warned_of():
    with pytest.warns(NegprobeWarning, match=r"more than the model: cues \(contractions and not\)"):
        negprobe.compare([run(careful), run(careless, cues="not")])
    with pytest.warns(NegprobeWarning, match="share 0 rows"):
        result = negprobe.compare([run(careful), run(careless, ["Ann did not go."])])
    assert result.differences.empty


def test_a_sampled_run_is_weighted_back_when_it_is_compared():
    sentences = [f"Tom{n} did not go{' far away from here' * (n % 10 == 0)}." for n in range(900)]
    base, full = run(careful, sentences), run(careless, sentences)
    with pytest.warns(NegprobeWarning, match="margin"):
        sampled = negprobe.compare([base, run(careless, sentences, margin=0.1)])
    found, exact = (
        one.differences.query("metric == 'negation_lost'").iloc[0]
        for one in [sampled, negprobe.compare([base, full])]
    )
    assert found.n < exact.n / 2
    assert found.difference == pytest.approx(exact.difference, abs=0.03)


def test_filtered_rows_can_be_compared():
    base, other = run(careful), run(careless)
    part = other.with_rows(other.rows[other.rows.sentence_id > 38])
    assert list(negprobe.compare([base, part]).disagreements.sentence_id) == [39, 40]


def test_the_command_writes_figures_and_tables_that_a_spreadsheet_takes_as_text(cli, folders):
    outcome = cli("compare --fail-over shuffle:negation_lost=+0.3", *folders)
    assert outcome.status == 1
    assert outcome.err.endswith("careless: negation_lost on shuffle rose by 33.33%, over 30.00%\n")
    assert "on 40 rows of 40 sentences" in outcome.out
    assert set(pd.read_csv("comparison/disagreements.csv").translation) == {"'=我去"}
    assert Path("comparison/polarity_changed.png").stat().st_size > 10_000
    assert "holds a run" in cli("compare", *folders, "--out", folders[0]).err
    assert "two runs or more" in cli("compare", folders[0]).err


@pytest.mark.parametrize(
    ("bound", "breached"),
    [
        ("shuffle:negation_lost=0.34", []),
        ("shuffle:negation_lost=33%", ["shuffle"]),
        ("negation_lost=0.5", ["remove"]),
        ("negation_lost = 1", []),
    ],
)
def test_a_threshold_is_breached_only_by_a_higher_rate(folders, bound, breached):
    from negprobe.analysis.gates import Threshold

    saved = negprobe.load(folders[1])
    found = Threshold.parse(bound, [saved.definitions]).breaches(saved.rates, saved.definitions)
    assert [message.split()[2] for message in found] == breached


def test_a_run_that_fails_its_threshold_is_still_saved(cli):
    Path("in.txt").write_text("I do not go.")
    command = "run --perturb remove --pair en-zh --input in.txt --out run --fail-over no_cue=0.9"
    outcome = cli(command, "--command", "sed s/.*//")
    assert outcome.status == 1
    assert "has no rows, so it can't be checked" in outcome.err
    assert Path("run/run.json").exists()


@pytest.mark.parametrize(
    ("bound", "cause"),
    [
        ("negation_lost", "METRIC=RATE"),
        ("negation_lost=10", "METRIC=RATE"),
        ("negation_loss=0.1", "did you mean 'negation_lost'"),
        ("npi:affected=0.1", "unknown perturbation"),
        ("affected=+0.1", "needs negprobe compare"),
    ],
)
def test_a_faulty_threshold_is_refused_before_any_work(cli, bound, cause):
    outcome = cli("run --perturb remove --pair en-zh --model no/such --fail-over", bound)
    assert outcome.status == 2
    assert cause in outcome.err


def test_one_run_is_not_a_comparison():
    with pytest.raises(NegprobeError, match="two runs or more"):
        negprobe.compare(run(careful))


def test_a_model_that_broke_on_many_rows_is_not_compared_in_silence():
    def broken(sentences):
        return ["" if "Tom1" in text else "我不去" for text in sentences]

    with pytest.warns(NegprobeWarning):
        result = negprobe.compare([run(careful), run(broken)])
    assert "broken: over a tenth of the rows" in result.warnings[0]
    assert "that both could judge" in result.warnings[1]


def test_a_perturbation_that_only_one_run_has_is_left_out():
    other = negprobe.run(
        [*SENTENCES, "Tom is in."], perturb=["insert", "remove"], pair="en-zh", model=careful
    )
    with pytest.warns(NegprobeWarning, match="share 40 rows"):
        result = negprobe.compare([run(careful), other.with_rows(pd.concat([other.rows] * 2))])
    assert set(result.differences.perturbation) == {"remove"}


def test_a_gate_fails_when_the_runs_share_few_sentences(cli, folders):
    other = run(careful, [*SENTENCES[:2], *(f"Ann{n} did not go." for n in range(38))])
    outcome = cli("compare --fail-over shuffle:negation_lost=+0.02", folders[0], other.save("new"))
    assert outcome.status == 1
    assert "only 5.0% of the rows pair with the first run's" in outcome.err
