"""How far a precision below float32 moves a sample of a run's translations."""

from dataclasses import replace

from negprobe.errors import NegprobeError, warn
from negprobe.languages import Pair
from negprobe.protocols import Progress
from negprobe.runs.polarity import PolarityReader
from negprobe.runs.settings import Noise
from negprobe.runs.spool import RowStore
from negprobe.translators.loading import open_translator
from negprobe.translators.options import ModelOptions

_SAMPLE = 200


def measure_noise(
    rows: RowStore,
    pair: Pair,
    options: ModelOptions,
    reader: PolarityReader,
    progress: Progress,
) -> Noise | None:
    """None if it can't be done, as when the model doesn't fit in float32."""
    sample = rows.sample(_SAMPLE)
    made = dict(zip(sample.source, sample.translation, strict=True))

    def again(task: str, other: ModelOptions) -> dict[str, str]:
        with open_translator(pair, replace(other, workers=None), []) as translator:
            if other.dtype == "float32" and translator.info.precision.startswith("int"):
                raise NegprobeError("the model is stored quantised, so it has no float32 form")
            results = translator.translate_all(made, lambda _, *amounts: progress(task, *amounts))
        return {source: one.text for source, one in results.items() if one.text != made[source]}

    # One at a time is the furthest from the run's batches, unless that is how it was made.
    other_size = 32 if options.batch_size == 1 else 1
    try:
        exact = again("Comparing with float32", replace(options, dtype="float32"))
        rebatched = again("Comparing batches", replace(options, batch_size=other_size))
    except NegprobeError as error:
        warn(f"the noise of {options.dtype} could not be measured: {error}")
        return None
    lines = sample.drop_duplicates("source").assign(is_of_variant=True)
    lines = lines[lines.source.isin(exact)]
    before = reader.read(lines).negated
    after = reader.read(lines.assign(translation=[exact[text] for text in lines.source])).negated
    return {
        "sample": len(made),
        "differ_from_float32": len(exact),
        "differ_in_polarity": None if reader.reading == "text" else int((before != after).sum()),
        "change_with_batching": len(rebatched),
    }
