"""Whole models in the cache folder, for folders that hold only a part of one."""

import shutil
from collections.abc import Callable
from pathlib import Path

from negprobe.errors import NegprobeError
from negprobe.files import cache_folder, remembered_hash
from negprobe.translators.derived import ASSEMBLED, made_once
from negprobe.translators.model_files import (
    ADAPTER_CONFIG,
    FACTS_FILE,
    adapter_files,
    is_ctranslate2,
    link_or_copy,
    read_json,
    setup_hash,
    tokenizer_files,
    weight_files,
    weights_hash,
)

_TRAINER_FILES = ("trainer_state.json", "training_args.bin")


def with_tokenizer(folder: Path, name: str) -> Path:
    """Give `folder`, or links to its files and to the tokenizer that it has left in its parent."""
    borrowed = _parents_tokenizer(folder, name) if weight_files(folder) else []
    if not borrowed:
        return folder
    # The optimizer's state is larger than the model, and of no use here.
    own = [file for file in folder.resolve().iterdir() if file.is_file() and file.suffix != ".pt"]
    files = {file.name: file for file in [*borrowed, *own] if not file.name.startswith(".")}

    def link(out: Path) -> None:
        for file in files.values():
            link_or_copy(file, out)

    contents = [weights_hash(folder), setup_hash(folder), remembered_hash(borrowed)]
    return _assembled([sorted(files.values()), contents], link, name)


def merged_model(adapter: Path, base: Path, name: str) -> Path:
    """Give a model that has the adapter's weights added to the base's."""
    if not adapter_files(adapter):
        raise NegprobeError(
            f"the PEFT adapter {name!r} has no adapter_model.safetensors; save or download it again"
        )
    if is_ctranslate2(base):
        raise NegprobeError(
            f"the base of the PEFT adapter {name!r} is converted for CTranslate2; "
            f"name the original model in {ADAPTER_CONFIG}"
        )
    tokenizer = (
        tokenizer_files(adapter) or _parents_tokenizer(adapter, name) or tokenizer_files(base)
    )
    if not tokenizer:
        raise NegprobeError(
            f"neither the PEFT adapter {name!r} nor its base has a tokenizer; save it in either"
        )
    copied = [*tokenizer, *base.glob(FACTS_FILE)]

    def make(out: Path) -> None:
        from negprobe.translators.huggingface.adapters import merge

        for file in copied:
            shutil.copyfile(file, out / file.name)
        merge(adapter, base, out, name)

    files = [adapter / ADAPTER_CONFIG, *adapter_files(adapter)]
    contents = [
        remembered_hash(files),
        weights_hash(base),
        setup_hash(base),
        remembered_hash(copied),
    ]
    return _assembled(contents, make, name)


def _parents_tokenizer(folder: Path, name: str) -> list[Path]:
    """List the tokenizer of the parent, if the folder has none and was made from that model."""
    folder = folder.resolve()
    if tokenizer_files(folder):
        return []
    # A converted model's vocabulary is compared with the tokenizer when it is loaded.
    if is_ctranslate2(folder):
        return tokenizer_files(folder.parent)
    is_trainers = any((folder / file).exists() for file in _TRAINER_FILES)
    if not is_trainers and not folder.name.startswith("checkpoint"):
        return []
    files = [place / "config.json" for place in [folder, folder.parent]]
    configs = [read_json(file, name) for file in files if file.exists()]
    kinds = {repr([config.get("model_type"), config.get("vocab_size")]) for config in configs}
    return tokenizer_files(folder.parent) if len(kinds) <= 1 else []


def _assembled(made_from: object, make: Callable[[Path], None], name: str) -> Path:
    try:
        return made_once(ASSEMBLED, made_from, make)
    except OSError as error:
        raise NegprobeError(
            f"the model {name!r} can't be put together in {cache_folder() / ASSEMBLED} "
            f"({error.strerror or error}); make room there, or move it with NEGPROBE_CACHE"
        ) from error
