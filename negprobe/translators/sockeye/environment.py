"""Where Sockeye runs: the user's own Python, or a side environment in negprobe's cache."""

import logging
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from uv import find_uv_bin

from negprobe.errors import NegprobeError, warn
from negprobe.files import cache_folder, user_path
from negprobe.translators.devices import has_gpu
from negprobe.translators.processes import Program, output_of

VERSIONS = {2: "2.3.24", 3: "3.1.34"}

# Sockeye 2's own pins name an MXNet that has no wheel for Python 3.11.
_MXNET = ["mxnet==1.9.1", "numpy==1.23.5", "pyyaml", "portalocker", "sacrebleu==1.4.14"]
_COUNT_GPUS = {
    2: "import mxnet; print(mxnet.context.num_gpus())",
    # torch also counts a GPU that is full or that it has no kernels for, so it must compute there.
    3: """
import torch
try:
    print(int(torch.ones(1, device="cuda").sum()))
except Exception:
    print(0)
""",
}
_VARIABLES = {
    "PYTHONIOENCODING": "utf-8",
    "PYTHONUTF8": "1",
    "PYTHONUNBUFFERED": "1",
    # Files in the working folder must not be imported in place of Sockeye's own.
    "PYTHONSAFEPATH": "1",
    # Sockeye 3 would multiply in TensorFloat-32 on a GPU.
    "NVIDIA_TF32_OVERRIDE": "0",
}
_SETUP_SECONDS = 900


@dataclass(frozen=True)
class Environment:
    generation: int
    python: str
    home: Path | None = None
    """The side environment's folder. None for the user's own environment."""

    @property
    def variables(self) -> dict[str, str]:
        if self.home is None:
            return {}
        return {"PYTHONPATH": str(self.home) if self.generation == 3 else ""}

    def program(self, arguments: list[str], folder: Path | None = None) -> Program:
        variables = _VARIABLES | self.variables
        return Program(f"Sockeye {self.generation}", [self.python, *arguments], variables, folder)

    def prepare(self) -> None:
        """Build the side environment if it is missing, or check the user's."""
        if self.home is None:
            self._check()
        elif not self._is_built():
            try:
                self.home.parent.mkdir(parents=True, exist_ok=True)
                with FileLock(f"{self.home}.lock"):
                    if not self._is_built():
                        _build(self.generation, self.home)
            except OSError as error:
                raise NegprobeError(
                    f"can't write to {self.home.parent}: {error.strerror}; "
                    "set NEGPROBE_CACHE to another folder"
                ) from error

    def device_flags(self, device: str) -> list[str]:
        """Without a GPU, Sockeye 2 stops unless told so, and Sockeye 3 silently takes the CPU."""
        if device == "auto" and self.generation == 3 and not has_gpu():
            return []
        has_cpu_mxnet = self.generation == 2 and self.home is not None
        if device != "cpu" and not has_cpu_mxnet and self._ask(_COUNT_GPUS[self.generation]) != "0":
            return []
        obstacle = (
            f"Sockeye {self.generation} sees no GPU that it can use; free the GPU's memory if it "
            "is full, or give --sockeye-python an environment that is built for that GPU"
        )
        if device == "cuda":
            raise NegprobeError(f"--device cuda was asked for, but {obstacle}, or use --device cpu")
        if device == "auto" and has_gpu():
            warn(f"the CPU is used, since {obstacle}")
        return ["--use-cpu"]

    def _is_built(self) -> bool:
        return self.home is not None and self.home.is_dir() and Path(self.python).exists()

    def _check(self) -> None:
        try:
            version = self._ask("import sockeye; print(sockeye.__version__)")
        except NegprobeError as error:
            raise NegprobeError(
                f"--sockeye-python {self.python} is not a Python that has Sockeye ({error})"
            ) from error
        if not version.startswith(f"{self.generation}."):
            raise NegprobeError(
                f"--sockeye-python {self.python} has Sockeye {version}, but Sockeye "
                f"{self.generation} is needed; give another environment, or drop the flag"
            )

    def _ask(self, code: str) -> str:
        lines = output_of(self.program(["-c", code]), _SETUP_SECONDS)
        return lines[-1] if lines else ""


def choose_environment(generation: int, python: str | os.PathLike[str] | None) -> Environment:
    """`python` is an interpreter, or the folder of an environment."""
    if python is None:
        return _side(generation, cache_folder() / f"sockeye-{VERSIONS[generation]}")
    path = user_path(python)
    if path.is_dir():
        path = _python_in(path)
    # Not resolved, since the link in a virtual environment leads out of it.
    return Environment(generation, str(Path(shutil.which(path) or path).absolute()))


def _side(generation: int, home: Path) -> Environment:
    """Sockeye 3 is a folder of modules that runs on negprobe's own Python and torch."""
    python = sys.executable if generation == 3 else str(_python_in(home))
    return Environment(generation, python, home)


def _python_in(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def _build(generation: int, home: Path) -> None:
    """Install Sockeye in a folder that is named `home` only once it has been shown to work."""
    version = VERSIONS[generation]
    logging.getLogger("negprobe").warning(
        "negprobe: installing Sockeye %s in %s, for this and later runs", version, home
    )
    scratch = home.with_name(f"{home.name}.partial")
    trial = _side(generation, scratch)
    install = ["pip", "install", "--python", trial.python]
    if generation == 3:
        steps = [[*install, "--target", str(scratch), "--no-deps", f"sockeye=={version}"]]
    else:
        python = sys.executable if sys.version_info[:2] == (3, 11) else "3.11"
        steps = [
            ["venv", "--no-project", "--python", python, str(scratch)],
            [*install, *_MXNET],
            [*install, "--no-deps", f"sockeye=={version}"],
        ]
    shutil.rmtree(scratch, ignore_errors=True)
    try:
        for step in steps:
            uv = Program("uv", [find_uv_bin(), *step], folder=home.parent)
            output_of(uv, _SETUP_SECONDS, logs=True)
        output_of(trial.program(["-c", "import sockeye.translate"]), _SETUP_SECONDS)
        shutil.rmtree(home, ignore_errors=True)
        scratch.rename(home)
    except NegprobeError as error:
        needs = "the network" + (", libgomp1 and libquadmath0" if generation == 2 else "")
        raise NegprobeError(
            f"Sockeye {version} could not be installed ({error}); it needs {needs}, "
            "or give --sockeye-python an environment of your own"
        ) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
