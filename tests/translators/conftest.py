import pytest

from tests.tiny_chat import save_chat_model


@pytest.fixture(scope="session")
def make_chat_model(tmp_path_factory):
    def make(kind="llama", **settings):
        return save_chat_model(tmp_path_factory.mktemp(kind), kind, **settings)

    return make


@pytest.fixture(scope="session")
def chat_model(make_chat_model):
    return make_chat_model()
