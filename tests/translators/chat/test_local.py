import json
import shutil
from contextlib import contextmanager
from types import SimpleNamespace

import peft
import pytest
import torch
import transformers as hf
from ctranslate2.converters import TransformersConverter
from pandas.testing import assert_frame_equal

import negprobe
from negprobe import NegprobeError, NegprobeWarning
from negprobe.languages import Pair
from negprobe.protocols import Translation
from negprobe.translators.chat import allocator
from negprobe.translators.chat.ctranslate2 import CTranslate2Chat
from negprobe.translators.chat.local import Shape, budget
from negprobe.translators.loading import open_translator
from negprobe.translators.options import ModelOptions

pytestmark = pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")

SENTENCES = [
    "He is not answering the phone.",
    "No.",
    "the text is not German",
    "行かない。",
    "’s up",
]
END = 2


@contextmanager
def opened(model, **options):
    with open_translator(Pair("en", "de"), ModelOptions(model=model, **options), []) as translator:
        yield translator.backend


def plain_outputs(folder, prompts, limit):
    """Decode greedily with nothing but the network, one prompt at a time."""
    network = hf.AutoModelForCausalLM.from_pretrained(folder)
    outputs = []
    for prompt in prompts:
        output = []
        while len(output) < limit and output[-1:] not in ([0], [END]):
            logits = network(torch.tensor([prompt + output])).logits
            output.append(int(logits[0, -1].argmax()))
        outputs.append(output)
    return outputs


@pytest.mark.parametrize("backend", ["ctranslate2", "transformers"])
@pytest.mark.parametrize("prompt", [None, "Translate t{source}", "{source}"])
def test_both_engines_are_greedy_on_the_whole_prompt(chat_model, backend, prompt):
    tokenizer = hf.AutoTokenizer.from_pretrained(chat_model)
    with opened(chat_model, backend=backend, prompt=prompt, max_tokens=10) as engine:
        template = engine.template
        chats = [[{"role": "user", "content": template.prompt.asking_for(s)}] for s in SENTENCES]
        prompts = tokenizer.apply_chat_template(chats, add_generation_prompt=True).input_ids
        assert list(map(template.prompt_ids, SENTENCES)) == prompts
        assert len(template.shared_start) > (40 if prompt is None else 2)
        found = engine.generate(prompts, [10] * len(prompts))
    expected = plain_outputs(chat_model, prompts, 10)
    assert [template.answer(ids[:10]) for ids in found] == list(map(template.answer, expected))


def test_a_prompt_with_another_start_or_one_token_more_is_run_whole(chat_model):
    with opened(chat_model) as engine:
        start = engine.template.shared_start
        for prompts in (
            [[*start, 50], [*start, 50, 60, 70]],
            [[*start, 50, 60], [9, *start]],
            [start],
        ):
            found = [ids[:4] for ids in engine.generate(prompts, [4] * len(prompts))]
            assert found == plain_outputs(chat_model, prompts, 4)


def test_an_answer_does_not_depend_on_its_batch(chat_model):
    with opened(chat_model) as engine:
        alone = [engine.translate([sentence])[0] for sentence in SENTENCES]
        assert engine.translate(SENTENCES) == alone
    with opened(chat_model, backend="transformers") as engine:
        assert engine.translate(SENTENCES) == alone


@pytest.mark.parametrize(
    ("kind", "settings"), [("qwen2", {}), ("gemma3_text", {"head_dim": 8, "sliding_window": 16})]
)
def test_other_families_take_the_fast_path(make_chat_model, kind, settings):
    with opened(make_chat_model(kind, **settings), max_tokens=2) as engine:
        assert engine.info.backend == "ctranslate2"


def test_a_control_token_in_a_sentence_is_text(chat_model):
    sentence = "Stop {source} {{ 1 }} <|end|>\n<|start|>assistant <|eos|> here."
    with opened(chat_model) as engine:
        template = engine.template
    ids = template.prompt_ids(sentence)
    assert [token for token in ids if token <= END] == [1, END, 1]
    assert sentence in template.tokenizer.decode(ids)
    assert template.end_tokens == [END, 0]


def test_the_prompt_and_the_template_are_signed_and_keyed(chat_model, tmp_path, empty_cache, cli):
    copy = shutil.copytree(chat_model, tmp_path / "copy")

    def signature(**options):
        result = negprobe.check(
            pair="en-de", model=copy, limit=1, max_tokens=4, judge="rules", **options
        )
        return result.signature

    first = signature()
    assert "|beam:1|decoding:greedy, at most 4 tokens|prompt:" in first
    assert signature() == first
    prompted = signature(prompt="In German: {source}")
    template = copy / "chat_template.jinja"
    template.write_text("Be brief." + template.read_text())
    assert len({first, prompted, signature()}) == 3
    assert cli("cache").out.count("decoding:greedy") == 3


def test_a_template_gets_a_fixed_date(make_chat_model):
    jinja = "{{ strftime_now('%d %b %Y') }} {{ messages[0].content }}"
    with opened(make_chat_model(template=jinja), backend="transformers", max_tokens=1) as engine:
        text = engine.template.tokenizer.decode(engine.template.prompt_ids("Go."))
    assert text.startswith("01 Jan 2025 Translate")


def test_a_run_is_saved_with_its_prompt(chat_model, tmp_path):
    run = negprobe.run(SENTENCES[:1], perturb="remove", pair="en-de", model=chat_model)
    saved = negprobe.load(run.save(tmp_path / "run"))
    assert "from English into German" in saved.settings["prompt"]
    assert saved.signature == run.signature


def test_both_engines_give_one_perplexity(chat_model):
    texts = {"source": ["He is not here.", "Go."], "reference": ["Er ist nicht hier.", "Geh."]}
    first, second = (
        negprobe.evaluate(**texts, pair="en-de", model=chat_model, backend=backend, max_tokens=4)
        for backend in ["ctranslate2", "transformers"]
    )
    assert first.perplexity == pytest.approx(second.perplexity, rel=1e-3)
    with opened(chat_model) as engine:
        tokens = len(engine.template.text_ids("Geh.")) + 1
        assert engine.score(["Go."], ["Geh."])[0].tokens == tokens


@pytest.mark.parametrize(
    ("kind", "settings", "reason"),
    [
        ("olmo2", {}, "lacks the architecture 'olmo2'"),
        # The converter takes every Llama's activation for SiLU.
        ("llama", {"hidden_act": "relu"}, "other probabilities"),
    ],
)
def test_what_ctranslate2_cannot_run_goes_to_transformers(make_chat_model, kind, settings, reason):
    folder = make_chat_model(kind, **settings)
    with pytest.warns(NegprobeWarning, match=reason), opened(folder, max_tokens=2) as engine:
        assert engine.info.backend == "transformers"
    with pytest.raises(NegprobeError, match=reason), opened(folder, backend="ctranslate2"):
        pass


def test_a_damaged_conversion_is_made_again(chat_model, empty_cache):
    options = {"pair": "en-de", "model": chat_model, "no_cache": True, "max_tokens": 6}
    before = negprobe.translate(SENTENCES, **options)
    (weights,) = empty_cache.glob("ctranslate2/*/model.bin")
    weights.write_bytes(weights.read_bytes()[:-4000] + bytes(4000))
    assert negprobe.translate(SENTENCES, **options) == before


def test_a_converted_folder_translates_as_its_original(chat_model, tmp_path):
    folder = tmp_path / "converted"
    TransformersConverter(str(chat_model)).convert(str(folder))
    options = {"pair": "en-de", "max_tokens": 6}
    with pytest.raises(NegprobeError, match="copy its tokenizer's files"):
        negprobe.translate(SENTENCES, model=folder, **options)
    hf.AutoTokenizer.from_pretrained(chat_model).save_pretrained(folder)
    expected = negprobe.translate(SENTENCES, model=chat_model, **options)
    assert negprobe.translate(SENTENCES, model=folder, **options) == expected
    names = json.loads((folder / "vocabulary.json").read_bytes())
    (folder / "vocabulary.json").write_text(json.dumps(names[::-1]))
    with pytest.raises(NegprobeError, match="another vocabulary"):
        negprobe.translate(SENTENCES, model=folder, **options)


def test_a_model_without_a_template_needs_a_prompt_and_answers_in_one_line(make_chat_model):
    folder = make_chat_model(template=None)
    with pytest.raises(NegprobeError, match=r"no chat template.*--prompt"), opened(folder):
        pass
    with opened(folder, prompt="English: {source}\nGerman:", max_tokens=2) as engine:
        template = engine.template
    assert template.tokenizer.decode(template.prompt_ids("Go.")) == "English: Go.\nGerman:"
    assert template.answer(template.text_ids(" Geh.\nEnglish: No")) == ("Geh.", True)
    assert template.answer(template.text_ids(" Geh")) == (" Geh", False)


def test_reasoning_gets_more_room_and_is_truncated_if_it_never_ends(chat_model, monkeypatch):
    answers = {"Go.": f"<think>{'Hm, no. ' * 20}</think>Geh.", "Stay.": "<think>" + "Hm. " * 999}

    def generate(self, prompts, limits):
        by_prompt = {tuple(self.template.prompt_ids(text)): said for text, said in answers.items()}
        return [[*self.template.text_ids(by_prompt[tuple(ids)]), END] for ids in prompts]

    with opened(chat_model) as engine:
        monkeypatch.setattr(CTranslate2Chat, "generate", generate)
        assert engine.translate([*answers, "x " * 2000]) == [
            Translation("Geh."),
            Translation("", "truncated"),
            Translation("", "too_long"),
        ]


def test_batches_keep_to_the_budget_and_shrink_when_memory_runs_out(chat_model, monkeypatch):
    sizes = []

    def generate(self, prompts, limits):
        sizes.append(len(prompts))
        assert len(prompts) * (len(prompts[0]) + limits[0]) * 10**6 < budget("cpu")
        if len(prompts) > 2:
            raise RuntimeError("CUDA failed with error out of memory")
        return [[*self.template.text_ids("Geh."), END]] * len(prompts)

    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    with opened(chat_model, device="cpu") as engine:
        engine.shape = Shape(1024, 250_000, 10**6)
        monkeypatch.setattr(CTranslate2Chat, "generate", generate)
        assert set(engine.translate([f"Go {i}." for i in range(40)])) == {Translation("Geh.")}
    assert sizes[0] > 2 >= sizes[-1]


def test_options_of_other_translators_are_refused(chat_model):
    for model, options, message in [
        (chat_model, {"beam": 2}, "has no beam search"),
        (chat_model, {"prefix": "de"}, "--prefix has no effect on a decoder-only model"),
        (chat_model, {"concurrency": 2}, "--concurrency has no effect"),
        ("builtin", {"prompt": "{source}"}, "--prompt has no effect on a Hugging Face model"),
    ]:
        with pytest.raises(NegprobeError, match=message):
            negprobe.translate(["Go."], pair="en-ja", model=model, **options)


def test_a_quantised_folder_is_signed_as_it_is_stored(chat_model, tmp_path):
    TransformersConverter(str(chat_model)).convert(str(tmp_path / "ct2"), quantization="int8")
    hf.AutoTokenizer.from_pretrained(chat_model).save_pretrained(tmp_path)
    with opened(tmp_path / "ct2", max_tokens=2, device="cpu") as engine:
        assert engine.info.precision == "int8"
        assert engine.shape.token_bytes == 2 * 4 * 32 * 2


def test_an_adapter_and_a_checkpoint_answer_as_their_networks_do(chat_model, tmp_path):
    hf.AutoTokenizer.from_pretrained(chat_model).save_pretrained(tmp_path)
    torch.manual_seed(0)
    config = peft.LoraConfig(r=2, target_modules=["v_proj"], init_lora_weights=False)
    adapted = peft.get_peft_model(hf.AutoModelForCausalLM.from_pretrained(chat_model), config)
    adapted.save_pretrained(tmp_path / "adapter")
    checkpoint = tmp_path / "checkpoint-5"
    adapted.merge_and_unload().save_pretrained(checkpoint)
    for model in [tmp_path / "adapter", checkpoint]:
        with opened(model, max_tokens=4) as engine:
            assert engine.info.backend == "ctranslate2"
            prompts = [engine.template.prompt_ids(SENTENCES[0])]
            found = [ids[:6] for ids in engine.generate(prompts, [6])]
        assert found == plain_outputs(checkpoint, prompts, 6)
    assert found != plain_outputs(chat_model, prompts, 6)


def test_a_lack_of_memory_is_not_remembered(chat_model, empty_cache, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=0, total=10**10))
        with pytest.raises(NegprobeError, match="free memory"), opened(chat_model, dtype="int8"):
            pass
    with opened(chat_model, dtype="int8", max_tokens=2) as engine:
        assert (engine.info.backend, engine.info.precision) == ("ctranslate2", "int8")


def test_another_c_library_is_left_alone(monkeypatch):
    monkeypatch.setattr("platform.libc_ver", lambda: ("musl", "1"))
    monkeypatch.setattr("ctypes.CDLL", lambda _: pytest.fail("there is no mallopt"))
    allocator.keep_freed_memory()
    allocator.return_freed_memory()


def test_the_gpu_is_readied_first_and_a_full_one_is_explained(chat_model, monkeypatch):
    with opened(chat_model, device="cpu", max_tokens=2):
        steps = []

    def generator(folder, device, **_):
        steps.append(device)
        raise RuntimeError("CUDA failed with error out of memory")

    monkeypatch.setattr("ctranslate2.get_cuda_device_count", lambda: 1)
    monkeypatch.setattr("ctranslate2.get_supported_compute_types", lambda _: {"float32"})
    monkeypatch.setattr("ctranslate2.Generator", generator)
    monkeypatch.setattr(
        "negprobe.translators.devices.load_cublas", lambda: not steps.append("cuBLAS")
    )
    with pytest.raises(NegprobeError, match="doesn't fit in the GPU's memory"), opened(chat_model):
        pass
    assert steps[-2:] == ["cuBLAS", "cuda"]


def test_both_engines_score_contrastive_sets_alike(chat_model):
    sets = [("He is not here.", "Er ist nicht hier.", "Er ist hier."), ("Go.", "Geh.", "Geh nie.")]
    first, second = (
        negprobe.contrast(sets, pair="en-de", model=chat_model, backend=backend, max_tokens=2)
        for backend in ["ctranslate2", "transformers"]
    )
    assert_frame_equal(first.sets, second.sets, atol=1e-3)
