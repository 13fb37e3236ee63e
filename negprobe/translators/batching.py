"""Sending sentences through any translator, and checking what comes back."""

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from typing import Protocol, runtime_checkable

from negprobe.errors import NegprobeError, warn
from negprobe.languages import has_words
from negprobe.protocols import ModelInfo, Translation, Translator

CHUNK = 512


@runtime_checkable
class Reviewing(Protocol):
    def review(self, sentences: Sequence[str]) -> None:
        """Warn of input that doesn't suit the model, or refuse it, before any is translated."""


@runtime_checkable
class Streaming(Protocol):
    def stream(self, sentences: Sequence[str]) -> Iterator[Mapping[str, Translation]]:
        """Take all the sentences at once, and give each batch of them as it is finished."""


@runtime_checkable
class Metered(Protocol):
    """A streaming translator whose answers cost money."""

    usage: dict[str, int]

    def salvage(self) -> Iterator[Mapping[str, Translation]]:
        """After a stream has broken off, give all its answers, and wait for those on their way."""


@runtime_checkable
class Closing(Protocol):
    def close(self) -> None: ...


class Miscount(NegprobeError):
    """A stream ended with too few or too many translations, so all of them may be shifted."""


def finished_batches(
    sentences: Sequence[str], translator: Translator
) -> Generator[dict[str, Translation], None, None]:
    """Translate distinct sentences, and give each batch as it is finished."""
    if not sentences:
        return
    stream = translator.stream if isinstance(translator, Streaming) else None
    for batch in stream(sentences) if stream else _chunks(sentences, translator):
        yield checked(batch)


def checked(batch: Mapping[str, Translation]) -> dict[str, Translation]:
    return {text: _checked(result) for text, result in batch.items()}


def in_order(
    sentences: Sequence[str], batches: Iterable[Mapping[str, Translation]]
) -> list[Translation]:
    done = {text: result for batch in batches for text, result in batch.items()}
    return [done[sentence] for sentence in sentences]


def warn_if_long(sentences: Iterable[str], model: ModelInfo) -> None:
    """Warn when over a tenth of the input is longer than nearly all that the model has seen."""
    if not (usual := model.usual_words):
        return
    lengths = [len(sentence.split()) for sentence in sentences if sentence]
    long = sum(length > usual for length in lengths)
    if 10 * long > len(lengths):
        warn(
            f"{long} of {len(lengths)} sentences are longer than the {usual} words that "
            f"{model.name} was trained for; expect poor translations of long sentences"
        )


def _chunks(sentences: Sequence[str], translator: Translator) -> Iterator[dict[str, Translation]]:
    for start in range(0, len(sentences), CHUNK):
        chunk = sentences[start : start + CHUNK]
        results = translator.translate(chunk)
        if len(results) != len(chunk):
            raise NegprobeError(
                f"the translator gave {len(results)} translations for {len(chunk)} sentences; "
                "it must give one for each"
            )
        yield dict(zip(chunk, results, strict=True))


def _checked(result: Translation) -> Translation:
    if not isinstance(result, Translation):
        raise NegprobeError("the translator must return negprobe.protocols.Translation objects")
    text = result.text.replace("\r", " ").replace("\n", " ").strip()
    is_empty = result.status == "ok" and not has_words(text)
    return Translation(text, "empty" if is_empty else result.status, result.score)
