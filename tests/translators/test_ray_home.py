"""The home folder of a local Ray. A stand-in notes what Ray would find, and no Ray is started."""

import ntpath
import os
import posixpath
import sys
from pathlib import Path
from types import SimpleNamespace

from negprobe.translators.cluster.connection import connected


def test_ray_finds_its_bootstrap_file_by_the_rules_of_windows_too(monkeypatch, tmp_path):
    def init(*_, **__):
        homes = [posixpath.expanduser("~"), ntpath.expanduser("~")]
        homes.append(os.environ["HOMEDRIVE"] + os.environ["HOMEPATH"])
        found.extend(Path(home, "ray_bootstrap_config.yaml").is_file() for home in homes)

    found = []
    ray = SimpleNamespace(is_initialized=lambda: False, init=init, shutdown=lambda: None)
    monkeypatch.setitem(sys.modules, "ray", ray)
    real = {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}
    real |= {"HOMEDRIVE": "H:", "HOMEPATH": r"\me"}
    for name, value in real.items():
        monkeypatch.setenv(name, value)
    before = dict(os.environ)
    with connected(None, workers=1) as (_, for_workers):
        assert for_workers == real
    assert found == [True] * 3
    assert os.environ == before
    assert not any(tmp_path.iterdir())
