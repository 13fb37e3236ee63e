"""Sending sentences through any translator, and checking what comes back."""

from collections.abc import Iterable, Iterator, Sequence

from negprobe.errors import NegprobeError, warn
from negprobe.languages import has_words
from negprobe.progress import Progress
from negprobe.protocols import Translation, Translator
from negprobe.translators.abilities import Streaming

_CHUNK = 512


def translate_all(
    sentences: Iterable[str], translator: Translator, progress: Progress
) -> dict[str, Translation]:
    """Translate each distinct sentence once."""
    distinct = sorted(dict.fromkeys(sentences), key=len)
    # Marian answers blank or punctuation-only input with "I don't know.", a false negation.
    done = {text: Translation(text, "empty") for text in distinct if not has_words(text)}
    pending = [text for text in distinct if text not in done]
    progress("Translating", 0, len(pending))
    results = zip(pending, _results(pending, translator), strict=True)
    for count, (text, result) in enumerate(results, 1):
        done[text] = _checked(result)
        progress("Translating", count, len(pending))
    return done


def warn_if_long(sentences: Iterable[str], translator: Translator) -> None:
    """Warn when over a tenth of the input is longer than nearly all that the model has seen."""
    usual = translator.info.usual_words
    lengths = [len(sentence.split()) for sentence in sentences if sentence]
    long = sum(length > usual for length in lengths) if usual else 0
    if 10 * long > len(lengths):
        warn(
            f"{long} of {len(lengths)} sentences are longer than the {usual} words that "
            f"{translator.info.name} was trained for; expect poor translations of long sentences"
        )


def _results(sentences: Sequence[str], translator: Translator) -> Iterator[Translation]:
    if sentences and isinstance(translator, Streaming):
        yield from translator.stream(sentences)
        return
    for start in range(0, len(sentences), _CHUNK):
        chunk = sentences[start : start + _CHUNK]
        results = translator.translate(chunk)
        if len(results) != len(chunk):
            raise NegprobeError(
                f"the translator gave {len(results)} translations for {len(chunk)} sentences; "
                "it must give one for each"
            )
        yield from results


def _checked(result: Translation) -> Translation:
    if not isinstance(result, Translation):
        raise NegprobeError("the translator must return negprobe.protocols.Translation objects")
    text = result.text.replace("\r", " ").replace("\n", " ").strip()
    is_empty = result.status == "ok" and not has_words(text)
    return Translation(text, "empty" if is_empty else result.status, result.score)
