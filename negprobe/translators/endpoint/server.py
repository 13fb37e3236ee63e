"""One request to an OpenAI-compatible server, and what its answer or its failure means."""

import email.utils
import json
import logging
import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Literal

import openai

from negprobe.errors import NegprobeError, first_line
from negprobe.translators.endpoint.access import Address, Key

_CONNECT_SECONDS = 10
_LONGEST_QUOTE = 200
_TOO_LONG = re.compile(
    r"(?i)context.(?:length|size|window)|maximum model length|prompt is too long"
)
_FILTERED = re.compile(r"content_filter|content_policy|data_inspection_failed")


@dataclass(frozen=True)
class Reply:
    text: str
    ending: Literal["whole", "cut", "refused", "too_long"]
    has_reasoned: bool = False
    """Whether the server reports reasoning that is not in the text."""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    model: str = ""


@dataclass(frozen=True)
class Setback:
    """A failure that may pass, so that the request is worth repeating."""

    kind: Literal["rate_limit", "fault", "timeout"]
    message: str
    retry_after: float | None = None


class Server:
    """Sends chat requests through the official client. Several threads may use it at once."""

    def __init__(self, address: Address, key: Key, model: str, timeout: float) -> None:
        self._key, self._model, self._timeout = key, model, timeout
        self.name = f"the endpoint {key.out_of(address.url)}"
        self._limit_field = "max_tokens"
        self._was_reached = False
        # A redirect could take the sentences and the key elsewhere, and so could a proxy.
        http = openai.DefaultHttpxClient(follow_redirects=False, trust_env=not address.is_loopback)
        with _without_openai_variables():
            self._client = openai.OpenAI(
                base_url=address.url,
                default_query=address.query,
                api_key=key.value or "unused",
                timeout=openai.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
                max_retries=0,  # the requests wait together, and a stop ends the wait
                http_client=http,
            )
        # At the level DEBUG, these log the headers of answers, where a server may repeat the key.
        names = [
            n for n in list(logging.root.manager.loggerDict) if n.startswith(("openai", "http"))
        ]
        self._loggers = list(map(logging.getLogger, names))
        for logger in self._loggers:
            logger.addFilter(key)

    def close(self) -> None:
        self._client.close()
        for logger in self._loggers:
            logger.removeFilter(self._key)

    def ask(self, message: str, limit: int, fields: Mapping[str, object]) -> Reply | Setback:
        limit_field = self._limit_field
        body = {name: v for name, v in {limit_field: limit, **fields}.items() if v is not None}
        # Nothing is raised inside these handlers, since the client's exceptions may quote the key.
        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=self._model,
                messages=[{"role": "user", "content": message}],
                extra_body=body,
                extra_headers=None if self._key.value else {"Authorization": openai.omit},
            ).http_response
        except openai.APIStatusError as error:
            response = error.response
        except openai.APITimeoutError as error:
            if "Connect" not in type(error.__cause__).__name__:
                return Setback("timeout", f"{self.name} gave no answer in {self._timeout:g} s")
            response, cause = None, "no connection was made in time"
        except openai.APIConnectionError as error:
            response, cause = None, self._quoted(first_line(error.__cause__ or error))
            self._was_reached |= "Connect" not in type(error.__cause__).__name__
        if response is None:
            problem = f"{self.name} can't be reached ({cause})"
            if self._was_reached:
                return Setback("fault", problem)
            raise NegprobeError(f"{problem}; check the URL, and that the server is running")
        self._was_reached = True
        # OpenAI's newer models refuse the name that other servers know.
        is_renamed = response.status_code == 400 and "max_completion_tokens" in response.text
        if is_renamed and limit_field == "max_tokens" and not _TOO_LONG.search(response.text):
            self._limit_field = "max_completion_tokens"
            return self.ask(message, limit, fields)
        if response.is_success:
            return self._reply(response.text)
        return self._failure(response.status_code, response.text, response.headers)

    def _reply(self, body: str) -> Reply | Setback:
        data = _parsed(body)
        with suppress(AttributeError, LookupError, TypeError, ValueError):
            choice, usage = data["choices"][0], data.get("usage") or {}
            message, reason = choice["message"], choice.get("finish_reason")
            if reason in ("abort", "error"):
                return Setback("fault", f"{self.name} broke off its answer")
            text = _text_of(message.get("content") or message.get("refusal") or "")
            is_refused = bool(message.get("refusal")) or reason in ("content_filter", "refusal")
            if self._key.is_in(text):
                text, is_refused = self._key.out_of(text), True
            hidden = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
            return Reply(
                text,
                "refused" if is_refused else "cut" if reason == "length" else "whole",
                bool(hidden or message.get("reasoning_content") or message.get("reasoning")),
                int(usage.get("prompt_tokens") or 0),
                int(usage.get("completion_tokens") or 0),
                self._quoted(str(data.get("model") or "")),
            )
        # Some gateways report the failure of what is behind them with the status 200.
        if "error" in data:
            return Setback("fault", f"{self.name} reports an error ({self._said(body)})")
        raise NegprobeError(
            f"{self.name} answered with something other than a chat completion; "
            "check the URL, which usually ends in /v1"
        )

    def _failure(self, status: int, body: str, headers: Mapping[str, str]) -> Reply | Setback:
        said = self._said(body)
        problem = f"{self.name} answered {status}" + (f" ({said})" if said else "")
        if status == 402 or "insufficient_quota" in body:
            raise NegprobeError(f"{problem}; check the account's credit")
        if status in (408, 409, 429) or status >= 500:
            return Setback("rate_limit" if status == 429 else "fault", problem, _delay(headers))
        if status in (400, 413, 422) and _TOO_LONG.search(body):
            return Reply("", "too_long")
        if status in (400, 403) and _FILTERED.search(body):
            return Reply("", "refused")
        # What a server says of a wrong key often quotes its ends.
        if status in (401, 403) and self._key.value:
            raise NegprobeError(
                f"{self.name} refused the key ({status}); check the variable that --api-key-env "
                f"names, and that the key may use the model {self._model!r}"
            )
        if status in (401, 403):
            raise NegprobeError(
                f"{self.name} wants a key ({status}); name its variable with --api-key-env"
            )
        if 300 <= status < 400:
            raise NegprobeError(
                f"{self.name} redirects ({status}), which negprobe doesn't follow; "
                "give the server's final URL"
            )
        if "temperature" in said:
            remedy = "leave that out with --backend-option temperature=null"
        elif "model" in said.lower() or self._model in said:
            remedy = f"check that the server has a model named {self._model!r}"
        elif status in (404, 405):
            remedy = "check the URL, which usually ends in /v1, and --model"
        else:
            remedy = "check --model, --max-tokens and --backend-option"
        raise NegprobeError(f"{problem}; {remedy}")

    def _said(self, body: str) -> str:
        """Find the message in an error's body. A web page has none worth quoting."""
        found: Any = _parsed(body) or ("" if body.lstrip().startswith("<") else body)
        while isinstance(found, dict):
            found = found.get("error") or found.get("message") or found.get("detail") or ""
        return self._quoted(str(found))

    def _quoted(self, text: str) -> str:
        return " ".join(self._key.out_of(text).split())[:_LONGEST_QUOTE].rstrip(".")


@contextmanager
def _without_openai_variables() -> Iterator[None]:
    """A new client takes keys, an organisation and headers from these, and sends them anywhere."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("OPENAI_")}
    try:
        yield
    finally:
        os.environ.update(hidden)


def _parsed(body: str) -> dict[str, Any]:
    try:
        data = json.loads(body)
    except ValueError:
        return {}
    return data if isinstance(data, dict) else {}


def _text_of(content: Any) -> str:
    """Content is a text or a list of parts. A cut may leave half a character in it."""
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    return str(content.encode(errors="replace").decode())


def _delay(headers: Mapping[str, str]) -> float | None:
    """Read Retry-After, which is a number of seconds or a date."""
    value = headers.get("retry-after", "").strip()
    if re.fullmatch(r"\d+(?:\.\d+)?", value):
        return float(value)
    date = email.utils.parsedate_tz(value)
    return max(0, email.utils.mktime_tz(date) - time.time()) if date else None
