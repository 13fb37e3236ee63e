"""The model that a fine-tuning starts from."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import yaml

from negprobe.errors import NegprobeError, warn
from negprobe.files import remembered_hash, user_path
from negprobe.languages import Pair
from negprobe.translators.backends import locate
from negprobe.translators.model_files import (
    is_ctranslate2,
    is_sockeye,
    read_json,
    setup_hash,
    training_facts,
    weights_hash,
)
from negprobe.translators.other_toolkits import refuse_argos, refuse_marian
from negprobe.translators.sockeye.model import WEIGHTS, SockeyeFolder

_USUAL_UNKNOWN = 0.05


@dataclass(frozen=True)
class BaseModel:
    name: str
    """The hub name, 'builtin', or the folder's name without the path that leads to it."""
    folder: Path
    backend: str
    weights: str
    """The hash of the weights, as a signature has it."""
    licence: str | None

    @property
    def identity(self) -> list[str]:
        return [self.weights, setup_hash(self.folder)]


def find_base(model: str | os.PathLike[str], pair: Pair, out: Path) -> BaseModel:
    """Find the model of --init, and refuse one that can't be fine-tuned for `pair` in `out`."""
    if not isinstance(model, str | os.PathLike):
        raise NegprobeError("--init is not a name or a folder; give a Marian or Sockeye model")
    name, folder = locate(pair, model)
    is_local = model != "builtin" and user_path(model).is_dir()
    given = user_path(model) if is_local else folder
    if out.resolve().is_relative_to(given.resolve()):
        raise NegprobeError(f"--out would write into the model {name!r}; give another --out")
    trained_for = training_facts(folder, name).get("pair", str(pair))
    if trained_for != str(pair):
        raise NegprobeError(
            f"the model {name!r} was trained for {trained_for}, not {pair}; check --pair"
        )
    if is_sockeye(folder):
        backend = "sockeye2" if SockeyeFolder.read(folder, name).generation == 2 else "sockeye"
        weights = remembered_hash([folder / WEIGHTS])
    else:
        _require_marian(folder, name)
        backend, weights = "marian", weights_hash(folder)
    public_name = given.resolve().name if is_local else os.fspath(model)
    card = given / "README.md" if is_local or model == "builtin" else _card_on_hub(name)
    return BaseModel(public_name, folder, backend, weights, _licence(card) if card else None)


def require_known(unknown_share: float, most: float, side: str, flags: str) -> None:
    """Refuse a text that the base can't spell, since it would learn to read or write <unk>."""
    message = (
        f"{unknown_share:.0%} of the {side}'s tokens are unknown to the model of --init, "
        f"whose vocabulary stays as it is; check {flags}"
    )
    if unknown_share > most:
        raise NegprobeError(message)
    if unknown_share > _USUAL_UNKNOWN:
        warn(message)


def _require_marian(folder: Path, name: str) -> None:
    refuse_argos(folder, name)
    refuse_marian(folder, name)
    if is_ctranslate2(folder):
        raise NegprobeError(
            f"the model {name!r} is converted for CTranslate2, and can't be trained; "
            "give --init the checkpoint that it was made from"
        )
    kind = read_json(folder / "config.json", name).get("model_type")
    if kind != "marian":
        raise NegprobeError(
            f"the model {name!r} is of type {kind!r}; give --init a Marian or Sockeye model"
        )


def _card_on_hub(name: str) -> Path | None:
    from huggingface_hub import hf_hub_download

    repository, _, revision = name.partition("@")
    with suppress(Exception):  # the hub client passes on its HTTP library's exceptions
        return Path(hf_hub_download(repository, "README.md", revision=revision or None))
    return None


def _licence(card: Path) -> str | None:
    """Read the licence from the header of a model card."""
    with suppress(OSError, ValueError, TypeError, LookupError, yaml.YAMLError):
        before, header, _ = card.read_text("utf-8-sig").split("---", 2)
        licence = None if before.strip() else yaml.load(header, yaml.BaseLoader)["license"]
        return ", ".join(licence) if isinstance(licence, list) else str(licence or "") or None
    return None
