"""The back end: a checkpoint, converted if it hasn't been, on a device that can run it."""

import ctranslate2

from negprobe.errors import NegprobeError
from negprobe.protocols import ModelSpec
from negprobe.translators.ctranslate2.engine import Engine, gpu_obstacle
from negprobe.translators.ctranslate2.store import Unconvertible, converted
from negprobe.translators.folder import model_info


class Unsuitable(NegprobeError):
    def __init__(self, spec: ModelSpec, reason: str) -> None:
        remedy = "drop --dtype int8" if spec.dtype == "int8" else "use --backend transformers"
        super().__init__(f"CTranslate2 can't run the model {spec.name!r}: {reason}; {remedy}")
        self.reason = reason


class CTranslate2Translator(Engine):
    def __init__(self, spec: ModelSpec) -> None:
        obstacle = None if spec.device == "cpu" else gpu_obstacle()
        if obstacle and spec.device == "cuda":
            raise Unsuitable(spec, obstacle)
        device = "cpu" if obstacle or spec.device == "cpu" else "cuda"
        if spec.dtype not in ctranslate2.get_supported_compute_types(device):
            raise Unsuitable(spec, f"CTranslate2 has no {spec.dtype} on this {device} device")
        try:
            folder, task = converted(spec)
        except Unconvertible as error:
            raise Unsuitable(spec, str(error)) from error
        super().__init__(spec, folder, task, device)
        self.info = model_info(
            spec, "ctranslate2", f"{ctranslate2.__version__}, {device}", task.prefix
        )
