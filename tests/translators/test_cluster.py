"""A real Ray on loopback."""

import ipaddress
import os
import socket
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

import negprobe
from negprobe import NegprobeError
from negprobe.translators.cluster.connection import connected
from negprobe.translators.cluster.pool import share_out

pytestmark = pytest.mark.xdist_group("ray")

SENTENCES = [f"We did not buy {n} eggs." for n in range(60)]
RUN = {"perturb": ["shuffle", "remove"], "pair": "en-ja", "model": "builtin", "device": "cpu"}


@pytest.fixture(scope="module")
def proxy():
    """Where Ray's HTTP requests would go, if it made any."""
    with socket.create_server(("127.0.0.1", 0)) as server, pytest.MonkeyPatch.context() as patch:
        server.setblocking(False)
        for name in ["http_proxy", "https_proxy"]:
            patch.setenv(name, f"http://127.0.0.1:{server.getsockname()[1]}")
        patch.setenv("no_proxy", "localhost,127.0.0.1")
        yield server


@pytest.fixture(scope="module")
def ray(proxy):
    with connected(None, workers=2) as (ray, _):
        yield ray


def ask_children(question):
    """Yield each child process with its answer. One that ends meanwhile is left out."""
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if process.status() != psutil.STATUS_ZOMBIE:
                yield process, question(process)


def workers():
    commands = ask_children(psutil.Process.cmdline)
    return [process for process, command in commands if command[:1] == ["ray::Worker.do"]]


def test_the_rows_are_those_of_one_process_though_a_worker_is_killed(ray):
    expected = negprobe.run(SENTENCES, no_cache=True, **RUN)
    killed = []

    def kill_a_worker(task, done, total):
        if 0 < done < total / 2 and not killed and (busy := workers()):
            killed.append(busy[0])
            busy[0].kill()

    result = negprobe.run(SENTENCES, workers=2, progress=kill_a_worker, **RUN)
    assert killed
    assert result.rows.equals(expected.rows)
    assert result.signature == expected.signature


def test_what_workers_translated_serves_one_process(ray, monkeypatch):
    options = {"pair": "en-ja", "model": "builtin", "device": "cpu", "beam": 3}
    expected = negprobe.evaluate(SENTENCES, ["卵を買わない。"] * 60, workers=2, **options)
    monkeypatch.setattr("negprobe.translators.huggingface.decoding.BatchedTranslator.stream", None)
    result = negprobe.evaluate(SENTENCES, ["卵を買わない。"] * 60, **options)
    assert (result.chrf, result.perplexity) == pytest.approx((expected.chrf, expected.perplexity))


def test_workers_explain_a_check_as_one_process_does(ray):
    options = {"pair": "en-ja", "model": "builtin", "device": "cpu", "judge": "rules", "limit": 16}
    rows, expected = (
        negprobe.check(explain=True, workers=workers, **options).rows for workers in [2, None]
    )
    assert expected["rank"].count()
    assert rows.drop(columns="margin").equals(expected.drop(columns="margin"))
    assert list(rows.margin) == pytest.approx(list(expected.margin), abs=1e-4, nan_ok=True)


def test_a_workers_mistake_and_a_sentence_that_kills_every_worker_are_one_line(ray):
    with pytest.raises(NegprobeError, match=r"^the translator gave 0 translations"):
        negprobe.translate(SENTENCES, pair="en-zh", model=lambda texts: [], workers=2)
    with pytest.raises(NegprobeError, match="workers keep dying"):
        negprobe.translate(["Hello."], pair="en-zh", model=lambda _: os._exit(1), workers=2)


def test_a_local_ray_listens_on_loopback_and_calls_nobody(ray, proxy):
    listening = [
        ipaddress.ip_address(connection.laddr.ip)
        for _, connections in ask_children(psutil.Process.net_connections)
        for connection in connections
        if connection.status == psutil.CONN_LISTEN
    ]
    assert listening
    assert all((getattr(one, "ipv4_mapped", None) or one).is_loopback for one in listening)
    with pytest.raises(BlockingIOError):
        proxy.accept()


def test_a_running_cluster_is_joined_by_its_address(ray, tmp_path):
    address = ray.get_runtime_context().gcs_address
    command = f"translate --pair en-ja --model builtin --input - --no-cache --ray-address {address}"
    joined = subprocess.run(
        [sys.executable, "-m", "negprobe", *command.split()],
        input=SENTENCES[0],
        capture_output=True,
        encoding="utf-8",
    )
    (expected,) = negprobe.translate(SENTENCES[:1], pair="en-ja", model="builtin")
    assert joined.stdout == expected.text + "\n", joined.stderr


@pytest.mark.parametrize(
    ("nodes", "asked", "device", "expected"),
    [
        ([{"CPU": 8}], 2, "auto", (2, 4, 0)),
        ([{"CPU": 8}, {"CPU": 4}, {}], None, "auto", (2, 4, 0)),
        ([{"CPU": 2}], 5, "auto", (5, 1, 0)),
        ([{"CPU": 8, "GPU": 2}, {"CPU": 8, "GPU": 1}], None, "auto", (3, 1, 1)),
        ([{"CPU": 8, "GPU": 1}], 3, "cuda", (3, 1, 0.333)),
        ([{"CPU": 8, "GPU": 1}], 2, "cpu", (2, 4, 0)),
    ],
)
def test_cores_and_gpus_are_shared_out(nodes, asked, device, expected):
    assert share_out(nodes, asked, device) == expected


def test_without_ray_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(NegprobeError, match=r"\[ray\]"):
        negprobe.translate(["Hello."], pair="en-ja", model="builtin", workers=2)
