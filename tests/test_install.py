"""What `make` installs. Stand-ins for pip, uv and nvidia-smi note their arguments."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# pip fails to find the CPU build unless its arguments match the pattern in HAS_CPU_BUILD.
INSTALLER = """
echo "$*" >> log
case "$*" in $HAS_CPU_BUILD) ;; *+cpu*) exit 1 ;; esac
"""


@pytest.mark.parametrize(
    ("system", "gpus", "has_cpu_build", "tries", "extras"),
    [
        ("Linux", "", "*+cpu", 1, "dev"),
        ("Linux", "No devices were found", "*--index-url*", 2, "dev"),
        ("Linux", "", "nowhere", 2, "dev"),
        ("Linux", "GPU 0: Tesla V100", "*", 0, "dev,gpu"),
        ("Darwin", "", "*", 0, "dev"),
    ],
)
def test_torchs_build_and_the_extras_suit_the_machine(
    system, gpus, has_cpu_build, tries, extras, tmp_path
):
    for name in ["Makefile", "pyproject.toml", "constraints.txt"]:
        shutil.copy(ROOT / name, tmp_path)
    (tools := tmp_path / ".venv" / "bin").mkdir(parents=True)
    scripts = {"pip": INSTALLER, "uv": INSTALLER}
    scripts |= {"uname": f"echo {system}", "nvidia-smi": f"echo {gpus}"}
    for name, script in scripts.items():
        (tools / name).write_text(f"#!/bin/sh\n{script}\n")
        (tools / name).chmod(0o755)
    variables = {"PATH": f"{tools}:{os.environ['PATH']}", "HAS_CPU_BUILD": has_cpu_build}
    command = ["make", "--silent", ".venv/installed", "PYTHON=true"]
    said = subprocess.check_output(command, cwd=tmp_path, env=variables, text=True)
    *cpu_builds, torch, negprobe = (tmp_path / "log").read_text().splitlines()
    assert ["+cpu" in call for call in cpu_builds] == [True] * tries
    assert torch.endswith(" torch")
    assert negprobe.endswith(f".[{extras}]")
    assert ("CUDA build is installed instead" in said) == (has_cpu_build == "nowhere")
