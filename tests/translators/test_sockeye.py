import json
import math
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import negprobe
from negprobe import NegprobeError, NegprobeWarning
from negprobe.languages import Pair
from negprobe.protocols import ModelSpec
from negprobe.translators.loading import open_translator
from negprobe.translators.options import ModelOptions
from negprobe.translators.sockeye.environment import choose_environment
from negprobe.translators.sockeye.model import SockeyeFolder
from negprobe.translators.sockeye.translator import SockeyeTranslator

pytestmark = pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")

SENTENCES = ["We do not eat fish.", "They don't want bread.", "I do not like cake."]


def environment_of(model):
    return choose_environment(int((model / "version").read_text()[0]), None)


def directly(model, tool, *flags, lines=()):
    environment = environment_of(model)
    result = subprocess.run(
        [environment.python, "-m", tool, "--use-cpu", *map(str, flags)],
        input="".join(f"{line}\n" for line in lines),
        env=os.environ | environment.variables | {"PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    return result.stdout.splitlines()


def characters(text):
    return " ".join(text.replace(" ", "▁"))


def test_a_probe_gives_the_translations_of_sockeye_run_directly(sockeye_model):
    run = negprobe.run(
        SENTENCES, perturb=["shuffle", "remove"], pair="en-zh", model=sockeye_model, batch_size=4
    )
    sources = map(characters, [*run.rows.source, *run.rows.original])
    expected = directly(
        sockeye_model, "sockeye.translate", "-m", sockeye_model, "-b", 4, lines=sources
    )
    ours = [*run.rows.translation, *run.rows.original_translation]
    assert ours == [line.replace(" ", "") for line in expected]
    assert list(run.rows[run.rows.perturbation == "remove"].negation_lost) == [True] * 3
    assert "backend:sockeye|precision:float32|beam:4|preprocess:chars" in run.signature
    assert not psutil.Process().children(recursive=True)


def test_scores_are_sockeyes_and_long_input_is_not_cut(cli, sockeye_model):
    Path("in.txt").write_text(f"{SENTENCES[0]}\n\n{'a' * 161}\n{'a' * 160}\n")
    outcome = cli("translate --pair en-zh --input in.txt --beam 2 --scores --model", sockeye_model)
    flags = ["-m", sockeye_model, "-b", 2, "--output-type", "json"]
    (line,) = directly(sockeye_model, "sockeye.translate", *flags, lines=[characters(SENTENCES[0])])
    first, blank, too_long, longest = (line.split("\t") for line in outcome.out.splitlines())
    assert float(first[0]) == pytest.approx(json.loads(line)["score"], abs=1e-4)
    assert blank == too_long == ["", ""]
    assert longest[1]
    assert "too long for the model and left blank: line 3\n" in outcome.err


def test_an_n_best_list_is_sockeyes_from_a_wider_search(sockeye_model):
    flags = ["-m", sockeye_model, "-b", 6, "--nbest-size", 6, "--output-type", "json"]
    (line,) = directly(sockeye_model, "sockeye.translate", *flags, lines=[characters(SENTENCES[0])])
    with open_translator(Pair("en", "zh"), ModelOptions(model=sockeye_model), []) as translator:
        best, too_long = translator.backend.n_best([SENTENCES[0], "a" * 161], 6)
    expected = json.loads(line)
    assert [one.text for one in best] == [one.replace(" ", "") for one in expected["translations"]]
    assert best[0].score == pytest.approx(expected["score"], abs=1e-4)
    assert [one.status for one in too_long] == ["too_long"]


def test_perplexity_follows_from_sockeye_score_run_directly(sockeye_model):
    result = negprobe.evaluate(pair="en-zh", model=sockeye_model)
    source, target = (
        sockeye_model / f"training/validation.{side}" for side in ["source", "target"]
    )
    per_token = directly(
        sockeye_model, "sockeye.score", "-m", sockeye_model, "-s", source, "-t", target
    )
    lengths = [len(line.split()) + 1 for line in target.read_text(encoding="utf-8").splitlines()]
    loss = sum(float(score) * length for score, length in zip(per_token, lengths, strict=True))
    assert result.perplexity == pytest.approx(math.exp(loss / sum(lengths)), rel=2e-3)
    assert result.perplexity_lines == result.lines == len(lengths)


def test_one_process_serves_every_batch_and_its_death_is_one_clear_error(trained_sockeye):
    options = ModelOptions(model=trained_sockeye(3), batch_size=2)
    with open_translator(Pair("en", "zh"), options, SENTENCES) as cached:
        translator = cached.backend
        translator.translate(SENTENCES)
        (child,) = (one for one in psutil.Process().children() if "-m" in one.cmdline())
        assert translator.translate(SENTENCES) == translator.translate(SENTENCES[::-1])[::-1]
        child.send_signal(signal.SIGKILL)
        with pytest.raises(NegprobeError, match=r"Sockeye 3 was killed .* log ends: .*INFO"):
            translator.translate(SENTENCES)
    assert not psutil.Process().children(recursive=True)


def test_damaged_weights_are_reported_with_the_end_of_the_log(cli, sockeye_copy):
    (sockeye_copy / "params.best").write_bytes(b"")
    outcome = cli("run --perturb remove --pair en-zh --model", sockeye_copy)
    assert outcome.status == 2
    assert "Sockeye 3 failed with exit status 1; its log ends" in outcome.err
    assert "EOFError" in outcome.err.splitlines()[-1]
    assert not Path("runs").exists()


def test_a_folder_from_elsewhere_runs_in_the_users_environment(
    sockeye_model, tmp_path, monkeypatch
):
    foreign = tmp_path / "foreign"
    foreign.mkdir()
    for name in ["version", "config", "params.best", "vocab.src.0.json", "vocab.trg.0.json"]:
        (foreign / name).write_bytes((sockeye_model / name).read_bytes())
    with pytest.raises(NegprobeError, match=r"--preprocess \(the vocabulary looks like chars\)"):
        negprobe.translate(SENTENCES, pair="en-zh", model=foreign)
    with pytest.raises(NegprobeError, match=r"9\d% of the input's tokens are unknown.* 'do'"):
        negprobe.translate(SENTENCES, pair="en-zh", model=foreign, preprocess="words")

    environment = environment_of(sockeye_model)
    monkeypatch.setenv("PYTHONPATH", environment.variables["PYTHONPATH"])
    monkeypatch.setenv("NEGPROBE_CACHE", str(tmp_path / "unused"))
    options = {"preprocess": "chars", "sockeye_python": environment.python}
    (result,) = negprobe.translate(SENTENCES[:1], pair="en-zh", model=foreign, **options)
    assert "不" in result.text
    assert [file.name for file in (tmp_path / "unused").iterdir()] == ["translations.sqlite"]


def test_an_environment_without_the_right_sockeye_is_refused(trained_sockeye):
    with pytest.raises(NegprobeError, match="is not a Python that has Sockeye"):
        negprobe.translate(
            SENTENCES, pair="en-zh", model=trained_sockeye(3), sockeye_python=sys.executable
        )
    home = environment_of(trained_sockeye(2)).home
    with pytest.raises(NegprobeError, match=r"has Sockeye 2\.3\.24, but Sockeye 3 is needed"):
        negprobe.translate(SENTENCES, pair="en-zh", model=trained_sockeye(3), sockeye_python=home)


def test_a_failed_or_stopped_installation_is_never_used(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("NEGPROBE_CACHE", str(tmp_path))
    environment = choose_environment(3, None)
    with monkeypatch.context() as offline:
        offline.setenv("UV_OFFLINE", "1")
        offline.setenv("UV_NO_CACHE", "1")
        with pytest.raises(NegprobeError, match=r"could not be installed.*--sockeye-python"):
            environment.prepare()
    assert not environment.home.exists()
    leftover = Path(f"{environment.home}.partial", "sockeye-3.1.34.dist-info")
    leftover.mkdir(parents=True)
    environment.prepare()
    assert (environment.home / "sockeye" / "translate.py").exists()
    assert not leftover.parent.exists()
    assert "installing Sockeye 3.1.34" in caplog.text


def edit(name, old, new):
    def change(folder):
        text = (folder / name).read_text()
        assert old in text
        (folder / name).write_text(text.replace(old, new))

    return change


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (edit("version", "3.1.34", "1.18.115"), "from Sockeye '1.18.115'"),
        (edit("version", "3.1.34", "2.1.7"), "give --sockeye-python"),
        (edit("config", "num_source_factors: 1", "num_source_factors: 2"), "uses factors"),
        (edit("config", "config_data", "- ["), "damaged"),
        (lambda folder: (folder / "params.best").resolve().unlink(), "links to params.0"),
        (lambda folder: (folder / "vocab.trg.0.json").unlink(), "has no vocab.trg.0.json"),
    ],
)
def test_a_folder_that_cannot_be_used_is_refused_with_its_cause(sockeye_copy, change, cause):
    change(sockeye_copy)
    with pytest.raises(NegprobeError, match=cause):
        negprobe.translate(SENTENCES, pair="en-zh", model=sockeye_copy)


def test_an_output_that_sockeye_ends_by_force_is_truncated(sockeye_copy):
    config = sockeye_copy / "config"
    ratio = SockeyeFolder.read(sockeye_copy, "copy")
    text = config.read_text().replace(f"mean: {ratio.length_ratio}", "mean: 0.1")
    config.write_text(text.replace(f"std: {ratio.length_deviation}", "std: 0.04"))
    (result,) = negprobe.translate(["We do not like bread."], pair="en-zh", model=sockeye_copy)
    assert (len(result.text), result.status) == (3, "truncated")


def test_a_flag_for_the_other_kind_of_model_is_refused(sockeye_copy):
    with pytest.raises(NegprobeError, match="is no transformers model"):
        negprobe.translate(SENTENCES, pair="en-zh", model=sockeye_copy, backend="transformers")
    with pytest.raises(NegprobeError, match="--preprocess has no effect"):
        negprobe.translate(SENTENCES, pair="en-zh", model="builtin", preprocess="chars")


def test_many_unknown_tokens_draw_a_warning(sockeye_copy):
    with pytest.warns(NegprobeWarning, match=r"\d+% of the input's tokens are unknown"):
        negprobe.translate(["We do not eat QQQQ."], pair="en-zh", model=sockeye_copy)


def test_vocabulary_and_segmentation_change_the_tokenizers_hash(sockeye_copy, tmp_path):
    def info():
        spec = ModelSpec("m", sockeye_copy, "en-zh", 1, "cpu", None, preprocess=f"bpe:{codes}")
        return SockeyeTranslator(spec).info

    codes = tmp_path / "codes"
    codes.write_text("#version: 0.2\nn o\n")
    infos = [info()]
    for file, more in [(codes, b"no t\n"), (sockeye_copy / "vocab.trg.0.json", b" ")]:
        file.write_bytes(file.read_bytes() + more)
        infos.append(info())
    assert len({one.tokenizer for one in infos}) == 3
    assert len({one.weights for one in infos}) == 1
