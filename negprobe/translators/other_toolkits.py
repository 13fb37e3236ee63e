"""Recognising the models of Argos Translate and Marian, and giving the --command that runs one."""

import json
import shlex
import zipfile
from contextlib import suppress
from pathlib import Path

from negprobe.errors import NegprobeError
from negprobe.translators.devices import cores
from negprobe.translators.model_files import is_sockeye, weight_files

_METADATA_BYTES = 1_000_000


def refuse_argos(path: Path, name: str) -> None:
    """Refuse an .argosmodel file, or the folder that it unpacks to."""
    if not (found := _argos_package(path)):
        return
    package, source, target = found
    # Argos runs any package of the pair that is in its folder, so this one gets a folder to itself.
    home = Path.cwd() / f"argos-{package.stem}"
    if package.is_file():
        install = shlex.join(["unzip", str(package), "-d", str(home)])
    else:
        install = f"mkdir {_quoted(home)} && cp -R {_quoted(package)} {_quoted(home)}"
    translate = shlex.join(["argos-translate", "--from-lang", source, "--to-lang", target])
    # sed drops the blank line that argos-translate adds at the end.
    script = f"ARGOS_PACKAGES_DIR={_quoted(home)} {translate} | sed -n -e N -e P -e D"
    raise NegprobeError(
        f"the model {name!r} is an Argos Translate package; install argostranslate, "
        f"run `{install}`, and give {_flag(_in_shell(script))}"
    )


def refuse_marian(path: Path, name: str) -> None:
    """Refuse the .npz file of a model that Marian itself trained, or its folder."""
    folder = (path if path.is_dir() else path.parent).absolute()
    models = [file for file in sorted(folder.glob("*.npz")) if "optimizer" not in file.name]
    if path.is_file():
        models = [path.absolute()] if path.absolute() in models else []
    elif weight_files(folder) or is_sockeye(folder) or (folder / "config.json").exists():
        return
    if not models:
        return
    # Without --cpu-threads, a Marian that was built for GPUs aborts where there is none.
    threads = ["--cpu-threads", str(cores())]
    command = shlex.join(["marian-decoder", *_marian_arguments(folder, models), *threads])
    source, target = folder / "source.spm", folder / "target.spm"
    has_own_steps = not any(folder.glob("*.spm"))
    # An OPUS-MT model reads and writes pieces. Others have SentencePiece for their vocabulary.
    if source.exists() and target.exists() and any(folder.glob("*vocab*.yml")):
        command = _in_shell(
            f"spm_encode --model {_quoted(source)} | {command} | "
            f"spm_decode --model {_quoted(target)}"
        )
    elif has_own_steps:
        command = _in_shell(f"PREPROCESS | {command} | POSTPROCESS")
    raise NegprobeError(
        f"the model {name!r} is a native Marian model; convert it with "
        f"ct2-{'opus-mt' if (folder / 'decoder.yml').exists() else 'marian'}-converter, "
        f"or install Marian and give {_flag(command)}"
        + (", with the steps that its training text had" if has_own_steps else "")
    )


def _marian_arguments(folder: Path, models: list[Path]) -> list[str]:
    # Training names the best checkpoint, such as model.npz.best-bleu.npz, after its metric.
    model = min(models, key=lambda file: ("best" not in file.name, len(file.name)))
    configs = [model.with_name(f"{model.name}.decoder.yml"), folder / "decoder.yml"]
    if config := next(filter(Path.exists, configs), None):
        return ["-c", str(config)]
    found = sorted(folder.glob("*vocab*.yml")) or sorted(folder.glob("*.spm"))
    # The names of two vocabularies don't say which is the source's.
    vocabularies = found * 2 if len(found) == 1 else ["SOURCE_VOCABULARY", "TARGET_VOCABULARY"]
    return ["-m", str(model), "-v", *map(str, vocabularies)]


def _argos_package(path: Path) -> tuple[Path, str, str] | None:
    """Give the package that `path` is or holds, and its two languages."""
    with suppress(OSError, ValueError, LookupError, TypeError, RuntimeError, zipfile.BadZipFile):
        if path.is_file():
            with zipfile.ZipFile(path) as archive:
                (file,) = (file for file in archive.namelist() if file.endswith("/metadata.json"))
                with archive.open(file) as stream:
                    package, text = path, stream.read(_METADATA_BYTES)
        elif weight_files(path):
            return None
        else:
            (weights,) = [*path.glob("model/model.bin")] or path.glob("*/model/model.bin")
            package = weights.parents[1]
            text = (package / "metadata.json").read_bytes()
        metadata = json.loads(text)
        return package.resolve(), str(metadata["from_code"]), str(metadata["to_code"])
    return None


def _quoted(path: Path) -> str:
    return shlex.quote(str(path))


def _in_shell(script: str) -> str:
    """Double quotes are easier to read inside the flag's single ones, where they are safe."""
    return shlex.join(["sh", "-c", script]) if "'" in script else f'sh -c "{script}"'


def _flag(command: str) -> str:
    return f"--command {shlex.quote(command)}"
