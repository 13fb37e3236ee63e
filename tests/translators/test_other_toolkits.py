import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

import negprobe
from negprobe import NegprobeError


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")


def write(folder, files):
    for name in files:
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).touch()


def program(name, script):
    Path(name).write_text(f"#!/bin/sh\n{script}\n")
    Path(name).chmod(0o755)


def advice(model):
    """Return the message, and the command that a shell would make of it."""
    with pytest.raises(NegprobeError) as caught:
        negprobe.translate(["No."], pair="en-de", model=model)
    message = str(caught.value)
    return message, shlex.split(message.partition("--command")[2])[0]


@pytest.mark.parametrize("model", ["en_de.argosmodel", "it's here/en_de", "it's here"])
def test_an_argos_package_is_named_with_a_command_that_runs_it(model):
    write("it's here/en_de", ["model/model.bin", "model/config.json", "sentencepiece.model"])
    Path("it's here/en_de/metadata.json").write_text(
        json.dumps({"from_code": "en", "to_code": "de"})
    )
    Path(shutil.make_archive("en_de", "zip", "it's here")).rename("en_de.argosmodel")
    message, command = advice(model)
    assert "is an Argos Translate package" in message
    # Like Argos, this needs the package in its folder, and ends with a blank line.
    test = '[ -f "$ARGOS_PACKAGES_DIR"/en_de/model/model.bin ]'
    program("argos-translate", f'{test} && sed "s/^/$2 $4 /" && echo')
    subprocess.run(re.search("`(.*)`", message)[1], shell=True, check=True)
    results = negprobe.translate(["No.", "Yes."], pair="en-de", command=command)
    assert [result.text for result in results] == ["en de No.", "en de Yes."]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            ["opus.npz", "opus.vocab.yml", "decoder.yml", "source.spm", "target.spm"],
            'sh -c "spm_encode --model M/source.spm | marian-decoder -c M/decoder.yml '
            '--cpu-threads 3 | spm_decode --model M/target.spm"',
        ),
        (
            ["model.npz", "model.npz.decoder.yml", "model.npz.optimizer.npz", "vocab.spm"],
            "marian-decoder -c M/model.npz.decoder.yml --cpu-threads 3",
        ),
        (
            ["model.npz", "model.npz.best-bleu.npz", "vocab.spm"],
            "marian-decoder -m M/model.npz.best-bleu.npz -v M/vocab.spm M/vocab.spm "
            "--cpu-threads 3",
        ),
    ],
)
def test_a_native_marian_folder_is_named_with_its_command(files, expected, tmp_path):
    write("model", files)
    message, command = advice("model")
    assert "is a native Marian model" in message
    assert command == expected.replace("M/", f"{tmp_path / 'model'}/")
    assert "native Marian" in advice(f"model/{files[0]}")[0]


def test_another_file_is_not_taken_for_a_package():
    Path("model.zip").write_text("<html>")
    with pytest.raises(NegprobeError, match="is not a folder"):
        negprobe.translate(["No."], pair="en-de", model="model.zip")
