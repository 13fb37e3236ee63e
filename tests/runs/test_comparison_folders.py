import pytest

import negprobe
from negprobe import NegprobeError
from negprobe.runs.comparison_folders import OF_CHECKS, OF_RUNS, save_comparison


def names(folder):
    return {file.name for file in folder.iterdir()}


def filling(layout):
    def write(folder):
        for name in [layout.table, *layout.others]:
            (folder / name).write_text(layout.header)

    return write


def test_a_reused_folder_holds_only_the_new_comparison_and_the_users_files(tmp_path):
    def chinese(sentences):
        return ["我不去" if "not" in text else "我去" for text in sentences]

    run = negprobe.run(["I did not go."], perturb="remove", pair="en-zh", model=chinese)
    check = negprobe.check(["I did not go."], pair="en-zh", model=chinese)
    (tmp_path / "notes.txt").write_text("mine")
    for result, layout in [(run, OF_RUNS), (check, OF_CHECKS)]:
        negprobe.compare([result, result]).save(tmp_path)
        assert names(tmp_path) == {"notes.txt", layout.table, *layout.others}
    save_comparison(tmp_path, OF_RUNS, filling(OF_RUNS))
    assert names(tmp_path) == {"notes.txt", OF_RUNS.table, *OF_RUNS.others}


@pytest.mark.parametrize("name", ["summary.md", "ranking.csv"])
def test_a_users_file_with_a_comparisons_name_is_neither_deleted_nor_replaced(tmp_path, name):
    (tmp_path / name).write_text("mine")
    save_comparison(tmp_path, OF_RUNS, filling(OF_RUNS))
    with pytest.raises(NegprobeError, match=f"{name} is no part of an earlier comparison"):
        save_comparison(tmp_path, OF_CHECKS, filling(OF_CHECKS))
    assert names(tmp_path) == {name, OF_RUNS.table, *OF_RUNS.others}
    assert (tmp_path / name).read_text() == "mine"


def test_a_failure_leaves_the_earlier_comparison(tmp_path):
    def fail(folder):
        filling(OF_CHECKS)(folder)
        raise OSError(28, "No space left on device")

    save_comparison(tmp_path, OF_RUNS, filling(OF_RUNS))
    with pytest.raises(NegprobeError, match="No space left"):
        save_comparison(tmp_path, OF_CHECKS, fail)
    assert names(tmp_path) == {OF_RUNS.table, *OF_RUNS.others}
