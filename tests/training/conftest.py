import pytest


@pytest.fixture
def twins_together(pairs):
    """The toy corpus with each sentence next to its negation, so that an even split parts none."""
    lines = pairs.read_text("utf-8").splitlines(True)
    pairs.write_text("".join(sorted(lines, key=lambda line: line.replace("not ", ""))), "utf-8")
    return pairs
