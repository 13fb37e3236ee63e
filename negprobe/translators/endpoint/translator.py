"""Translating through an endpoint: one sentence a request, and many requests at once."""

import json
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from negprobe import defaults
from negprobe.errors import NegprobeError, escape_controls, warn
from negprobe.files import text_hash
from negprobe.languages import Pair
from negprobe.protocols import ModelInfo, Translation
from negprobe.translators.batching import in_order
from negprobe.translators.chat import reasoning
from negprobe.translators.chat.answers import read_answer
from negprobe.translators.chat.prompt import Prompt
from negprobe.translators.endpoint.access import Address, Key
from negprobe.translators.endpoint.pacing import Pacer, Stopped
from negprobe.translators.endpoint.server import Reply, Server, Setback
from negprobe.translators.options import ModelOptions

_OWN_FIELDS = ("model", "messages", "stream", "n")
_SHORT_CHARACTERS = 200


class EndpointTranslator:
    def __init__(self, pair: Pair, options: ModelOptions) -> None:
        address, key = Address.parse(options.endpoint), Key(options.api_key_env)
        if not isinstance(options.model, str) or not options.model:
            raise NegprobeError("--endpoint needs the name of the server's model; give --model")
        if key.value and address.url.startswith("http:") and not address.is_loopback:
            warn("the key is sent without encryption; use an https URL if the server has one")
        self._pair, self._prompt = pair, Prompt.of(options.prompt, pair)
        self._fields = {"temperature": 0} | _request_fields(options.backend_option or {})
        self._max_tokens, self._concurrency = options.max_tokens, options.concurrency
        self._timeout = options.timeout or defaults.TIMEOUT
        self._server = Server(address, key, options.model, self._timeout)
        self._job: _Job | None = None
        self._reasons = False
        self._counting = threading.Lock()
        self._served: set[str] = set()
        self.url = f"{address.url} {address.query}"
        self.usage = {"requests": 0, "prompt_tokens": 0, "completion_tokens": 0}
        self.info = ModelInfo(
            options.model,
            backend="endpoint",
            deterministic=False,
            prompt=self._prompt.text,
            decoding=_decoding(self._fields, self._max_tokens),
        )

    def translate(self, sentences: Sequence[str]) -> list[Translation]:
        return in_order(sentences, self.stream(list(dict.fromkeys(sentences))))

    def stream(self, sentences: Sequence[str]) -> Iterator[Mapping[str, Translation]]:
        self._job = None
        more = " more" if self.usage["requests"] else ""
        _tell(
            f"making {_requests(len(sentences), more)} to "
            f"{self._server.name}, up to {self._concurrency} at once"
        )
        pacer = Pacer(self._concurrency, self._timeout, _tell)
        self._job = job = _Job(sentences, partial(self._translate, pacer), pacer)
        try:
            job.start(self._concurrency)
            yield from job.batches()
        finally:
            pacer.stop()
        if job.errors:
            raise job.errors[0]
        if len(self._served) > 1:
            warn(f"the endpoint answered as several models: {', '.join(sorted(self._served))}")

    def salvage(self) -> Iterator[Mapping[str, Translation]]:
        if self._job:
            self._job.pacer.stop()
            if not self._job.is_over():
                _tell("waiting for the answers that are on their way; interrupt again to drop them")
            yield from self._job.batches()

    def close(self) -> None:
        self._server.close()
        if requests := self.usage["requests"]:
            sent, received = self.usage["prompt_tokens"], self.usage["completion_tokens"]
            tokens = f"{sent:,} prompt tokens and {received:,} completion tokens"
            served = f" as {', '.join(sorted(self._served))}" if self._served else ""
            _tell(
                f"the endpoint answered {_requests(requests)}{served}, "
                f"and counted {tokens if sent or received else 'no tokens'}"
            )

    def _translate(self, pacer: Pacer, sentence: str) -> Translation:
        reply = pacer.send(partial(self._ask, sentence))
        if reply.ending == "too_long" and len(sentence) < _SHORT_CHARACTERS:
            raise NegprobeError(
                f"the context of {self.info.name!r} doesn't hold even a short sentence and its "
                "answer; give a lower --max-tokens or a shorter --prompt"
            )
        if reply.ending == "too_long":
            return Translation("", "too_long")
        if reply.ending == "refused":
            return Translation(reply.text, "wrong_language")
        return read_answer(sentence, reply.text, reply.ending == "whole", self._pair)

    def _ask(self, sentence: str) -> Reply | Setback:
        """Once the model is seen to reason, every request leaves room for that."""
        # The server's tokenizer is unknown, so the limit goes by the sentence's bytes.
        usual = 64 + 2 * len(sentence.encode(errors="replace"))
        has_room = self._reasons or self._max_tokens
        limit = self._max_tokens or usual + (reasoning.EXTRA_TOKENS if has_room else 0)
        reply = self._server.ask(self._prompt.asking_for(sentence), limit, self._fields)
        if isinstance(reply, Setback):
            return reply
        with self._counting:
            self.usage["requests"] += 1
            self.usage["prompt_tokens"] += reply.prompt_tokens
            self.usage["completion_tokens"] += reply.completion_tokens
            self._served |= {reply.model} - {""}
        if not has_room and (reply.has_reasoned or reasoning.has_reasoning(reply.text, sentence)):
            self._reasons = True
            if reply.ending == "cut":
                return self._ask(sentence)
        return reply


class _Job:
    """Translates in threads. An answer stays here until its batch is known to have been taken."""

    def __init__(
        self, sentences: Sequence[str], translate: Callable[[str], Translation], pacer: Pacer
    ) -> None:
        self._waiting, self._translate, self.pacer = deque(sentences), translate, pacer
        self._changed = threading.Condition()
        self._answers: list[tuple[str, Translation]] = []
        self._taken = self._working = 0
        self.errors: list[Exception] = []

    def start(self, threads: int) -> None:
        for _ in range(min(threads, len(self._waiting))):
            # As daemons they don't hold up a second Ctrl-C.
            threading.Thread(target=self._work, daemon=True).start()

    def is_over(self) -> bool:
        return not self._working and (self.pacer.is_stopped or not self._waiting)

    def batches(self) -> Iterator[dict[str, Translation]]:
        while True:
            with self._changed:
                # The timeout lets Ctrl-C through on Windows.
                while not (new := self._answers[self._taken :]) and not self.is_over():
                    self._changed.wait(0.2)
            if not new:
                return
            yield dict(new)
            self._taken += len(new)

    def _work(self) -> None:
        while True:
            with self._changed:
                if self.pacer.is_stopped or not self._waiting:
                    return
                sentence = self._waiting.popleft()
                self._working += 1
            try:
                self._answers.append((sentence, self._translate(sentence)))
            except Stopped:
                pass
            except Exception as error:  # the main thread raises it, after the other answers
                self.errors.append(error)
                self.pacer.stop()
            with self._changed:
                self._working -= 1
                self._changed.notify_all()


def _request_fields(given: Mapping[str, object] | Sequence[str]) -> dict[str, object]:
    """Read --backend-option. A value is JSON where it can be, and null leaves a field out."""
    if isinstance(given, Mapping):
        fields = dict(given)
    else:
        fields = dict(map(_field, [given] if isinstance(given, str) else given))
    for name in _OWN_FIELDS:
        if name in fields:
            raise NegprobeError(f"negprobe sets the field {name!r} itself; drop that option")
    return fields


def _field(text: str) -> tuple[str, object]:
    name, sign, value = text.partition("=")
    if not sign:
        raise NegprobeError("a --backend-option has no value; write it as NAME=VALUE")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value


def _decoding(fields: Mapping[str, object], max_tokens: int | None) -> str:
    temperature = fields["temperature"]
    parts = ["the server's temperature" if temperature is None else f"temperature {temperature}"]
    if max_tokens:
        parts.append(f"at most {max_tokens} tokens")
    if len(fields) > 1:
        parts.append(f"fields {text_hash(repr(sorted(fields.items())))}")
    return ", ".join(parts)


def _requests(count: int, more: str = "") -> str:
    return f"{count:,}{more} request{'' if count == 1 else 's'}"


def _tell(message: str) -> None:
    print(f"negprobe: {escape_controls(message)}", file=sys.stderr)
