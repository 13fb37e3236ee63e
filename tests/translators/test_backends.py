"""What a plugin's back end may declare, and what one that declares nothing still gets."""

import subprocess
import sys
from pathlib import Path

import pytest

import negprobe
from negprobe import NegprobeError
from negprobe.languages import Pair
from negprobe.protocols import NBest, Scoring
from negprobe.translators.catalogue import builtin_models
from negprobe.translators.loading import open_translator
from negprobe.translators.options import ModelOptions

PLUGINS = '''
from dataclasses import dataclass, field
from pathlib import Path
from negprobe.protocols import Likelihood, ModelInfo, Translation

class Server:
    """It has no folder, and answers with what it was told."""

    finds_model = True

    @dataclass(frozen=True)
    class Options:
        repeats: int
        temperature: float = 0.0
        key: str = field(default="", repr=False)

    def __init__(self, spec):
        self.spec = spec
        self.info = ModelInfo(spec.name, deterministic=spec.options.temperature == 0)

    def translate(self, sentences):
        mark = Path("hidden").read_text("utf-8") * self.spec.options.repeats
        return [Translation(("不" if "not" in text else "是") + mark) for text in sentences]

    def score(self, sources, targets):
        return [Likelihood(-len(target), 1) for target in targets]

    def close(self):
        Path("closed").touch()

class Local(Server):
    finds_model = False

specs = []

class Released:
    def __init__(self, spec):
        specs.append(spec)
        self.info = ModelInfo(spec.name)

    def translate(self, sentences):
        return [Translation("不好") for _ in sentences]

def released(spec):
    return Released(spec)
'''
SERVER = {"pair": "en-zh", "backend": "plugins_under_test:Server", "model": "chat:8b"}


@pytest.fixture(autouse=True)
def plugins(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("plugins_under_test.py").write_text(PLUGINS, "utf-8")
    Path("hidden").write_text("好", "utf-8")
    yield
    sys.modules.pop("plugins_under_test", None)


def translate(**options):
    (result,) = negprobe.translate(["It is not good."], **SERVER | options)
    return result.text


def test_a_back_end_without_a_folder_takes_its_own_option_and_is_closed(cli):
    assert translate(backend_option={"repeats": 2}) == "不好好"
    assert Path("closed").exists()
    Path("in.txt").write_text("It is not good.\n")
    flags = "translate --pair en-zh --input in.txt --backend plugins_under_test:Server"
    outcome = cli(f"{flags} --model chat:8b --backend-option repeats=3 --backend-option key=a=b")
    assert (outcome.status, outcome.out) == (0, "不好好好\n")


@pytest.mark.usefixtures("empty_cache")
@pytest.mark.parametrize(
    "folder", [{}, {"backend": "plugins_under_test:Local", "model": "builtin"}]
)
def test_answers_are_resumed_only_with_the_same_options(folder):
    assert translate(backend_option={"repeats": 1}, **folder) == "不好"
    Path("hidden").write_text("对", "utf-8")
    assert translate(backend_option=["repeats=1", "key=new"], resume=True, **folder) == "不好"
    assert translate(backend_option={"repeats": 2}, resume=True, **folder) == "不对对"
    assert translate(backend_option={"repeats": 1}, **folder) == "不对"


def test_a_run_signs_the_options_without_showing_them():
    def run(**options):
        chosen = {"repeats": 1, "key": "secret", **options}
        return negprobe.run(["It is not good."], perturb="remove", backend_option=chosen, **SERVER)

    steady = run()
    sampled = run(temperature=0.7)
    assert list(steady.rows.negation_lost) == [True]
    assert not steady.warnings
    assert steady.repeats is None
    assert [answer["original"] for answer in sampled.repeats["answers"]] == ["It is not good."]
    assert steady.signature != sampled.signature
    assert "secret" not in repr(steady.settings)


def test_a_plugin_that_scores_has_a_perplexity():
    result = negprobe.evaluate(["It is not."], ["不好"], backend_option={"repeats": 1}, **SERVER)
    assert result.perplexity == pytest.approx(7.389, abs=0.001)  # e squared


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, r"Field required\); check --backend-option repeats=VALUE"),
        ({"backend_option": ["repeats=many"]}, "valid integer.*repeats=VALUE"),
        ({"backend_option": ["repeat=2"]}, "did you mean 'repeats'"),
        ({"backend_option": ["repeats"]}, "write it as NAME=VALUE"),
        ({"model": None}, "give it with --model"),
        (
            {
                "backend": "plugins_under_test:released",
                "backend_option": ["a=1"],
                "model": "builtin",
            },
            "--backend-option has no effect on the back end",
        ),
        (
            {"backend": "auto", "backend_option": ["a=1"], "model": "builtin"},
            "--backend-option has no effect on a Hugging Face model",
        ),
    ],
)
def test_a_mistake_in_the_options_is_one_line(options, message):
    with pytest.raises(NegprobeError, match=message):
        translate(**options)


def test_a_plugin_from_the_released_manual_gets_its_folder_and_settings():
    told = {"beam": 2, "device": "cpu", "prefix": "p", "batch_size": 3, "timeout": 5.0}
    told |= {"preprocess": "chars", "target_preprocess": "words", "dtype": "int8"}
    backend = "plugins_under_test:released"
    assert translate(backend=backend, model="builtin", sockeye_python=Path("py"), **told) == "不好"
    (spec,) = sys.modules["plugins_under_test"].specs
    assert vars(spec) == told | {
        "name": "builtin-en-zh",
        "folder": builtin_models()["en-zh"],
        "pair": "en-zh",
        "sockeye_python": "py",
        "options": None,
    }


def test_both_engines_give_the_same_n_best_list_with_the_translation_first():
    sentences, lists = ["He is not answering the phone.", "word " * 300], []
    for backend in ["ctranslate2", "transformers"]:
        options = ModelOptions(model="builtin", backend=backend, device="cpu")
        with open_translator(Pair("en", "ja"), options, []) as translator:
            engine = translator.backend
            assert isinstance(engine, NBest) and isinstance(engine, Scoring)
            best, too_long = engine.n_best(sentences, 3)
            assert best[:1] == engine.translate(sentences[:1])
            assert len(set(best)) == 3
            assert [result.status for result in too_long] == ["too_long"]
            wider, _ = engine.n_best(sentences, 12)
            assert len(wider) == 12 > engine.info.beam
            assert best[:1] == engine.translate(sentences[:1])
            lists.append([best, wider[:6]])
    assert lists[0] == lists[1]


def test_the_flags_are_made_without_the_slow_libraries():
    code = "import sys, negprobe.cli; print(*{'pandas', 'pydantic', 'torch'} & set(sys.modules))"
    assert not subprocess.check_output([sys.executable, "-c", code], text=True).strip()
