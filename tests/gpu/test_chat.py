import pytest

from negprobe.languages import Pair
from negprobe.translators.devices import gpu_obstacle
from negprobe.translators.loading import open_translator
from negprobe.translators.options import ModelOptions
from tests.tiny_chat import save_chat_model

pytestmark = [pytest.mark.gpu, pytest.mark.filterwarnings("ignore:.*seems broken")]

SENTENCES = ["He is not answering the phone.", "No.", "行かない。"]


@pytest.mark.parametrize("backend", ["ctranslate2", "transformers"])
def test_a_chat_model_answers_and_scores_as_on_the_cpu(device, backend, tmp_path):
    if backend == "ctranslate2" and device == "cuda" and (obstacle := gpu_obstacle()):
        pytest.skip(obstacle)
    save_chat_model(tmp_path)

    def results(**options):
        chosen = ModelOptions(model=tmp_path, max_tokens=8, no_cache=True, **options)
        with open_translator(Pair("en", "de"), chosen, []) as translator:
            assert options["device"] in translator.info.engine
            engine = translator.backend
            scores = [score.log_probability for score in engine.score(SENTENCES, SENTENCES)]
            return engine.translate(SENTENCES), scores

    answers, scores = results(device=device, backend=backend)
    expected_answers, expected_scores = results(device="cpu", backend="transformers")
    assert answers == expected_answers
    assert scores == pytest.approx(expected_scores, abs=0.01)
