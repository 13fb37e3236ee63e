"""An endpoint's address and key, neither of which may carry a secret into a file or a message."""

import ipaddress
import logging
import os
import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from negprobe.errors import NegprobeError

_HIDDEN = "[key]"
_FRAGMENT = 8
_VARIABLE = re.compile(r"[A-Z]+(?:_[A-Z0-9]{1,12})+|[A-Z]{1,12}")


@dataclass(frozen=True)
class Address:
    url: str
    query: dict[str, str]
    is_loopback: bool

    @classmethod
    def parse(cls, given: str) -> "Address":
        """No message here repeats the URL, since a wrong one may hold a password."""
        try:
            parts = urlsplit(given.strip())
            is_url = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_url = False
        if not is_url or not given.strip().isprintable() or " " in given.strip():
            raise NegprobeError("--endpoint is no URL; give one such as http://localhost:8000/v1")
        query = dict(parse_qsl(parts.query, keep_blank_values=True))
        if "@" in parts.netloc or parts.fragment or query.keys() - {"api-version"}:
            raise NegprobeError(
                "--endpoint holds a user name, a password or a parameter other than api-version; "
                "drop that, and name the variable that holds the key with --api-key-env"
            )
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        return cls(f"{parts.scheme}://{parts.netloc}{path}", query, _is_loopback(parts.hostname))


def _is_loopback(host: str | None) -> bool:
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return host == "localhost"


class Key(logging.Filter):
    """The key in the variable that the user named, if any. As a filter, it cleans logs."""

    def __init__(self, variable: str | None) -> None:
        super().__init__()
        self.value = "" if variable is None else _read(variable)
        size = min(_FRAGMENT, len(self.value))
        pieces = {self.value[i : i + size] for i in range(len(self.value) - size + 1)}
        # A server may quote the key in part, or with some of its characters escaped.
        fragment = "|".join(map(re.escape, pieces))
        self._fragment = re.compile(fragment if size == _FRAGMENT else rf"(?<!\w){fragment}(?!\w)")

    def out_of(self, message: str) -> str:
        """Hide each word that has a part of the key."""
        if not self.value:
            return message
        return re.sub(r"\S+", lambda w: _HIDDEN if self._fragment.search(w[0]) else w[0], message)

    def is_in(self, answer: str) -> bool:
        """Local servers are often given a word such as "none", which a translation may have too."""
        is_ordinary = re.fullmatch(r"[A-Za-z]{0,12}|\w{0,5}", self.value)
        return (
            bool(self.value) and (f"Bearer {self.value}" if is_ordinary else self.value) in answer
        )

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = self.out_of(record.getMessage()), None
        return True


def _read(variable: str) -> str:
    value = os.environ.get(variable, "").strip()
    if not value:
        # The user may have given the key itself.
        is_name = _VARIABLE.fullmatch(variable) and variable not in os.environ.values()
        named = f"the variable {variable}" if is_name else "the variable that --api-key-env names"
        raise NegprobeError(
            f"{named} is not set or is empty; export the key in it, "
            "and give --api-key-env the variable's name, without a $"
        )
    if not re.fullmatch(r"[!-~]+", value):
        raise NegprobeError(
            f"the key in {variable} has a space or a character that no key has; set it again"
        )
    return value
