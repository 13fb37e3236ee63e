"""What `check --explain` saves: the causes of failures, and the cues of a training corpus."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

CAUSES = ("ignored", "outranked", "absent")
UNEXPLAINED = "unexplained"
"""Only a translator with no n-best lists leaves items so: no right edit was likely enough."""
OF_METHOD = {"n-best": CAUSES, "scores": ("ignored", "outranked", UNEXPLAINED)}
"""Scoring a few edits can't show that the right polarity is absent."""
COLUMNS = ("source_cue", "cause", "rank", "margin", "candidate")
"""An explained check's rows have these too."""
ANY_CUE = "any cue"
"""This stands in a corpus's table for all the negated lines of a side."""


class CorpusCue(TypedDict):
    """This is a row of an audit's `cues`."""

    language: str
    cue: str
    n: int
    unmatched: int
    rate: float
    low: float
    high: float
    flagged: int


class CorpusCues(TypedDict):
    name: str
    signature: str
    """This is the signature of the corpus's audit."""
    cues: list[CorpusCue]


class Explanation(TypedDict):
    method: Literal["n-best", "scores"]
    n_best: int | None
    """This is the length of the lists."""
    corpus: NotRequired[CorpusCues]


def corpus_cues(explanation: Explanation, language: str) -> dict[str, CorpusCue]:
    """Give one side of the corpus by cue, the commonest first. With no corpus it is empty."""
    cues = explanation["corpus"]["cues"] if "corpus" in explanation else []
    return {cue["cue"]: cue for cue in cues if cue["language"] == language}
