import json
import shlex
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import negprobe
from negprobe import NegprobeError
from negprobe.translators.external import CommandTranslator

RUN = "run --perturb shuffle --perturb remove --pair en-zh --input in.txt"
SENTENCES = ["I do not know.", "She is not $(here) `now`; ok."]
SYSTEM = """
import sys

def translate(sentences):
    return [f"我{'不' * ('not' in text)}知道{len(text.split('not')[0])}" for text in sentences]

if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8", newline="\\r\\n")
    print(*translate(sys.stdin.read().splitlines()), sep="\\n")
"""


@pytest.fixture
def system(cli, tmp_path, monkeypatch):
    """One translator, as a program and as a function."""
    Path("in.txt").write_text("\n".join(SENTENCES))
    Path("my_system.py").write_text(SYSTEM, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    return __import__("my_system").translate


def python(code):
    return shlex.join([sys.executable, "-c", code])


def test_a_function_a_command_and_files_give_the_same_rows(cli, system):
    expected = negprobe.run(SENTENCES, perturb=["shuffle", "remove"], pair="en-zh", model=system)
    assert list(expected.rows[expected.rows.perturbation == "remove"].negation_lost) == [True] * 2

    assert cli(f"{RUN} --out function --model my_system:translate").status == 0
    command = shlex.join([sys.executable, "my_system.py", "--key", "SECRET"])
    assert cli(f"{RUN} --out command --command", command).status == 0
    assert cli(f"{RUN} --export out/sources.txt").status == 0
    translations = system(Path("out/sources.txt").read_text().splitlines())
    Path("back.txt").write_text("\r\n".join([*translations, "", ""]), encoding="utf-16")
    files = "--sources out/sources.txt --translations back.txt --model some-service"
    assert cli(f"{RUN} --out files {files}").status == 0

    for folder in ["function", "command", "files"]:
        assert negprobe.load(folder).rows.equals(expected.rows)
    record = Path("command/run.json").read_text(encoding="utf-8")
    assert json.loads(record)["settings"]["model"].endswith(" my_system.py")
    assert "SECRET" not in record
    assert "model:some-service|" in negprobe.load("files").signature


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (python("print('好')"), "gave 1 lines for 12"),
        (python("while True: print('好')"), "gave more than 12 lines for 12"),
        (python("import sys; sys.exit('no licence')"), "status 1; its log ends: no licence"),
        (python("import os; os.write(1, b'\\xff\\n')"), "not UTF-8"),
        ("no-such-program --flag", "can't start 'no-such-program'"),
        ("cat | rev", "without a shell"),
        ("cat 'open", "check its quotes"),
        ("", "is empty"),
    ],
)
def test_a_faulty_command_is_one_line_and_leaves_no_run(cli, system, command, cause):
    outcome = cli(f"{RUN} --command", command)
    assert outcome.status == 2
    assert cause in outcome.err.splitlines()[-1]
    assert not Path("runs").exists()


def test_a_command_may_leave_a_helper_running(cli, system):
    outcome = cli("translate --pair en-de --input in.txt --command", "sh -c 'sleep 600 & cat'")
    assert (outcome.status, outcome.out.splitlines()) == (0, SENTENCES)


def test_a_hang_is_no_mistake_of_the_users(cli, system):
    outcome = cli(f"{RUN} --timeout 0.2 --command", python("import time; time.sleep(600)"))
    assert outcome.status == 1
    assert "gave no answer" in outcome.err


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda texts: texts[1:], "gave 1 translations for 2"),
        (lambda texts: "ab", "return a list of strings"),
        (lambda texts: [None, None], "return a list of strings"),
    ],
)
def test_a_faulty_function_is_refused(function, cause):
    with pytest.raises(NegprobeError, match=cause):
        negprobe.translate(SENTENCES, pair="en-zh", model=function)


def test_files_that_do_not_match_the_run_are_refused(cli, system):
    cli(f"{RUN} --limit 1 --export sources.txt")
    lines = Path("sources.txt").read_text().splitlines()
    assert "--overwrite" in cli(f"{RUN} --export sources.txt").err
    files = "--sources sources.txt --translations back.txt"
    Path("back.txt").write_text("\n".join(system(lines[1:])) + "\n\n", encoding="utf-8")
    assert f"has {len(lines) - 1} lines but" in cli(f"{RUN} --limit 1 {files}").err
    Path("back.txt").write_text("\n".join(system(lines)), encoding="utf-8")
    assert "that the sources were exported with" in cli(f"{RUN} {files}").err
    assert "go together" in cli(f"{RUN} --translations back.txt").err
    assert "--beam has no effect" in cli(f"{RUN} --limit 1 {files} --beam 2").err
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (r"C:\Python311\python.exe .\mt\run.py", [r"C:\Python311\python.exe", r".\mt\run.py"]),
        (r'"C:\Program Files\mt.exe" \\host\m', [r"C:\Program Files\mt.exe", r"\\host\m"]),
        (r'mt --model="D:\my models\" -q', ["mt", "--model=D:\\my models\\", "-q"]),
        (r"mt 'D:\a b' --in='c d' " + '""', ["mt", r"D:\a b", "--in=c d", ""]),
        (r"C:\O'Brien\mt C:\O'Brien\m #1", [r"C:\O'Brien\mt", r"C:\O'Brien\m", "#1"]),
        ("python -c \"print(x= 'a' )\"", ["python", "-c", "print(x= 'a' )"]),
    ],
)
def test_on_windows_a_command_keeps_its_backslashes_and_quoted_paths(command, words, monkeypatch):
    monkeypatch.setattr("negprobe.translators.external.sys", SimpleNamespace(platform="win32"))
    assert CommandTranslator(command, None, None).words == words
    with pytest.raises(NegprobeError, match="check its quotes"):
        CommandTranslator(f'{command} "open', None, None)


def test_a_python_script_speaks_utf8_whatever_the_systems_code_page(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    command = python("print('不', len(input()))")
    assert negprobe.translate(["café"], pair="en-zh", command=command)[0].text == "不 4"
