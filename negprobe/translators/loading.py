"""From what the user named to a translator that has been tried."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from negprobe.errors import NegprobeError, unknown, warn
from negprobe.files import text_hash, user_path
from negprobe.languages import Pair, written_in
from negprobe.plugins import imported, load_backend
from negprobe.protocols import ModelInfo, Translator
from negprobe.translators.backends import (
    finds_model,
    load_folder,
    locate,
    make_spec,
    plugin_options,
)
from negprobe.translators.batching import Closing, Reviewing, warn_if_long
from negprobe.translators.cache.keys import (
    command_key,
    endpoint_key,
    folder_key,
    plugin_key,
    python_key,
)
from negprobe.translators.cache.translator import CachedTranslator, advising
from negprobe.translators.catalogue import catalogue
from negprobe.translators.chat.loading import is_chat_model, load_chat_model
from negprobe.translators.chat.prompt import Prompt
from negprobe.translators.external import CommandTranslator, FileTranslator, FunctionTranslator
from negprobe.translators.model_files import setup_hash
from negprobe.translators.options import (
    CHAT,
    COMMAND,
    ENDPOINT,
    FILES,
    PLUGIN,
    PYTHON,
    ModelOptions,
)

_IMPORTABLE = re.compile(r"[\w.]+:[\w.]+")
_CHAT_OPTIONS = ["api_key_env", "concurrency", "prompt", "max_tokens"]

_Loader = Callable[[str, Path, Pair, ModelOptions], Translator]


@dataclass(frozen=True)
class _Recipe:
    """How to build one kind of translator, and how to tell it from others."""

    build: Callable[[], Translator]
    """This is called here, or in each of Ray's workers."""
    key: Callable[[ModelInfo], str | None]
    """This gives the translator's key in the cache, or None if it is not to be cached."""
    is_identified: bool = False
    """Whether negprobe has hashed all that decides the translations."""
    is_borrowed: bool = False
    """Whether the translator is the caller's object, which stays the caller's to close."""
    folder: Path | None = None


def require_pair(pair: Pair, options: ModelOptions) -> None:
    """Any pair will do with a model of the user's own; otherwise it must be in the catalogue."""
    is_ours = options.model in (None, "builtin") and not options.is_external
    if is_ours and str(pair) not in catalogue().pairs:
        raise unknown("pair", str(pair), catalogue().pairs)


@contextmanager
def open_translator(
    pair: Pair, options: ModelOptions, sentences: Sequence[str]
) -> Iterator[CachedTranslator]:
    """Yield a translator that suits `sentences`. Any process that it starts ends with the block."""
    require_pair(pair, options)
    recipe = (
        _endpoint(pair, options)
        or _external(pair, options)
        or _found_by_plugin(pair, options)
        or _in_python(pair, options)
        or _from_folder(pair, options)
    )
    chosen = plugin_options(options)
    with ExitStack() as stack:
        if options.uses_ray:
            from negprobe.translators.cluster.pool import open_pool

            backend = stack.enter_context(open_pool(recipe.build, options))
        else:
            backend = recipe.build()
            if not recipe.is_borrowed and isinstance(backend, Closing):
                stack.callback(backend.close)
        if isinstance(backend, Reviewing):
            backend.review(sentences)
        warn_if_long(sentences, backend.info)
        key = None if options.no_cache else recipe.key(backend.info)
        if options.resume and key is None and not recipe.is_identified:
            warn("this translator is not cached, so nothing is resumed; name it as module:function")
        info = backend.info
        if recipe.folder and info.tokenizer is None:
            info = replace(info, tokenizer=setup_hash(recipe.folder))
        if chosen is not None:
            # A plugin's own options decide its answers, whether or not its `info` tells of them.
            info = replace(info, tokenizer=text_hash(repr([info.tokenizer, chosen])))
            key = key and text_hash(repr([key, chosen]))
        translator = CachedTranslator(
            backend, info, pair, key, recipe.is_identified, options.resume
        )
        stack.callback(translator.close)
        stack.enter_context(advising(translator.can_resume))
        if recipe.folder and recipe.is_identified:
            _try_out(translator, pair)
        elif recipe.folder:
            # The trial is not cached, since the cache knows a run by the first sentences it asks.
            with closing(CachedTranslator(backend, info, pair, None, False)) as trial:
                _try_out(trial, pair)
        yield translator


def _endpoint(pair: Pair, options: ModelOptions) -> _Recipe | None:
    if options.endpoint is None:
        return None
    options.refuse_unused(ENDPOINT)
    options.require_greedy(ENDPOINT)
    from negprobe.translators.endpoint.translator import EndpointTranslator

    endpoint = EndpointTranslator(pair, options)
    return _Recipe(lambda: endpoint, partial(endpoint_key, endpoint.url, pair))


def _external(pair: Pair, options: ModelOptions) -> _Recipe | None:
    if not options.is_external:
        return None
    name = None if options.model is None else str(options.model)
    if options.sources is not None and options.translations is not None:
        options.refuse_unused(FILES)
        files = FileTranslator(options.sources, options.translations, pair, name, options.encoding)
        return _Recipe(lambda: files, key=lambda _: None, is_identified=True)
    options.refuse_unused(COMMAND)
    command = CommandTranslator(str(options.command), name, options.timeout)
    return _Recipe(lambda: command, partial(command_key, command.words, pair))


def _found_by_plugin(pair: Pair, options: ModelOptions) -> _Recipe | None:
    if not finds_model(options):
        return None
    if not isinstance(options.model, str | os.PathLike):
        raise NegprobeError(
            f"the back end {options.backend!r} needs the name of its model; give it with --model"
        )
    options.refuse(_CHAT_OPTIONS, PLUGIN)
    name = os.fspath(options.model)
    spec = make_spec(name, user_path(name), pair, options)
    return _Recipe(
        partial(load_backend(options.backend), spec),
        partial(plugin_key, options.backend, spec, pair),
    )


def _in_python(pair: Pair, options: ModelOptions) -> _Recipe | None:
    model: object = options.model
    name = None
    if isinstance(model, str) and _IMPORTABLE.fullmatch(model) and not Path(model).is_dir():
        name, model = model, imported(model)
    elif model is None or isinstance(model, str | os.PathLike):
        return None
    options.refuse_unused(PYTHON)
    return _Recipe(
        partial(_as_translator, model, name),
        partial(python_key, model, name, pair),
        is_borrowed=True,
    )


def _as_translator(model: object, name: str | None) -> Translator:
    if isinstance(model, type):
        model = model()
    if isinstance(model, Translator):
        return model
    if not callable(model):
        raise NegprobeError(
            "the model is not a name, folder, function or Translator; see negprobe.protocols"
        )
    return FunctionTranslator(model, name)


def _from_folder(pair: Pair, options: ModelOptions) -> _Recipe:
    name, folder = locate(pair, options.model)
    load: _Loader = load_folder
    if options.has_own_backend and is_chat_model(folder, name):
        options.refuse_unused(CHAT)
        options.require_greedy(CHAT)
        # The prompt is read here, since Ray's workers may not have its file.
        load = partial(load_chat_model, Prompt.of(options.prompt, pair))
    elif not options.has_own_backend:
        options.refuse(_CHAT_OPTIONS, PLUGIN)
    return _Recipe(
        partial(_load_here, load, name, folder.absolute(), pair, options),
        partial(folder_key, folder, pair, options),
        is_identified=options.has_own_backend,
        folder=folder,
    )


def _load_here(
    load: _Loader, name: str, folder: Path, pair: Pair, options: ModelOptions
) -> Translator:
    """A machine that doesn't share the driver's disk looks for the model in the same way."""
    if not folder.is_dir():
        _, folder = locate(pair, "builtin" if name == f"builtin-{pair}" else name)
    return load(name, folder, pair, options)


def _try_out(translator: CachedTranslator, pair: Pair) -> None:
    """Translate a few sentences, since wrongly tied weights or a wrong prefix raise no error."""
    sentences = catalogue().check_sentences.get(pair.source)
    if not sentences:
        return
    results = translator.translate_all(sentences)
    usable = [result.text for result in results.values() if result.status == "ok"]
    if not usable or not written_in(usable, pair.target):
        warn(
            f"the model {translator.info.name!r} seems broken or not made for {pair}: "
            f"it turns {sentences[0]!r} into {results[sentences[0]].text[:60]!r}"
        )
