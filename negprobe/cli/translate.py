import negprobe
from negprobe import defaults
from negprobe.cli import options
from negprobe.cli.terminal import progress_bar
from negprobe.errors import warn

_FAULTS = {
    "too_long": "too long for the model and left blank",
    "truncated": "cut off at the length limit",
}


def translate(
    pair: options.Pair,
    file: options.Input,
    column: options.Column = None,
    encoding: options.Encoding = None,
    model: options.Model = None,
    backend: options.Backend = "auto",
    beam: options.Beam = defaults.BEAM,
    device: options.Device = "auto",
    prefix: options.Prefix = None,
    no_cache: options.NoCache = False,
) -> None:
    """Print one translation for each input line."""
    with progress_bar() as progress:
        translations = negprobe.translate(
            file,
            pair=pair,
            model=model,
            backend=backend,
            beam=beam,
            device=device,
            prefix=prefix,
            column=column,
            encoding=encoding,
            progress=progress,
        )
    for translation in translations:
        print(translation.text)
    for status, fault in _FAULTS.items():
        lines = [str(i) for i, result in enumerate(translations, 1) if result.status == status]
        if lines:
            more = f" and {len(lines) - 10} more" if len(lines) > 10 else ""
            warn(f"{fault}: line {', '.join(lines[:10])}{more}")
