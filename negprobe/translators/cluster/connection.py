"""Reaching a Ray cluster, or starting one that only this machine can reach."""

import logging
import os
import shutil
import site
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from negprobe.errors import NegprobeError, first_line
from negprobe.translators.devices import cores

_TOKEN = Path(".ray", "auth_token")
_QUIET = {"logging_level": logging.ERROR, "log_to_driver": False}


@contextmanager
def connected(address: str | None, workers: int) -> Iterator[tuple[Any, dict[str, str]]]:
    """Yield the ray module, and the environment variables that each worker must set.

    A connection that the caller has made is used, and left open.
    """
    loopback = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"} if address is None else {}
    with ExitStack() as stack:
        # Ray reads these when it is imported, and its processes when they start.
        stack.enter_context(_environment(RAY_USAGE_STATS_ENABLED="0", **loopback))
        try:
            import ray
        except ImportError as error:
            raise NegprobeError(
                "--workers and --ray-address need Ray; install negprobe with its extra, as in "
                "pip install '.[ray]'"
            ) from error
        variables = {}
        if not ray.is_initialized():
            home = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            stack.callback(ray.shutdown)
            if address is None:
                _start(ray, workers, Path(home))
                real = _home_variables(Path.home())
                variables = {name: os.environ.get(name, value) for name, value in real.items()}
            else:
                _join(ray, address)
        yield ray, variables


def _start(ray: Any, workers: int, home: Path) -> None:
    # Even with usage reporting off, Ray asks the cloud providers' metadata addresses where it is,
    # unless it finds this file in its home folder. So it is given a home of its own.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    real_home = Path.home()
    _copy_token(real_home, home)
    with _environment(**_home_variables(home), PYTHONUSERBASE=site.getuserbase()):
        ray.init(
            "local",
            num_cpus=max(workers, cores()),
            include_dashboard=False,
            object_store_memory=200_000_000,
            **_QUIET,
        )
    _copy_token(home, real_home)


def _home_variables(home: Path) -> dict[str, str]:
    """Windows ignores HOME. It reads USERPROFILE or, without that, HOMEDRIVE and HOMEPATH."""
    drive, path = os.path.splitdrive(home)
    return {"HOME": str(home), "USERPROFILE": str(home), "HOMEDRIVE": drive, "HOMEPATH": path}


def _copy_token(source: Path, target: Path) -> None:
    """Ray makes its token once for a user, and this process remembers it."""
    with suppress(OSError):
        if (source / _TOKEN).exists() and not (target / _TOKEN).exists():
            (target / _TOKEN).parent.mkdir(mode=0o700, exist_ok=True)
            shutil.copy(source / _TOKEN, target / _TOKEN)


def _join(ray: Any, address: str) -> None:
    try:
        ray.init(address, **_QUIET)
    except (OSError, ValueError, RuntimeError) as error:
        raise NegprobeError(
            f"can't reach Ray at {address!r} ({first_line(error)}); check --ray-address"
        ) from error


@contextmanager
def _environment(**variables: str) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)
