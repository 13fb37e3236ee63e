"""Any Python function from a list of sentences to their translations."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from negprobe.errors import NegprobeError
from negprobe.protocols import ModelInfo, Translation

Function = Callable[[list[str]], Iterable[str]]


class FunctionTranslator:
    def __init__(self, function: Function, name: str | None = None) -> None:
        self._function = function
        name = name or getattr(function, "__name__", type(function).__name__)
        self.info = ModelInfo(str(name), backend="python")

    def translate(self, sentences: Sequence[str]) -> list[Translation]:
        output: object = self._function(list(sentences))
        if isinstance(output, Iterable) and not isinstance(output, str | Mapping):
            results = [Translation(one) if isinstance(one, str) else one for one in output]
            if all(isinstance(result, Translation) for result in results):
                return results
        raise NegprobeError(
            f"{self.info.name} must take a list of sentences and return a list of strings"
        )
