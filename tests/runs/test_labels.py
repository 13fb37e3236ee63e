from types import SimpleNamespace

import pytest

import negprobe
from negprobe.runs.labels import run_labels, with_labels


def labels_of(*settings):
    return run_labels(
        [SimpleNamespace(settings={"pair": "en-de", "model": "t5"} | one) for one in settings]
    )


def test_the_pair_is_named_only_where_it_differs_and_the_model_does_not_name_it():
    assert labels_of({}, {"model": "mbart"}) == ["t5", "mbart"]
    assert labels_of(
        {}, {"pair": "en-fr"}, {"model": "opus-mt-en-de"}, {"model": "golden-delta"}
    ) == ["t5, en-de", "t5, en-fr", "opus-mt-en-de", "golden-delta, en-de"]


def test_a_label_is_used_as_it_is_until_two_runs_share_it():
    assert labels_of({"label": "Ours", "beam": 1}, {"beam": 4}) == ["Ours", "t5, beam 4"]
    assert labels_of({"label": "A"}, {"label": "A", "pair": "en-fr"}) == ["A, en-de", "A, en-fr"]
    assert labels_of({"label": "A"}, {"label": "A"}) == ["A (run 1)", "A (run 2)"]


def test_only_the_runs_that_share_a_name_get_their_weights():
    assert labels_of({"weights": "a"}, {"weights": "b"}, {"model": "m", "weights": "c"}) == [
        "t5, weights a",
        "t5, weights b",
        "m",
    ]


def test_a_label_is_saved_and_leaves_the_signature_alone(cli, tmp_path):
    (tmp_path / "a.txt").write_text("I do not go.\n")
    command = "run --pair en-ja --model builtin --perturb remove --input a.txt --out run --label"
    assert cli(command, " 提案\n手法 ").status == 0
    saved = negprobe.load("run")
    plain = negprobe.run(tmp_path / "a.txt", pair="en-ja", model="builtin", perturb="remove")
    assert saved.signature == plain.signature
    assert run_labels([saved]) == ["提案 手法"]
    assert run_labels([saved.with_label(None)]) == ["builtin-en-ja"]


@pytest.mark.parametrize(
    ("labels", "message"),
    [("ab", "is 1 and must be 2"), (["a", " "], "is blank"), (["a", "a"], "given 2 times")],
)
def test_labels_that_would_mislead_are_refused(real_run, labels, message):
    with pytest.raises(negprobe.NegprobeError, match=message):
        with_labels([real_run, real_run], labels)
