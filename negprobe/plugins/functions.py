"""Makes a detector of a plain function."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral

from negprobe.errors import NegprobeError
from negprobe.protocols import Detection

DetectorFunction = Callable[[str], bool | int | Detection]


@dataclass(frozen=True)
class FunctionDetector:
    """The function says whether a text is negated, or how often, or gives a whole `Detection`."""

    function: DetectorFunction
    name: str

    def detect(self, text: str) -> Detection:
        import numpy as np

        answer: object = self.function(text)
        if isinstance(answer, Detection):
            return answer
        if isinstance(answer, Integral | np.bool_) and int(answer) >= 0:
            return Detection((), int(answer))
        raise NegprobeError(
            f"the detector {self.name} gave {answer!r:.60} for {text[:60]!r}; it must give True or "
            "False, a count or a Detection"
        )
