"""How many requests are on their way, and how long they all wait after a setback."""

import random
import threading
import time
from collections import Counter
from collections.abc import Callable

from negprobe.errors import ChildError, NegprobeError
from negprobe.translators.endpoint.server import Reply, Setback

FIRST_DELAY = 0.5
"""In seconds. It doubles with each try."""
PATIENCE = 90
"""A rate limit that lets nothing through is waited out for this many seconds."""
_TRIES = {"rate_limit": 4, "fault": 6, "timeout": 2}
_LONGEST_DELAY = 30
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
        self._allowed, self._under_way = 1.0, 0
        self._has_answered, self._last_answer = False, time.monotonic()
        self._pauses = self._fruitless_pauses = 0
        self._not_before = 0.0
        self.is_stopped = False

    def stop(self) -> None:
        with self._changed:
            self.is_stopped = True
            self._changed.notify_all()

    def send(self, request: Callable[[], Reply | Setback]) -> Reply:
        """Repeat a request until it is answered."""
        failures: Counter[str] = Counter()
        earliest = 0.0
        while True:
            pauses = self._enter(earliest)
            try:
                outcome = request()
            except BaseException:
                self.stop()
                raise
            with self._changed:
                self._under_way -= 1
                self._changed.notify_all()
                if isinstance(outcome, Reply):
                    self._count_answer()
                    return outcome
                if outcome.kind == "rate_limit" or not self._has_answered:
                    self._pause(outcome, is_new=pauses == self._pauses)
                else:
                    failures[outcome.kind] += 1
                    earliest = time.monotonic() + self._delay(outcome, failures[outcome.kind])

    def _enter(self, earliest: float) -> int:
        """Wait for a turn, and give the number of pauses so far."""
        with self._changed:
            while not self.is_stopped:
                wait = max(earliest, self._not_before) - time.monotonic()
                if wait <= 0 and self._under_way + 1 <= self._allowed:
                    self._under_way += 1
                    return self._pauses
                self._changed.wait(wait if wait > 0 else None)
        raise Stopped

    def _count_answer(self) -> None:
        grown = self._allowed + 1 / self._allowed if self._has_answered else self._most
        self._allowed, self._has_answered = min(grown, self._most), True
        self._last_answer, self._fruitless_pauses = time.monotonic(), 0

    def _pause(self, setback: Setback, is_new: bool) -> None:
        """Hold back every request. Those that were sent together and fail together count once."""
        if is_new:
            self._pauses += 1
            self._fruitless_pauses += 1
            self._allowed = max(1, self._allowed / 2)
        delay = self._delay(setback, max(1, self._fruitless_pauses))
        if is_new and delay >= 5:
            self._tell(f"{setback.message}; waiting {delay:.0f} s")
        self._not_before = max(self._not_before, time.monotonic() + delay)

    def _delay(self, setback: Setback, tries: int) -> float:
        """Give the seconds until the next try, or give up."""
        is_patient = (
            setback.kind == "rate_limit" and time.monotonic() - self._last_answer < PATIENCE
        )
        if tries >= _TRIES[setback.kind] and not is_patient:
            self.stop()
            raise ChildError(f"{setback.message}, {tries} times; {_REMEDIES[setback.kind]}")
        if setback.retry_after and setback.retry_after > self._longest_wait:
            self.stop()
            raise NegprobeError(
                f"{setback.message}, and asks for a wait of {setback.retry_after:,.0f} s; "
                "try again then, or raise --timeout"
            )
        backoff = min(FIRST_DELAY * 2.0 ** min(tries - 1, 16), _LONGEST_DELAY)
        return setback.retry_after or backoff * random.uniform(0.75, 1)
