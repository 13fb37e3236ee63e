from dataclasses import replace

import pytest
from filelock import FileLock

from negprobe import NegprobeError, scope
from negprobe.scope import Counts, Scores, Transfer
from negprobe.scope.folds import FOLDS, PARTS, read_parts, split
from negprobe.scope.transfer import make_heatmap


def stems(sentences):
    """What a toy sentence shares with its correction."""
    return {sentence.words[:3] for sentence in sentences}


def test_a_sentence_its_correction_and_its_repeats_stay_in_one_fold(learner_folder):
    parts = read_parts(learner_folder)
    for version in ["orig", "corr"]:
        parts[f"japanese_{version}"] += parts[f"english_{version}"][:4]
    splits = [split(parts, "all", fold, seed=0) for fold in range(1, FOLDS + 1)]
    for one in splits:
        tested = stems(sentence for part in one.tests.values() for sentence in part)
        assert not tested & stems(one.train + one.dev)
        assert not stems(one.train) & stems(one.dev)
        assert stems(one.tests["english_orig"]) == stems(one.tests["english_corr"])
    for name in PARTS:
        tested = [sentence.words for one in splits for sentence in one.tests[name]]
        assert sorted(tested) == sorted(sentence.words for sentence in parts[name])


@pytest.mark.parametrize(
    ("training_set", "kinds"),
    [
        ("all", {("我", 4), ("我", 5), ("他", 4), ("他", 5)}),
        ("corr", {("我", 5), ("他", 5)}),
        ("japanese_orig", {("他", 4)}),
    ],
)
def test_a_scenario_trains_on_its_own_parts(learner_folder, training_set, kinds):
    one = split(read_parts(learner_folder), training_set, 1, seed=0)
    assert {(sentence.words[0], len(sentence.words)) for sentence in one.train + one.dev} == kinds


def test_files_out_of_step_are_refused(learner_folder):
    path = learner_folder / "english_corr_conll.txt"
    scope.write_annotations(path, scope.read_annotations(path)[1:])
    with pytest.raises(NegprobeError, match="have 10 and 9 sentences"):
        read_parts(learner_folder)


def test_finished_folds_survive_a_stop_and_are_not_done_again(cli, learner_folder, tmp_path):
    model = scope.ModelSettings(epochs=1)
    settings = scope.CrossvalSettings(learner_folder, tmp_path / "cv", model, [1, 2], ["orig"])

    def stop_in_fold_2(task, done, total):
        if task.startswith("Fold 2"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        scope.crossval(settings, stop_in_fold_2)
    with FileLock(tmp_path / "cv/fold-2/.orig.lock"):
        assert scope.crossval(settings).folds("orig") == [1]
    with pytest.raises(NegprobeError, match="another --seed"):
        scope.crossval(replace(settings, model=replace(model, seed=1)))

    outcome = cli(
        "scope crossval --data learners --out cv --epochs 1 --train-on orig --fold 1 --fold 2"
    )
    assert "Fold 1" not in outcome.err and "Fold 2" in outcome.err
    rows = {line[:10].strip(): line for line in outcome.out.splitlines()}
    assert rows["L2, both"].endswith("2 of 5") and rows["all four"].endswith("0 of 5")
    assert "orig,japanese_corr,2,4," in (tmp_path / "cv/scores.csv").read_text()
    assert (tmp_path / "cv/transfer.png").exists() and not (tmp_path / "cv/fold-1/orig").exists()


def test_the_heat_map_has_training_sets_as_rows_and_pools_the_folds():
    def fold(gold, rights):
        return {p: Scores(scopes=Counts(gold, gold, n)) for p, n in zip(PARTS, rights, strict=True)}

    results = {
        ("english_orig", 1): fold(10, [1, 2, 3, 4]),
        ("english_orig", 2): fold(30, [9, 10, 11, 12]),
        ("japanese_corr", 1): fold(10, [5, 6, 7, 8]),
    }
    ax = make_heatmap(Transfer("$model$", results)).axes[0]
    assert ax.images[0].get_array().tolist() == [[25, 30, 35, 40], [50, 60, 70, 80]]
    assert ax.get_yticklabels()[0].get_text() == "L2\nL1 English\n(2 of 5 folds)"
