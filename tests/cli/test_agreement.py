"""Each command takes what its function takes, and gives what its function gives."""

import inspect
import json
from dataclasses import asdict, fields
from pathlib import Path

import pandas as pd
import pytest
import typer

import negprobe
from negprobe import scope
from negprobe.cli import app
from negprobe.translators.options import ModelKeywords, ModelOptions

pytestmark = pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")

FUNCTIONS = {
    "check": [negprobe.check],
    "run": [negprobe.run],
    "perturb": [negprobe.perturb],
    "translate": [negprobe.translate],
    "detect": [negprobe.detect],
    "audit": [negprobe.audit],
    "evaluate": [negprobe.evaluate],
    "contrast": [negprobe.contrast],
    "compare": [negprobe.compare],
    "augment": [negprobe.augment],
    "train": [negprobe.train],
    "plot": [negprobe.plot],
    "report": [negprobe.table, negprobe.Run.export],
    "scope predict": [scope.load_resolver],
    "scope train": [scope.train, scope.ModelSettings],
    "scope evaluate": [scope.evaluate],
    "scope crossval": [scope.CrossvalSettings, scope.ModelSettings],
    "scope agreement": [scope.agreement],
}
WITHOUT_FUNCTION = {"list", "cache"}
ONLY_OUTPUT = {
    "check": {"out", "overwrite", "export"},
    "run": {"out", "overwrite", "export", "fail_over"},
    "translate": {"scores"},
    "audit": {"worst", "out"},
    "compare": {"show", "out", "fail_over"},
    "train": {"dry_run"},
    "plot": {"out", "signed"},
    "report": {"out", "rows"},
    # A resolver takes strings or annotated sentences, so reading them is the caller's part.
    "scope predict": {"file", "corpus", "column", "encoding", "split_sentences"},
}
KEYWORDS = {
    "audit": {"file": "table"},
    "evaluate": {"file": "table"},
    "augment": {"file": "pairs"},
    "train": {"file": "pairs"},
    "report": {"kind": "format"},
    "scope predict": {"lang": "language"},
    "scope crossval": {"fold": "folds", "train_on": "training_sets"},
}
OTHER_DEFAULTS = {
    # The command chooses a table's format by the ending of --out.
    "report": {"table", "kind"},
    # A flag that may be repeated is None until it is given.
    "scope train": {"dev"},
    "scope crossval": {"fold", "train_on"},
    # The function has no default for these. One file alone is `corpus_counts`.
    "scope predict": {"model"},
    "scope agreement": {"second"},
}
ONLY_PYTHON = {"progress", "ax", "self", "settings"}


def commands(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
        else:
            yield prefix + name, command


COMMANDS = dict(commands(typer.main.get_command(app)))


def keywords_of(name):
    """Each keyword of a command's functions, with its default."""
    found = {}
    for function in FUNCTIONS[name]:
        for keyword, parameter in inspect.signature(function).parameters.items():
            if parameter.kind is parameter.VAR_KEYWORD:
                model = {field.name: field.default for field in fields(ModelOptions)}
                found |= {key: model[key] for key in ModelKeywords.__annotations__}
            elif keyword not in ONLY_PYTHON and parameter.annotation is not scope.ModelSettings:
                found[keyword] = parameter.default
    return found


def test_every_command_is_checked():
    assert set(COMMANDS) == set(FUNCTIONS) | WITHOUT_FUNCTION


@pytest.mark.parametrize("name", FUNCTIONS)
def test_flags_and_keywords_have_the_same_names_and_defaults(name):
    keywords, renamed = keywords_of(name), {"file": "sentences"} | KEYWORDS.get(name, {})
    flags = {
        flag.name: inspect.Parameter.empty if flag.required else flag.default
        for flag in COMMANDS[name].params
        if flag.name not in {"as_json", *ONLY_OUTPUT.get(name, [])}
    }
    assert {renamed.get(flag, flag) for flag in flags} == set(keywords)
    differing = {
        flag for flag, default in flags.items() if default != keywords[renamed.get(flag, flag)]
    }
    assert differing == OTHER_DEFAULTS.get(name, set())


TOKENS = "I do n't like tea .\nShe can 't swim .\nThis is my book .\n"
TABLE = "id;note;text\n1;ok;I don’t like tea.\n2;ok;\n3;ok;The café is not open.\n"
PARAGRAPHS = "I like tea. I do not like milk.\n\nHe is not here. She left.\n"
INPUTS = {
    "tokens": ("a.txt", TOKENS, {}),
    "kept tokens": ("a.txt", TOKENS, {"keep_tokens": True}),
    "table": ("a.csv", TABLE, {"column": "text", "encoding": "cp1252"}),
    "paragraphs": ("a.txt", PARAGRAPHS, {"split_sentences": True}),
}
BUILTIN = {"pair": "en-ja", "model": "builtin", "beam": 1}


@pytest.fixture
def command(cli):
    """Run a command with a function's keywords as its flags, and return what it prints."""

    def call(name, **keywords):
        flags = []
        for keyword, value in keywords.items():
            flags += ["--" + keyword.replace("_", "-"), *([] if value is True else [value])]
        outcome = cli(name, *flags)
        assert outcome.status == 0, outcome.err
        return outcome.out

    return call


@pytest.fixture(params=INPUTS)
def awkward(request, tmp_path):
    name, text, keywords = INPUTS[request.param]
    (tmp_path / name).write_text(text, keywords.get("encoding", "utf-8"))
    return tmp_path / name, keywords


def records(output):
    return [json.loads(line) for line in output.splitlines()]


def written(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return Path(name)


def test_detect(command, awkward):
    file, keywords = awkward
    found = negprobe.detect(file, lang="en", **keywords)
    assert records(command("detect", input=file, lang="en", **keywords)) == [
        {**asdict(one), "cues": list(map(asdict, one.cues)), "negated": one.negated}
        for one in found
    ]
    assert sum(one.count for one in found) == 2
    assert all(one.text[cue.start : cue.end] == cue.text for one in found for cue in one.cues)


def test_detect_joins_the_tokens_of_a_list_and_says_so():
    with pytest.warns(negprobe.NegprobeWarning, match="offsets refer to the joined text"):
        [joined] = negprobe.detect(["I do n't know ."], lang="en")
    [kept] = negprobe.detect(["I do n't know ."], lang="en", keep_tokens=True)
    assert (joined.text, joined.cues[0].text) == ("I don't know.", "don't")
    assert (kept.text, kept.cues[0].text) == ("I do n't know .", "do n't")


def test_perturb(command, awkward):
    file, keywords = awkward
    keywords = keywords | {"perturb": "remove"}
    if "keep_tokens" in keywords:
        file.write_text("He is not here .\nShe did not come .\n")
    variants = negprobe.perturb(file, **keywords)
    assert records(command("perturb", input=file, **keywords)) == json.loads(
        variants.to_json(orient="records")
    )
    assert variants.original[0].endswith(" .") == ("keep_tokens" in keywords)


def test_translate(command, awkward):
    file, keywords = awkward
    printed = command("translate", input=file, **keywords, **BUILTIN)
    assert printed.splitlines() == [
        one.text for one in negprobe.translate(file, **keywords, **BUILTIN)
    ]


def test_run(command, awkward, monkeypatch):
    file, keywords = awkward
    keywords = keywords | BUILTIN | {"perturb": "remove"}
    if "keep_tokens" in keywords:
        file.write_text("He is not here .\nShe did not come .\n")
    saved = []
    monkeypatch.setattr("negprobe.runs.storage.save", lambda run, *_, **__: saved.append(run))
    printed = command("run", input=file, **keywords)
    run = negprobe.run(file, **keywords)
    pd.testing.assert_frame_equal(saved[0].rows, run.rows)
    assert (saved[0].settings, saved[0].counts) == (run.settings, run.counts)
    assert repr(run) in printed


JAPANESE = ["私はお茶が好きではない。", "彼女は泳げる。", "これは私の本です。"]


def test_audit(command):
    sides = {"source": TOKENS.splitlines(), "translation": JAPANESE}
    files = {name: written(name, lines) for name, lines in sides.items()}
    printed = records(command("audit", pair="en-ja", judge="rules", **files))
    table = written("a.tsv", map("\t".join, zip(JAPANESE, sides["source"], strict=True)))
    assert printed == records(command("audit", pair="en-ja", judge="rules", input=table))
    for given in [sides, files, {"table": table, "columns": "2,1"}]:
        assert printed == negprobe.audit(pair="en-ja", judge="rules", **given).lines.to_dict(
            "records"
        )
    assert [line["verdict"] for line in printed] == ["kept", "dropped", "none"]


def test_evaluate(command):
    sides = {"source": TOKENS.splitlines(), "reference": JAPANESE}
    files = {name: written(name, lines) for name, lines in sides.items()}
    table = written("a.tsv", map("\t".join, zip(JAPANESE, sides["source"], strict=True)))
    keywords = BUILTIN | {"limit": 2, "seed": 3}
    printed = json.loads(command("evaluate --json", **files, **keywords))
    assert printed == json.loads(command("evaluate --json", input=table, **keywords))
    mixed = {"source": files["source"], "reference": JAPANESE}
    for given in [sides, files, mixed, {"table": table, "columns": "2,1"}]:
        assert printed == asdict(negprobe.evaluate(**given, **keywords))


def test_contrast(command):
    sets = [("I do n't like tea .", JAPANESE[0], "私はお茶が好きだ。")]
    file, keywords = written("a.tsv", map("\t".join, sets)), {"pair": "en-ja", "model": "builtin"}
    printed = command("contrast", input=file, **keywords)
    for given in [file, sets]:
        assert printed == f"{negprobe.contrast(given, **keywords)!r}\n"


def test_compare_report_and_plot(command, real_run, monkeypatch):
    folder = real_run.save("run")
    assert command("report run", table="rows", format="csv") == real_run.export("rows", "csv")
    assert repr(negprobe.compare([folder, real_run])) in command("compare run run")

    figures = []
    monkeypatch.setattr("negprobe.drawing.save_figure", lambda f, *_: figures.append(f))
    view = {"metric": "affected", "perturbation": "shuffle", "max_distance": 2}
    command("plot run", out="a.png", **view)
    drawn = [
        [line.get_xydata().tolist() for line in axes.lines]
        for axes in [figures[0].axes[0], negprobe.plot(real_run, **view)]
    ]
    assert drawn[0] == drawn[1] != []


def test_scope_predict(command, awkward):
    file, keywords = awkward
    keywords = {name: value for name, value in keywords.items() if name != "keep_tokens"}
    texts = [one.text for one in negprobe.detect(file, lang="en", **keywords)]
    printed = records(command("scope predict --json", input=file, lang="en", **keywords))
    assert [line["text"] for line in printed] == texts
    assert [
        [tuple((span["start"], span["end"]) for span in one["scope"]) for one in line["negations"]]
        for line in printed
    ] == [[one.scope for one in line] for line in scope.load_resolver("rule", "en").resolve(texts)]


def test_scope_on_a_corpus(command):
    negation = scope.Negation({2: "n't"}, {0: "We", 1: "do", 3: "sing", 5: "today"})
    gold = [scope.Sentence(("We", "do", "n't", "sing", ",", "today"), (negation,))]
    scope.write_annotations("gold", gold)
    scope.write_annotations("system", scope.load_resolver("rule", "en").annotate(gold))
    assert command("scope predict", lang="en", corpus="gold") == Path("system").read_text()
    scores = json.loads(command("scope evaluate --json", gold="gold", system="system"))
    assert scope.evaluate("gold", "system").to_dict().items() <= scores.items()
    agreement = json.dumps(asdict(scope.agreement("gold", "system")))
    assert json.loads(command("scope agreement gold system --json")) == json.loads(agreement)

    command("scope train", input="gold", out="one", epochs=1, seed=3, device="cpu")
    scope.train("gold", "other", scope.ModelSettings(epochs=1, seed=3), device="cpu")
    assert len({Path(name, "model.safetensors").read_bytes() for name in ["one", "other"]}) == 1
