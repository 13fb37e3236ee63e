"""Users' escape codes reach neither a terminal nor a log."""

import json
import sys
from pathlib import Path

import pytest

from negprobe import scope
from negprobe.cli.terminal import console
from negprobe.errors import escape_controls

CODES = "\x1b]0;title\x07\x1b[2J\x9b31m\x08\x7f\u202e"
LINE = f"He is not {CODES} here."


def has_codes(text):
    return any(char in text for char in "\x1b\x07\x9b\x08\x7f\u202e\r")


def test_only_controls_are_spelt_out():
    assert escape_controls("a\x1b[0m\r\x9b") == r"a\x1b[0m\r\x9b"
    ordinary = "行か\u3000ない\tnon\u00a0! 👩\u200d🔬\n"
    assert escape_controls(ordinary) == ordinary


def test_exported_rows_show_the_codes_as_text_in_every_format(cli, real_run):
    real_run.with_rows(real_run.rows.assign(translation=f"{LINE}\rnot")).save("run")
    for kind in ["markdown", "latex", "csv"]:
        printed = cli(f"report run --table rows --format {kind}").out
        cli(f"report run --table rows --format {kind} --out table")
        assert printed == Path("table").read_bytes().decode()
        assert "x1b" in printed
        assert not has_codes(printed)


@pytest.mark.parametrize(
    ("command", "key"),
    [
        ("detect --lang en", "text"),
        ("perturb --perturb remove", "original"),
        ("scope predict --lang en --json", "text"),
    ],
)
def test_json_lines_escape_the_codes_and_lose_nothing(cli, command, key):
    Path("a.txt").write_text(f"{LINE}\n", "utf-8")
    outcome = cli(f"{command} --input a.txt")
    assert not has_codes(outcome.out + outcome.err)
    assert json.loads(outcome.out.splitlines()[0])[key] == LINE


@pytest.mark.parametrize(
    "command",
    [
        "translate --pair en-de --command cat --input a.txt",
        "scope predict --lang en --corpus corpus.txt",
    ],
)
def test_data_is_exact_in_a_pipe_and_escaped_on_a_terminal(cli, monkeypatch, command):
    Path("a.txt").write_text(f"{LINE}\n", "utf-8")
    scope.write_annotations("corpus.txt", [scope.Sentence(tuple(LINE.split()))])
    piped = cli(command).out
    assert CODES in piped
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert cli(command).out == escape_controls(piped)


@pytest.mark.parametrize(
    ("command", "status"),
    [
        (f"detect --lang en --input missing{CODES}", 2),
        (f"detect --lang ja --input text{CODES}", 0),
        (f"scope predict --lang en --input text{CODES}", 0),
        (f"scope agreement corpus{CODES}", 0),
        (f"evaluate --pair en-de --command cat --model {CODES} --input pairs.tsv", 0),
        ("contrast --pair en-de --input sets.tsv --scores scores --better lower", 0),
    ],
    ids=["error", "warning", "predict", "agreement", "evaluate", "contrast"],
)
def test_summaries_warnings_and_errors_hold_no_codes(cli, command, status):
    Path(f"text{CODES}").write_text(f"{LINE}\n", "utf-8")
    scope.write_annotations(f"corpus{CODES}", [scope.Sentence(("Yes",))])
    Path("pairs.tsv").write_text("It is not here.\tEs ist nicht hier.\n")
    sets = f"category\tsource\tcorrect\twrong\n{CODES}\tIt is not.\tEs ist nicht.\tEs ist.\n"
    Path("sets.tsv").write_text(sets, "utf-8")
    Path("scores").write_text("1\n2\n")
    outcome = cli(command)
    assert outcome.status == status, outcome.err
    assert "title" in outcome.out + outcome.err
    assert not has_codes(outcome.out + outcome.err)


def test_the_console_escapes_whatever_it_is_given(capsys):
    console().print(LINE)
    assert capsys.readouterr().out == escape_controls(LINE) + "\n"
