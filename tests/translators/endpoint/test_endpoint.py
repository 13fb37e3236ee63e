"""Every server here is on this machine: a mock for the faults, and a real `transformers serve`."""

import email.utils
import json
import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import negprobe
from negprobe import NegprobeError
from negprobe.errors import ChildError
from negprobe.protocols import Translation
from negprobe.translators.endpoint import pacing

KEY = "sk-test/4f9a1c77e2b04d5f8a63"
SENTENCES = [f"He has not seen {count} birds." for count in range(10, 22)]


def german(sentence):
    return sentence.replace("He has not seen", "Er sah nicht").replace("birds", "Vögel")


def completion(text, reason="stop", **message):
    choice = {"message": {"content": text, **message}, "finish_reason": reason}
    usage = {"prompt_tokens": 7, "completion_tokens": 3}
    return 200, {"choices": [choice], "usage": usage, "model": "tiny@main"}, {}


def failure(status, message="It failed", **headers):
    return status, {"error": {"message": message}}, headers


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        sentence = body["messages"][0]["content"]
        with self.server.lock:
            self.server.requests.append((sentence, body, self.headers, self.path, time.monotonic()))
            number = len(self.server.requests)
        outcome = self.server.answer(sentence, number) or completion(german(sentence))
        if outcome == "hang up":
            return
        status, data, headers = outcome
        payload = (data if isinstance(data, str) else json.dumps(data)).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(payload), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_):
        pass


class Mock(ThreadingHTTPServer):
    """`answer(sentence, number)` gives a status, a body and headers, or None to translate."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.lock, self.answer = [], threading.Lock(), lambda *_: None
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.options = {"endpoint": self.url, "model": "tiny:1b", "prompt": "{source}"}
        self.flags = ["--endpoint", self.url, "--model", "tiny:1b", "--prompt", "{source}"]

    def translate(self, sentences=SENTENCES, **options):
        return negprobe.translate(sentences, pair="en-de", **self.options | options)

    def asked(self):
        return [request[0] for request in self.requests]

    def handle_error(self, *_):
        pass


@pytest.fixture
def server(empty_cache, monkeypatch):
    monkeypatch.setattr(pacing, "FIRST_DELAY", 0.001)
    monkeypatch.setenv("MY_KEY", KEY)
    with Mock() as mock:
        threading.Thread(target=mock.serve_forever, args=[0.01], daemon=True).start()
        yield mock
        mock.shutdown()


EXPECTED = [Translation(german(sentence)) for sentence in SENTENCES]


def test_each_distinct_sentence_is_one_request_and_tokens_are_reported(server, capsys):
    assert server.translate(SENTENCES * 2) == EXPECTED * 2
    assert sorted(server.asked()) == SENTENCES
    _, body, headers, path, _ = server.requests[0]
    assert (body["model"], body["temperature"], path) == ("tiny:1b", 0, "/v1/chat/completions")
    assert "Authorization" not in headers
    said = capsys.readouterr().err
    assert "making 12 requests" in said
    assert "as tiny@main, and counted 84 prompt tokens and 36 completion tokens" in said


@pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")
def test_run_check_and_evaluate_record_the_usage(server, tmp_path):
    options = {"pair": "en-de", **server.options}
    scores = negprobe.evaluate(SENTENCES, list(map(german, SENTENCES)), **options)
    assert scores.bleu == pytest.approx(100)
    assert scores.usage == {"requests": 12, "prompt_tokens": 84, "completion_tokens": 36}
    run = negprobe.run(SENTENCES[:1], perturb="remove", **options)
    for number, result in enumerate([run, negprobe.check(limit=2, judge="rules", **options)]):
        saved = negprobe.load(result.save(tmp_path / str(number)))
        assert saved.settings["usage"]["requests"] >= 2
        assert (
            "backend:endpoint|precision:unknown|decoding:temperature 0|prompt:" in saved.signature
        )


def test_as_many_requests_as_asked_are_under_way_at_once(server):
    together, open_now, counts = threading.Barrier(4, timeout=20), set(), []

    def answer(sentence, number):
        open_now.add(sentence)
        counts.append(len(open_now))
        if number > 1:
            together.wait()
        open_now.remove(sentence)

    server.answer = answer
    assert server.translate(SENTENCES[:9], concurrency=4) == EXPECTED[:9]
    assert max(counts) == 4


@pytest.mark.parametrize(
    ("outcome", "expected"),
    [
        (completion("Er sah", "length"), Translation("Er sah", "truncated")),
        (completion("<think>No.</think>German: Er sah nichts."), Translation("Er sah nichts.")),
        (
            completion([{"type": "thinking"}, {"type": "text", "text": "Nein."}]),
            Translation("Nein."),
        ),
        (completion(None), Translation("", "empty")),
        (completion(None, refusal="Nein."), Translation("Nein.", "wrong_language")),
        (completion("Er sah", "content_filter"), Translation("Er sah", "wrong_language")),
    ],
)
def test_how_an_answer_ends_gives_its_status(server, outcome, expected):
    server.answer = lambda *_: outcome
    assert server.translate(SENTENCES[:1]) == [expected]
    assert len(server.requests) == 1


def test_a_model_that_reasons_gets_room_at_the_cost_of_one_request(server):
    def answer(_, number):
        if server.requests[number - 1][1]["max_tokens"] < 1000:
            return completion(None, "length", reasoning_content="It is not")
        return None

    server.answer = answer
    assert server.translate() == EXPECTED
    assert len(server.requests) == len(SENTENCES) + 1
    assert server.translate(SENTENCES[:1], max_tokens=50) == [Translation("", "truncated")]


def test_fields_that_a_server_refuses_are_renamed_or_can_be_left_out(server):
    def answer(_, number):
        body = server.requests[number - 1][1]
        if "max_tokens" in body:
            return failure(400, "Use 'max_completion_tokens' instead")
        return failure(400, "'temperature' does not support 0") if "temperature" in body else None

    server.answer = answer
    with pytest.raises(NegprobeError, match="--backend-option temperature=null"):
        server.translate()
    assert server.translate(backend_option=["temperature=null", "reasoning_effort=low"]) == EXPECTED
    assert server.requests[-1][1]["reasoning_effort"] == "low"


@pytest.mark.parametrize("as_date", [False, True])
def test_no_request_is_sent_before_retry_after(server, as_date):
    value = email.utils.formatdate(time.time() + 3600, usegmt=True) if as_date else "0.3"
    server.answer = lambda _, number: failure(429, Retry_After=value) if number == 2 else None
    if as_date:
        with pytest.raises(NegprobeError, match=r"asks for a wait of 3,[56]\d\d s.*--resume"):
            server.translate(concurrency=1)
    else:
        assert server.translate(concurrency=1) == EXPECTED
        assert server.requests[2][-1] - server.requests[1][-1] >= 0.3


def test_a_server_that_takes_one_request_at_a_time_is_served(server):
    busy = threading.Lock()

    def answer(*_):
        if not busy.acquire(blocking=False):
            return failure(429)
        time.sleep(0.02)
        return busy.release()

    server.answer = answer
    assert server.translate() == EXPECTED


@pytest.mark.parametrize("fault", [failure(500), failure(503), "hang up", failure(200)])
def test_a_passing_fault_is_retried_and_a_lasting_one_stops(server, fault):
    server.answer = lambda _, number: fault if number in (1, 2, 7) else None
    assert server.translate() == EXPECTED
    server.answer = lambda *_: fault
    server.requests.clear()
    with pytest.raises(ChildError, match="6 times"):
        server.translate()
    assert len(server.requests) == 6


def test_a_rate_limit_that_never_lifts_stops(server, monkeypatch):
    monkeypatch.setattr(pacing, "PATIENCE", 0)
    server.answer = lambda _, number: failure(429) if number > 1 else None
    with pytest.raises(ChildError, match=r"429.*--concurrency.*--resume"):
        server.translate()


def test_only_a_long_sentence_is_too_long_for_the_context(server):
    server.answer = lambda *_: failure(400, "This is over the maximum context length")
    assert server.translate(["It is long " * 40]) == [Translation("", "too_long")]
    with pytest.raises(NegprobeError, match="lower --max-tokens"):
        server.translate()


def test_a_silent_server_times_out(server):
    server.answer = lambda *_: time.sleep(0.5)
    with pytest.raises(ChildError, match=r"no answer in 0\.1 s.*--timeout"):
        server.translate(SENTENCES[:1], timeout=0.1)


@pytest.mark.parametrize(
    ("outcome", "message"),
    [
        (failure(401), "wants a key .*--api-key-env"),
        (failure(404, "The model `tiny:1b` does not exist"), "has a model named 'tiny:1b'"),
        ((404, {"detail": "Not Found"}, {}), "usually ends in /v1"),
        ((200, "<html>Welcome</html>", {}), "other than a chat completion"),
        (failure(429, "insufficient_quota"), "account's credit"),
        ((307, "", {"Location": "/elsewhere"}), "redirects"),
    ],
)
def test_a_mistake_costs_one_request_and_names_its_remedy(server, outcome, message):
    server.answer = lambda *_: outcome
    with pytest.raises(NegprobeError, match=message):
        server.translate()
    assert len(server.requests) == 1


def test_a_closed_port_is_reported(server):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(NegprobeError, match=r"can't be reached.*server is running"):
            server.translate(endpoint=f"http://127.0.0.1:{unused.getsockname()[1]}/v1")


def test_only_the_named_variable_is_read(server, monkeypatch):
    for name in ["API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"]:
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: ambient\nX-Key: ambient")
    server.translate(SENTENCES[:1])
    server.translate(SENTENCES[:1], api_key_env="MY_KEY")
    assert [request[2]["Authorization"] for request in server.requests] == [None, f"Bearer {KEY}"]
    assert not any("ambient" in f"{request[2]}{request[3]}" for request in server.requests)
    assert os.environ["OPENAI_API_KEY"] == "ambient"


@pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")
@pytest.mark.parametrize("status", [200, 307, 400, 401, 500])
def test_a_key_that_the_server_repeats_goes_nowhere(server, status, tmp_path, caplog, capsys):
    echo = f"Bad key {KEY}, or {KEY[:14]}***, or {KEY.replace('/', '%2F')}"
    body = completion(echo)[1] | {"model": KEY} if status == 200 else failure(status, echo)[1]
    server.answer = lambda *_: (status, body, {"X-Request-Id": KEY, "Location": f"/?key={KEY}"})
    caplog.set_level(logging.DEBUG)
    try:
        result = negprobe.check(
            pair="en-de", limit=1, api_key_env="MY_KEY", judge="rules", **server.options
        )
        result.save(tmp_path / "check")
        assert set(result.rows.outcome) == {"unusable"}
        shown = result.rows.to_csv()
    except NegprobeError as error:
        assert error.__context__ is None
        shown = "".join(traceback.format_exception(error))
    files = [file.read_text("latin-1") for file in tmp_path.rglob("*") if file.is_file()]
    assert caplog.text
    for text in [shown, caplog.text, *capsys.readouterr(), *files]:
        assert KEY[-12:] not in text
        assert KEY[:12] not in text


def test_a_placeholder_key_is_no_secret_in_a_translation(server, monkeypatch):
    monkeypatch.setenv("MY_KEY", "nicht")
    assert server.translate(api_key_env="MY_KEY") == EXPECTED


def test_a_secret_in_the_wrong_place_is_refused_and_not_shown(server, cli):
    host = server.url.removeprefix("http://")
    for flags in (
        ["--endpoint", f"http://me:hunter2@{host}"],
        ["--endpoint", f"me:hunter2@{host}"],
        ["--endpoint", f"http://me:hunter2/x@{host}"],
        ["--endpoint", f"{server.url}?key=hunter2"],
        ["--endpoint", server.url, "--api-key-env", "sk-hunter2"],
    ):
        outcome = cli("check --judge rules --pair en-de --limit 1 --model tiny", *flags)
        assert outcome.status == 2
        assert "hunter2" not in outcome.err
    assert "NO_SUCH_KEY is not set" in (
        cli("check --judge rules --pair en-de --api-key-env NO_SUCH_KEY", *server.flags).err
    )
    assert not server.requests


def hold_until_full(server, count):
    """Answer the first request. Hold the next `count` until `release` is set."""
    full, release = threading.Event(), threading.Event()

    def answer(_, number):
        if number == count + 1:
            full.set()
        if number > 1:
            release.wait(30)

    server.answer = answer
    return full, release


def require_none_paid_twice(server, answered):
    server.answer = lambda *_: None
    server.requests.clear()
    assert server.translate(resume=True) == EXPECTED
    assert sorted(server.asked() + answered) == SENTENCES


def test_answers_on_their_way_are_kept_when_another_request_fails(server):
    failed = threading.Event()

    def answer(_, number):
        if number == 5:
            failed.set()
            return failure(400)
        if number > 1:
            failed.wait(30)
            time.sleep(0.2)
        return None

    server.answer = answer
    with pytest.raises(NegprobeError, match="--resume"):
        server.translate(concurrency=4)
    require_none_paid_twice(server, [text for i, text in enumerate(server.asked(), 1) if i != 5])


def test_answers_on_their_way_are_kept_when_the_caller_is_interrupted(server):
    full, release = hold_until_full(server, 4)

    def progress(_, done, __):
        if done:
            full.wait(30)
            threading.Timer(0.2, release.set).start()
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        server.translate(concurrency=4, progress=progress)
    require_none_paid_twice(server, server.asked())


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, -15)])
def test_a_signal_loses_no_answer(server, tmp_path, stop, status):
    (tmp_path / "in.txt").write_text("\n".join(SENTENCES))
    full, release = hold_until_full(server, 4)
    # A process that a shell has put in the background ignores SIGINT, and so do its children.
    start = (
        "import signal, negprobe.cli as c; signal.signal(2, signal.default_int_handler); c.main()"
    )
    flags = ["--pair", "en-de", "--input", tmp_path / "in.txt", "--concurrency", "4"]
    command = [sys.executable, "-c", start, "translate", *flags, *server.flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert full.wait(60)
        process.send_signal(stop)
        assert any("waiting for the answers" in line for line in process.stderr)
        release.set()
        assert "--resume" in process.stderr.read()
    assert process.returncode == status
    assert len(server.requests) == 5
    require_none_paid_twice(server, server.asked())


def test_answers_are_resumed_only_when_asked_and_for_the_same_prompt(server):
    for options, requests in [
        ({}, 1),
        ({"resume": True, "api_key_env": "MY_KEY", "concurrency": 2}, 0),
        ({}, 1),
        ({"resume": True, "prompt": "{source} "}, 1),
        ({"resume": True, "model": "other"}, 1),
        ({"resume": True, "backend_option": {"top_k": 1}}, 1),
    ]:
        server.requests.clear()
        server.translate(SENTENCES[:1], **options)
        assert len(server.requests) == requests, options


@pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")
def test_transformers_serve_answers_as_the_model_does_here(chat_model, tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        port = unused.getsockname()[1]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", str(chat_model)]
    command += ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu"]
    # The checkpoint's penalty is the server's to apply, unless a field says otherwise.
    plain = {"generation_config": json.dumps({"repetition_penalty": 1.0})}
    options = {"pair": "en-de", "model": str(chat_model), "max_tokens": 6}
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        try:
            assert any(b"running on" in line for line in process.stderr)
            url = f"http://127.0.0.1:{port}/v1"
            served = negprobe.translate(
                SENTENCES[:3], endpoint=url, backend_option=plain, **options
            )
            with pytest.raises(NegprobeError, match="usually ends in /v1"):
                negprobe.translate(SENTENCES[:1], endpoint=url.removesuffix("/v1"), **options)
            with pytest.raises(NegprobeError, match="has a model named 'other'"):
                negprobe.translate(SENTENCES[:1], pair="en-de", endpoint=url, model="other")
        finally:
            process.kill()
    assert served == negprobe.translate(SENTENCES[:3], **options)
    assert {translation.status for translation in served} == {"truncated"}
