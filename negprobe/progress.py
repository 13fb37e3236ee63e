"""How long-running work tells its caller where it is."""

from collections.abc import Callable

Progress = Callable[[str, float, float], None]
"""Called with what is being done, how much of it is done, and the total."""


def silent(task: str, done: float, total: float) -> None:
    """The default `Progress`."""
