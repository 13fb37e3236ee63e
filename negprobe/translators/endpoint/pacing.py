"""How many requests are on their way, and how long they all wait after a setback."""

import random
import threading
import time
from collections import Counter
from collections.abc import Callable

from negprobe.errors import ChildError, NegprobeError
from negprobe.translators.endpoint.server import Reply, Setback

FIRST_DELAY = 0.5
"""In seconds. It doubles with each try, so that a rate limit is waited out for over a minute."""
_TRIES = {"rate_limit": 9, "fault": 6, "timeout": 2}
_REMEDIES = {
    "rate_limit": "try again later, or lower --concurrency",
    "fault": "check the server, and --model",
    "timeout": "raise --timeout, or lower --concurrency",
}


class Stopped(Exception):
    """The run has stopped, so the request was not sent."""


class Pacer:
    """Admits one request until the server has answered, and then up to `most` at once.

    A rate limit holds back every request and halves their number, which grows again with answers.
    """

    def __init__(self, most: int, longest_wait: float, tell: Callable[[str], None]) -> None:
        self._most, self._longest_wait, self._tell = most, longest_wait, tell
        self._changed = threading.Condition()
        self._allowed, self._under_way, self._answers = 1.0, 0, 0
        self._not_before = 0.0
        self.is_stopped = False

    def stop(self) -> None:
        with self._changed:
            self.is_stopped = True
            self._changed.notify_all()

    def send(self, request: Callable[[], Reply | Setback]) -> Reply:
        """Repeat a request until it is answered."""
        failures: Counter[str] = Counter()
        earliest, answers = 0.0, self._answers
        while True:
            self._enter(earliest)
            try:
                outcome = request()
            except BaseException:
                self.stop()
                raise
            with self._changed:
                self._under_way -= 1
                self._changed.notify_all()
                if isinstance(outcome, Reply):
                    grown = self._allowed + 1 / self._allowed if self._answers else self._most
                    self._allowed, self._answers = min(grown, self._most), self._answers + 1
                    return outcome
                # While other requests get through, a rate limit is no reason to give up.
                if self._answers > answers:
                    failures["rate_limit"], answers = 0, self._answers
                failures[outcome.kind] += 1
                earliest = self._after(outcome, failures[outcome.kind])

    def _enter(self, earliest: float) -> None:
        with self._changed:
            while not self.is_stopped:
                wait = max(earliest, self._not_before) - time.monotonic()
                if wait <= 0 and self._under_way + 1 <= self._allowed:
                    self._under_way += 1
                    return
                self._changed.wait(wait if wait > 0 else None)
        raise Stopped

    def _after(self, setback: Setback, tries: int) -> float:
        """Give the time of the next try, or give up."""
        if tries >= _TRIES[setback.kind]:
            self.stop()
            raise ChildError(f"{setback.message}, {tries} times; {_REMEDIES[setback.kind]}")
        if setback.retry_after and setback.retry_after > self._longest_wait:
            self.stop()
            raise NegprobeError(
                f"{setback.message}, and asks for a wait of {setback.retry_after:,.0f} s; "
                "try again then, or raise --timeout"
            )
        now = time.monotonic()
        delay = setback.retry_after or FIRST_DELAY * 2 ** (tries - 1) * random.uniform(0.75, 1)
        is_for_all = setback.kind == "rate_limit" or setback.retry_after or not self._answers
        if is_for_all:
            # The requests that were sent together are refused together, and count once.
            if now >= self._not_before:
                if setback.kind == "rate_limit":
                    self._allowed = max(1, self._allowed / 2)
                if delay >= 5:
                    self._tell(f"{setback.message}; waiting {delay:.0f} s")
            self._not_before = max(self._not_before, now + delay)
        return now + delay
