"""Choosing a device, with stand-ins for the driver. tests/gpu has what needs a real GPU."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import ctranslate2
import pytest
import torch

import negprobe
from negprobe import NegprobeError, NegprobeWarning
from negprobe.translators import devices
from negprobe.translators.sockeye.environment import Environment

ROOT = Path(__file__).parents[2]
NO_KERNEL = torch.AcceleratorError(
    "CUDA error: no kernel image is available for execution on the device\nCompile with ..."
)
FULL = torch.AcceleratorError("CUDA error: out of memory\nCUDA kernel errors might be ...")
OLD_DRIVER = RuntimeError("The NVIDIA driver on your system is too old (found version 12040).")


@pytest.fixture
def machine(monkeypatch):
    """Set what cuInit answers (None for no driver), what torch does, and what can be loaded."""
    loaded = []

    def set_up(status=0, fault=None, built=True):
        def load(name, **_):
            if name == devices._DRIVER and status is not None:
                return SimpleNamespace(cuInit=lambda flags: status)
            if "cublas" not in name and name != devices._DRIVER:
                return real_load(name, **_)
            if not (Path(name).is_absolute() or name in loaded):
                raise OSError(f"{name}: cannot open shared object file")
            return loaded.append(Path(name).name)

        def ones(*sizes, device=None, **more):
            if device == "cuda" and fault:
                raise fault
            return real_ones(*sizes, **more)

        monkeypatch.setattr(ctypes, "CDLL", load)
        monkeypatch.setattr(torch, "ones", ones)
        monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: built)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: built and status == 0)
        monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: int(status == 0))
        monkeypatch.setattr(devices, "_CUBLAS_WHEEL", "stand-in-cublas")
        return loaded

    real_load, real_ones = ctypes.CDLL, torch.ones
    return set_up


@pytest.mark.filterwarnings("error")
def test_a_gpu_that_computes_is_taken(machine):
    machine()
    chosen = [devices.choose_device(name).type for name in ["auto", "cuda", "cpu"]]
    assert chosen == ["cuda", "cuda", "cpu"]
    assert devices.torch_has_gpu()


@pytest.mark.parametrize(
    ("state", "cause"),
    [
        ({"fault": NO_KERNEL}, r"no kernel image is available for execution on the device\)"),
        ({"fault": FULL}, "memory is full"),
        ({"fault": RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED")}, "memory is full"),
        ({"fault": OLD_DRIVER, "status": 803}, "driver on your system is too old"),
        ({"built": False}, "not built for CUDA"),
    ],
)
def test_a_gpu_that_torch_cannot_use_is_never_passed_over_in_silence(machine, state, cause):
    machine(**state)
    with pytest.warns(NegprobeWarning, match=f"only on the CPU.*{cause}"):
        assert devices.choose_device("auto").type == "cpu"
    with pytest.warns(NegprobeWarning, match=cause):
        assert not devices.torch_has_gpu()
    with pytest.raises(NegprobeError, match=f"{cause}.*--device cpu$"):
        devices.choose_device("cuda")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("built", [True, False])
@pytest.mark.parametrize("status", [None, 100, 34], ids=["no driver", "hidden", "stub"])
def test_without_a_gpu_nothing_is_said(machine, status, built):
    machine(status, RuntimeError("Found no NVIDIA driver on your system"), built)
    assert devices.choose_device("auto").type == "cpu"
    assert devices.gpu_obstacle() == "CTranslate2 sees no GPU"
    with pytest.raises(NegprobeError, match="sees no GPU"):
        devices.choose_device("cuda")


def test_cublas_is_loaded_by_its_path_from_the_extra(machine, tmp_path, monkeypatch):
    loaded = machine()
    with pytest.warns(NegprobeWarning, match=r"only on the CPU.*\[gpu\]"):
        assert "cublas" in devices.gpu_obstacle()
    files = [tmp_path / "nvidia" / name for name in ["libnvblas.so.12", *devices._CUBLAS[::-1]]]
    for folder in ["nvidia", "stand_in_cublas-12.dist-info"]:
        (tmp_path / folder).mkdir()
    for file in files:
        file.touch()
    record = "".join(f"nvidia/{file.name},,\n" for file in files)
    (tmp_path / "stand_in_cublas-12.dist-info" / "RECORD").write_text(record)
    monkeypatch.syspath_prepend(tmp_path)
    assert devices.gpu_obstacle() is None
    assert loaded[:2] == list(devices._CUBLAS)


def test_a_run_on_a_gpu_that_nothing_can_use_records_why_it_took_the_cpu(machine):
    machine(fault=NO_KERNEL)
    with pytest.warns(NegprobeWarning):
        run = negprobe.run(["I do not know."], perturb="remove", pair="en-ja", model="builtin")
    assert run.settings["engine"].endswith("cpu")
    assert any("[gpu]" in warning for warning in run.warnings)
    assert any("no kernel image" in warning for warning in run.warnings)


def test_sockeye_takes_the_cpu_with_a_warning_if_it_cannot_compute_on_the_gpu(machine, tmp_path):
    machine()
    (tmp_path / "torch.py").write_text("def ones(*_, device): raise RuntimeError('no kernel')")
    environment = Environment(3, sys.executable, tmp_path)
    with pytest.warns(NegprobeWarning, match="the CPU is used"):
        assert environment.device_flags("auto") == ["--use-cpu"]
    with pytest.raises(NegprobeError, match="sees no GPU"):
        environment.device_flags("cuda")
    (tmp_path / "torch.py").write_text("import numpy\nones = lambda n, device: numpy.ones(n)")
    assert environment.device_flags("auto") == []


def test_only_a_full_gpu_is_explained():
    for error in [FULL, torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB")]:
        with (
            pytest.raises(NegprobeError, match=r"ran out while training; free some$"),
            devices.explaining_full_gpu("training", "free some"),
        ):
            raise error
    with pytest.raises(torch.AcceleratorError), devices.explaining_full_gpu("training", ""):
        raise NO_KERNEL


BLOCKED = """
import re, runpy, sys
from importlib import metadata

def needed(name):
    yield re.sub("[-_.]+", "-", name.lower())
    for line in metadata.requires(name) or []:
        if "extra ==" not in line and any(metadata.distributions(name=(other := re.match(r"[\\w.-]+", line)[0]))):
            yield from needed(other)

names = "torch transformers ctranslate2 sentencepiece platformdirs psutil pytest"
allowed = {"negprobe", *(found for name in names.split() for found in needed(name))}
for module, owners in metadata.packages_distributions().items():
    if allowed.isdisjoint(re.sub("[-_.]+", "-", owner.lower()) for owner in owners):
        sys.modules.setdefault(module, None)
assert all(sys.modules[name] is None for name in ["ray", "unidic_lite", "pandas", "bs4"])

import pytest
assert pytest.main(["tests/gpu", "-q", "-p", "no:cacheprovider"]) == 0
sys.argv[1:] = "--device cpu --sentences 8 --beam 1".split()
runpy.run_module("benchmarks.gpu", run_name="__main__")
"""  # noqa: E501


def test_the_gpu_tests_and_benchmark_need_only_the_translators_libraries():
    variables = {"NEGPROBE_TEST_DEVICE": "cpu", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(
        [sys.executable, "-c", BLOCKED],
        cwd=ROOT,
        env=os.environ | variables,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("| 100.00% |") == 2
