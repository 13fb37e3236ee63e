import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from negprobe import NegprobeError
from negprobe.errors import ChildError
from negprobe.translators.processes import Child, Program, output_of

# Starts a process of its own, records both, and then never answers.
STUCK = """
import os, signal, subprocess, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
print("loading the model", file=sys.stderr, flush=True)
open("pids.partial", "w").write(f"{os.getpid()} {helper.pid}"); os.rename("pids.partial", "pids")
time.sleep(600)
"""


def python(code, folder=None):
    return Program("the child", [sys.executable, "-c", code], folder=folder)


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def assert_all_end(folder):
    pids = list(map(int, (folder / "pids").read_text().split()))
    assert len(pids) == 2
    eventually(lambda: all(map(has_ended, pids)))


def test_full_pipes_block_nothing():
    echo = "import sys\nfor line in sys.stdin: sys.stderr.write(line); sys.stdout.write(line)"
    lines = [f"{number} {'x' * 200}" for number in range(5000)]
    with Child(python(echo), timeout=60) as child:
        child.send(lines)
        assert list(child.rest()) == lines


def test_a_crash_is_one_line_with_the_end_of_the_log():
    code = "import sys\nfor n in range(99): print('step', n, file=sys.stderr)\n1 / 0"
    with pytest.raises(NegprobeError) as error:
        output_of(python(code), timeout=60)
    assert str(error.value) == (
        "the child failed with exit status 1; "
        "its log ends: step 97 | step 98 | ZeroDivisionError: division by zero"
    )


def test_a_child_that_hangs_is_stopped_with_what_it_started(tmp_path):
    with Child(python(STUCK, tmp_path), timeout=0.2) as child:
        eventually((tmp_path / "pids").exists)
        with pytest.raises(ChildError, match=r"no answer for 0\.2 seconds.*loading the model"):
            child.receive()
    assert_all_end(tmp_path)


def test_a_child_whose_whole_group_is_suspended_is_stopped_too():
    with pytest.raises(ChildError, match="no answer"):
        output_of(python("import os, signal; os.killpg(0, signal.SIGSTOP)"), timeout=1)
    assert not psutil.Process().children(recursive=True)


def test_a_death_is_noticed_though_a_helper_keeps_the_pipe_open(tmp_path):
    with pytest.raises(ChildError, match="killed by signal 9"):
        output_of(
            python(STUCK.replace("\ntime.sleep(600)", "\nos.kill(os.getpid(), 9)"), tmp_path), 600
        )
    assert_all_end(tmp_path)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_negprobe(stop, tmp_path):
    command = shlex.join([sys.executable, "-c", STUCK])
    run = ["run", "--perturb", "remove", "--pair", "en-ja", "--limit", "1", "--command", command]
    with subprocess.Popen(
        [sys.executable, "-m", "negprobe", *run],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        # A test runner in the background passes on an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        eventually((tmp_path / "pids").exists)
        process.send_signal(stop)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode != 0
    assert_all_end(tmp_path)
    assert not Path(tmp_path, "runs").exists()


def test_the_last_lines_of_a_crashed_child_are_read_though_they_come_late(monkeypatch):
    def late(pipe):
        text = pipe.read()
        time.sleep(0.3)
        return text.splitlines(keepends=True)

    monkeypatch.setattr("negprobe.translators.processes._lines_of", late)
    with Child(python("print('paid for'); raise SystemExit(1)"), timeout=60) as child:
        assert child.receive() == "paid for"
        with pytest.raises(NegprobeError, match="exit status 1"):
            child.receive()
