"""Every public name is documented in full, and its example runs."""

import doctest
import inspect
import re
import shutil

import keras
import keras_tuner
import numpy as np
import pytest
import soundfile

import keras_signclf as ksc

PUBLIC = {
    name: getattr(module, name)
    for module in (ksc, ksc.data, ksc.layers, ksc.models, ksc.plots, ksc.tuning)
    for name in module.__all__
    if not inspect.ismodule(getattr(module, name))
}


@pytest.fixture(scope="module")
def folder(sound, hands, tmp_path_factory):
    """What the examples take for granted."""
    folder = tmp_path_factory.mktemp("examples")
    for name, source in {"sounds": sound.training, "new_sounds": sound.new, "signs": hands}.items():
        shutil.copytree(source, folder / name)
    shutil.copy(sound.path, folder / "sounds.keras")
    return folder


@pytest.mark.parametrize("name", sorted(PUBLIC.keys() - {"InputError"}))
def test_every_argument_is_real_typed_and_described(name):
    text, parameters = inspect.getdoc(PUBLIC[name]), inspect.signature(PUBLIC[name]).parameters
    section = text.partition("Args:\n")[2].partition("\n\n")[0]
    assert re.findall(r"^    \**(\w+): ", section, re.MULTILINE) == list(parameters)
    if inspect.isfunction(PUBLIC[name]):
        assert "Returns:" in text
        for parameter in parameters.values():
            assert parameter.kind is not parameter.VAR_KEYWORD
            assert str(parameter.annotation) not in ("typing.Any", str(parameter.empty))


@pytest.mark.parametrize("name", PUBLIC)
def test_the_example_runs(name, folder, monkeypatch):
    """Among the examples are the reference models' numbers of parameters."""
    monkeypatch.chdir(folder)
    names = {
        "keras": keras,
        "keras_tuner": keras_tuner,
        "ksc": ksc,
        "np": np,
        "soundfile": soundfile,
    }
    test = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__, names, name, None, 0)
    result = doctest.DocTestRunner(optionflags=doctest.IGNORE_EXCEPTION_DETAIL).run(test)
    assert result.attempted
    assert not result.failed
