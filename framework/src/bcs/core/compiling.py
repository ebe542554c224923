"""numba's compiler, with a cache that is safe and optional."""

import functools
import os
import stat
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

_configuring = threading.Lock()


def compiled(**numba_options: Any) -> Callable[[F], F]:
    """`numba.njit` for plugins. It caches if there is a private folder to write, and lets Ctrl-C through."""

    def decorate(function: F) -> F:
        kernel = _dispatcher(function, numba_options)
        if kernel is function:  # NUMBA_DISABLE_JIT
            return function
        kernel.compile = _keeping_ctrl_c()(kernel.compile)

        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            try:
                return kernel(*args, **kwargs)
            except SystemError as error:
                # numba wraps what a signal's handler raises while the result is being handed back.
                cause: BaseException = error
                while isinstance(cause, SystemError) and cause.__cause__:
                    cause = cause.__cause__
                raise cause from None

        # With these, other kernels can call it.
        vars(call).update(_numba_type_=kernel._numba_type_, py_func=function)
        return cast(F, call)

    return decorate


@contextmanager
def _keeping_ctrl_c() -> Iterator[None]:
    """LLVM calls back into Python while it compiles, and ctypes discards what is raised there."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    report, discarded = sys.unraisablehook, []

    def keep(event: Any) -> None:
        if isinstance(event.exc_value, KeyboardInterrupt):
            discarded.append(event.exc_value)
        else:
            report(event)

    sys.unraisablehook = keep
    try:
        yield
    finally:
        sys.unraisablehook = report
        if discarded:
            raise discarded[0] from None


def _dispatcher(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    import numba

    config: Any = numba.config
    with _configuring:
        chosen = config.CACHE_DIR
        for place in _places(function, chosen):
            with suppress(OSError, RuntimeError):
                config.CACHE_DIR = str(folder := _private_folder(place))
                try:
                    kernel = numba.njit(cache=True, **options)(function)
                finally:
                    config.CACHE_DIR = chosen
                # numba goes elsewhere if it cannot write there.
                if kernel is function or Path(kernel.stats.cache_path).is_relative_to(folder):
                    return kernel
    return numba.njit(**options)(function)


def _places(function: Callable[..., Any], chosen: str) -> Iterator[Path]:
    if chosen:
        yield Path(chosen)
    yield Path(function.__code__.co_filename).parent / "__pycache__"
    with suppress(RuntimeError):  # no home
        yield Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    with suppress(OSError):
        yield Path(tempfile.gettempdir())


def _private_folder(place: Path) -> Path:
    """A folder in `place` that no other user can fill or swap, because loading a cache runs its code."""
    user = os.geteuid() if hasattr(os, "geteuid") else None
    folder = place.resolve() / f"bcs-numba-{user or 0}"
    folder.mkdir(0o700, parents=True, exist_ok=True)
    if user is None:  # Windows has no such modes, and keeps a user's own folders private
        if folder.is_relative_to(Path.home().resolve()):
            return folder
        raise PermissionError(folder)
    own = folder.lstat()
    swappable = any(
        above.st_uid not in (0, user) or (above.st_mode & 0o022 and not above.st_mode & stat.S_ISVTX)
        for above in map(Path.stat, folder.parents)
    )
    if swappable or not stat.S_ISDIR(own.st_mode) or own.st_uid != user or own.st_mode & 0o077:
        raise PermissionError(folder)
    return folder
