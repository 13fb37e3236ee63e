import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]
PACKAGES = ["negprobe", "perturbations/negprobe_perturbations", "detectors/negprobe_detectors"]
OFFLINE = """
import socket, sys
def refuse(*_, **__): raise OSError("no network")
socket.socket.connect = socket.getaddrinfo = refuse
import negprobe, negprobe_detectors, negprobe_perturbations
assert all("site" in m.__file__ for m in [negprobe, negprobe_detectors, negprobe_perturbations])
from negprobe.cli import main
main(sys.argv[1:])
"""


def test_the_wheel_holds_every_file_and_runs_from_an_empty_folder_with_no_network(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
        names = set(archive.namelist())
    for package in map(ROOT.joinpath, PACKAGES):
        files = (file for file in package.rglob("*.*") if file.suffix != ".pyc")
        assert {file.relative_to(package.parent).as_posix() for file in files} <= names
        assert f"{package.name}/py.typed" in names

    (empty := tmp_path / "empty").mkdir()
    flags = "run --perturb shuffle --pair en-ja --limit 5 --out run"
    variables = {"PYTHONPATH": str(tmp_path / "site"), "HF_HUB_CACHE": str(tmp_path / "hub")}
    command = [sys.executable, "-c", OFFLINE, *flags.split()]
    subprocess.run(command, cwd=empty, env=os.environ | variables, check=True)
    assert "builtin-en-ja" in (empty / "run" / "report.html").read_text(encoding="utf-8")

    (empty / "es.txt").write_text("Nadie dijo nada.", encoding="utf-8")
    command[3:] = ["detect", "--lang", "es", "--input", "es.txt"]
    assert b'"count": 1' in subprocess.check_output(command, cwd=empty, env=os.environ | variables)
