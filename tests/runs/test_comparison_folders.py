import itertools
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Barrier

import pytest

import negprobe
from negprobe import NegprobeError
from negprobe.runs.comparison_folders import OF_CHECKS, OF_RUNS, save_comparison
from negprobe.runs.folders import kind_in


def names(folder):
    return {file.name for file in folder.iterdir()}


def filling(layout, mark=""):
    def write(folder):
        for name in [layout.table, *layout.others]:
            (folder / name).write_text(layout.header + mark)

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


def mark_of_whole(folder):
    """Give the mark of the folder's comparison, which must have all its files and no others."""
    [layout] = [layout for layout in [OF_RUNS, OF_CHECKS] if layout.is_in(folder)]
    assert names(folder) == {layout.table, *layout.others}
    [text] = {file.read_text() for file in folder.iterdir()}
    return text.removeprefix(layout.header)


def test_comparisons_that_are_saved_at_once_leave_one_whole(tmp_path):
    layouts, ready = [OF_RUNS, OF_CHECKS] * 2, Barrier(4)

    def save(number):
        def write(folder):
            filling(layouts[number], str(number))(folder)
            ready.wait(60)

        save_comparison(tmp_path, layouts[number], write)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(save, range(4)))
    assert mark_of_whole(tmp_path) in {"0", "1", "2", "3"}


@pytest.mark.parametrize("new", [OF_RUNS, OF_CHECKS])
def test_an_interruption_at_any_step_leaves_one_whole_comparison(tmp_path, monkeypatch, new):
    def stopping(call, steps, last):
        def step(path, *arguments, **keywords):
            is_of_result = path.suffix or path.name == "files"
            if is_of_result and next(steps) == last:
                raise KeyboardInterrupt
            return call(path, *arguments, **keywords)

        return step

    found = []
    for last in range(24):
        out, steps = tmp_path / str(last), itertools.count()
        save_comparison(out, OF_RUNS, filling(OF_RUNS, "old"))
        with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
            for name in ["rename", "replace", "unlink"]:
                patch.setattr(Path, name, stopping(getattr(Path, name), steps, last))
            save_comparison(out, new, filling(new, "new"))
        assert kind_in(out) is None
        found.append(mark_of_whole(out))
    assert found == ["old", *["new"] * 23]


def test_a_check_that_arrives_during_a_comparison_stays(tmp_path):
    def write(folder):
        filling(OF_RUNS)(folder)
        (tmp_path / "check.json").write_text("{}")

    with pytest.raises(NegprobeError, match="holds a check"):
        save_comparison(tmp_path, OF_RUNS, write)
    assert names(tmp_path) == {"check.json"}
