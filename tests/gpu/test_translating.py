import pytest
import torch
from transformers import MarianMTModel, MarianTokenizer

from negprobe.languages import Pair
from negprobe.protocols import ModelSpec
from negprobe.translators.catalogue import builtin_models
from negprobe.translators.devices import choose_device, gpu_obstacle
from negprobe.translators.huggingface.ctranslate2 import CTranslate2Translator, Unsuitable
from negprobe.translators.huggingface.transformers import TransformersTranslator
from negprobe.translators.loading import open_translator
from negprobe.translators.options import ModelOptions

pytestmark = pytest.mark.gpu

FOLDER = builtin_models()["en-zh"]
SENTENCES = [
    "He is not answering the phone.",
    "not He is answering the phone.",
    "We waited for an hour in the cold, but the doctor did not come to the house.",
    "I can not swim.",
]


def spec(device, beam=1, dtype="float32"):
    return ModelSpec("builtin-en-zh", FOLDER, "en-zh", beam, device, None, dtype=dtype)


def texts(translator, sentences=SENTENCES):
    return [result.text for result in translator.translate(sentences)]


def require_ctranslate2(device):
    if device == "cuda" and (obstacle := gpu_obstacle()):
        pytest.skip(obstacle)


@pytest.fixture(params=["ctranslate2", "transformers"])
def backend(request, device):
    if request.param == "transformers":
        return TransformersTranslator
    require_ctranslate2(device)
    return CTranslate2Translator


def test_auto_takes_the_gpu_for_torch_and_for_ctranslate2(device):
    name = "auto" if device == "cuda" else device
    assert choose_device(name).type == device
    require_ctranslate2(device)
    with open_translator(Pair("en", "zh"), ModelOptions(model="builtin", device=name), []) as found:
        assert found.info.backend == "ctranslate2"
        assert device in found.info.engine


@pytest.mark.parametrize("beam", [1, 4])
def test_translations_equal_those_of_transformers_on_the_cpu(backend, device, beam):
    tokenizer = MarianTokenizer.from_pretrained(FOLDER)
    model = MarianMTModel.from_pretrained(FOLDER, dtype=torch.float32)
    inputs = tokenizer(SENTENCES, padding=True, return_tensors="pt")
    outputs = model.generate(**inputs, num_beams=beam)
    translator = backend(spec(device, beam))
    assert device in translator.info.engine
    assert texts(translator) == tokenizer.batch_decode(outputs, skip_special_tokens=True)


def test_scores_equal_those_on_the_cpu(backend, device):
    targets = ["他不接电话。"] * len(SENTENCES)
    expected, found = (
        [score.log_probability for score in translator.score(SENTENCES, targets)]
        for translator in [TransformersTranslator(spec("cpu")), backend(spec(device))]
    )
    assert found == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_half_precision_keeps_a_plain_negation(backend, device, dtype):
    try:
        translator = backend(spec(device, dtype=dtype))
    except Unsuitable as error:
        pytest.skip(error.reason)
    assert translator.info.precision == dtype
    assert "不" in texts(translator)[-1]


def test_a_full_gpu_halves_the_batch(limit_memory):
    sentences = [f"We did not eat {n} of the cakes that she had made." for n in range(1500)]
    translator = TransformersTranslator(spec("cuda", beam=4))
    torch.cuda.reset_peak_memory_stats()
    expected = texts(translator, sentences)
    failures = torch.cuda.memory_stats()["num_ooms"]
    limit_memory((torch.cuda.max_memory_allocated() - torch.cuda.memory_allocated()) // 2)
    same = map(str.__eq__, texts(translator, sentences), expected)
    # The size of a batch can tip a near tie.
    assert sum(same) >= 0.99 * len(sentences)
    assert torch.cuda.memory_stats()["num_ooms"] > failures
