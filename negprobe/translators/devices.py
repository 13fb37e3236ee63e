"""Finding the GPU and the cores. torch is slow to import, so that is done only to ask it.

A GPU that is present but can't be used is always a warning or an error, never passed over.
"""

import ctypes
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from typing import TYPE_CHECKING

from negprobe.errors import NegprobeError, first_line, warn

if TYPE_CHECKING:
    import torch

_DRIVER = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"
# The second library needs the first, and could otherwise find another version of it.
_CUBLAS = (
    ("cublasLt64_12.dll", "cublas64_12.dll")
    if sys.platform == "win32"
    else ("libcublasLt.so.12", "libcublas.so.12")
)
_CUBLAS_WHEEL = "nvidia-cublas-cu12"
# What cuInit answers when the driver is only the toolkit's stub, and when no GPU is visible.
_NO_GPU = (34, 100)
# CTranslate2, cuBLAS and cuDNN have no exception of their own for a full GPU, and torch has two.
_FULL = ("out of memory", "ALLOC_FAILED", "DEVICE_ALLOCATION_FAILED")


def choose_device(name: str) -> "torch.device":
    """Turn `auto`, `cpu` or `cuda` into a device on which torch has been seen to compute."""
    import torch

    if name == "cpu" or not (obstacle := _torch_obstacle()):
        return torch.device("cuda" if name == "auto" else name)
    if name != "auto":
        raise NegprobeError(f"--device cuda was asked for, but {obstacle}, or use --device cpu")
    if has_gpu() or torch.cuda.is_available():
        warn(f"torch can run only on the CPU, since {obstacle}")
    return torch.device("cpu")


def has_gpu() -> bool:
    """Whether NVIDIA's driver shows this process a GPU, or fails in a way that may hide one."""
    try:
        driver = ctypes.CDLL(_DRIVER)
    except OSError:
        return False
    return driver.cuInit(0) not in _NO_GPU


def torch_has_gpu() -> bool:
    return has_gpu() and choose_device("auto").type == "cuda"


def _torch_obstacle() -> str | None:
    """Say why torch can't compute on a GPU, and the remedy.

    Only a trial tells, since `is_available` also holds for a GPU that is full or has no kernels.
    """
    import torch

    if not torch.backends.cuda.is_built():  # type: ignore[no-untyped-call]
        if has_gpu():
            return f"torch {torch.__version__} is not built for CUDA; install a build that is"
        return "torch sees no GPU; check nvidia-smi"
    try:
        # torch's own warnings fill a screen, and the error says the same.
        with warnings.catch_warnings(action="ignore"):
            square = torch.ones(8, 8, device="cuda")
            (square @ square).sum().item()
    except Exception as error:  # Starting CUDA raises several kinds.
        if is_out_of_memory(error):
            return "the GPU's memory is full; free some"
        if not (has_gpu() or torch.cuda.is_available()):
            return "torch sees no GPU; check nvidia-smi"
        return (
            f"torch {torch.__version__} fails on the GPU ({first_line(error)}); "
            "install a build that suits the GPU and its driver"
        )
    return None


def gpu_obstacle() -> str | None:
    """Say why CTranslate2 can't use a GPU here. It would itself fail only when it translates.

    Call this before CTranslate2 is given the GPU, since it also loads cuBLAS.
    """
    import ctranslate2

    if not ctranslate2.get_cuda_device_count():
        if has_gpu():
            warn(
                "CTranslate2 can run only on the CPU, since it doesn't see this machine's GPU; "
                "it needs an x86-64 machine and a working driver for CUDA 12 or later"
            )
        return "CTranslate2 sees no GPU"
    if load_cublas():
        return None
    warn(
        "CTranslate2 can run only on the CPU, since it lacks CUDA 12's cuBLAS; install negprobe "
        "with its extra, as in pip install '.[gpu]'"
    )
    return f"CTranslate2 needs {_CUBLAS[-1]} to use the GPU"


def load_cublas() -> bool:
    """Load CUDA 12's cuBLAS, from the `gpu` extra or else the system, and say if that worked.

    CTranslate2 asks for it by name, which finds the extra's copy only once that has been loaded.
    """
    with suppress(metadata.PackageNotFoundError, OSError):
        paths = {file.name: file.locate() for file in metadata.files(_CUBLAS_WHEEL) or []}
        for name in filter(paths.__contains__, _CUBLAS):
            ctypes.CDLL(str(paths[name]))
    return is_loadable(_CUBLAS[-1])


def is_loadable(library: str) -> bool:
    try:
        # On Windows, only mode 0 searches PATH as CTranslate2 does.
        ctypes.CDLL(library, winmode=0)
    except OSError:
        return False
    return True


def is_out_of_memory(error: BaseException) -> bool:
    """Whether torch or CTranslate2 raised `error` because the GPU is full."""
    return isinstance(error, RuntimeError) and any(sign in str(error) for sign in _FULL)


@contextmanager
def explaining_full_gpu(task: str, remedy: str) -> Iterator[None]:
    """Turn a full GPU into one line. `task` is what the block does, such as "training"."""
    try:
        yield
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        raise NegprobeError(f"the GPU's memory ran out while {task}; {remedy}") from error


def cores() -> int:
    """Count the cores that this process may use. Ray and schedulers say so in OMP_NUM_THREADS."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdecimal() and int(asked):
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
