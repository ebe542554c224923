import ctypes
import importlib.util
import os
import signal
import tempfile

import pytest

SOURCE = """
import ctypes
import numpy as np
import bcs

send = getattr(ctypes.CDLL(None), "raise")
send.argtypes, send.restype = [ctypes.c_int], ctypes.c_int

@bcs.compiled()
def double(x):
    return 2 * x

@bcs.compiled()
def quadruple(x):
    return double(double(x))

@bcs.compiled(nogil=True)
def signalled(send, number):
    send(number)
    return np.zeros(1), np.zeros(1)
"""
pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes and signals")


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Imports kernels from tmp_path/package, with tmp_path/home and tmp_path/tmp as the other places."""
    for name in ("package", "home", "tmp"):
        (tmp_path / name).mkdir(0o700)
    (tmp_path / "package/kernels.py").write_text(SOURCE)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    monkeypatch.setattr("numba.config.CACHE_DIR", "")

    def run():
        spec = importlib.util.spec_from_file_location("kernels", tmp_path / "package/kernels.py")
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        return module

    return run


def unwritable(folder):
    """Files in the way stop root too."""
    (folder / "__pycache__").touch()
    (folder / f"bcs-numba-{os.geteuid()}").touch()


def shared(folder):
    folder.chmod(0o777)


def planted_by_another(folder):
    for place in folder, folder / "__pycache__":
        (own := place / f"bcs-numba-{os.geteuid()}").mkdir(parents=True)
        own.chmod(0o777)


@pytest.mark.parametrize("spoil", [unwritable, shared, planted_by_another])
@pytest.mark.parametrize("spoilt", range(4))
def test_the_cache_goes_to_the_first_private_place_if_there_is_one(load, tmp_path, spoil, spoilt):
    places = ["package", "home", "tmp"]
    for name in places[:spoilt]:
        spoil(tmp_path / name)
    assert load().double(2) == 4
    used = [path.relative_to(tmp_path).parts[0] for path in tmp_path.rglob("*.nbi")]
    assert used == places[spoilt : spoilt + 1]


def test_kernels_call_each_other(load):
    assert load().quadruple(2) == 8


def test_ctrl_c_in_a_kernel_is_a_keyboard_interrupt(load):
    kernels, before = load(), signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        kernels.signalled(kernels.send, 0)
        with pytest.raises(KeyboardInterrupt):
            kernels.signalled(kernels.send, int(signal.SIGINT))
    finally:
        signal.signal(signal.SIGINT, before or signal.default_int_handler)


def test_ctrl_c_in_a_callback_of_the_compiler_is_not_lost(load, monkeypatch):
    from numba.core.dispatcher import Dispatcher

    def press():
        raise KeyboardInterrupt

    monkeypatch.setattr(Dispatcher, "compile", lambda self, signature: ctypes.CFUNCTYPE(None)(press)())
    with pytest.raises(KeyboardInterrupt):
        load().double(2)
