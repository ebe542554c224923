"""Two ways to keep long work within reach of the deadline and of Ctrl-C.

Both go by nominal seconds, worked out from sizes, so that the clock never decides how a result is computed.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any, TypeVar

from bcs.core.errors import OutOfTime, SolverError
from bcs.core.solution import Context

T = TypeVar("T")

BLOCK_SECONDS = 0.1
LONGEST_CALL = 0.3  # that runs in this process
NO_MEMORY = 12  # an exit code
SERVE = "import sys; sys.path[:] = sys.argv[1:]; from bcs.core.stopping import serve; serve()"


def blocks(count: int, seconds_each: float, ctx: Context) -> Iterator[slice]:
    """Cut `count` items into short runs. Work of more than one run raises `OutOfTime` at the deadline."""
    size = max(int(BLOCK_SECONDS / max(seconds_each, 1e-12)), 1)
    for start in range(0, count, size):
        if size < count and ctx.expired:
            raise OutOfTime
        yield slice(start, min(start + size, count))


def stoppable(function: Callable[..., T], *args: Any, seconds: float, ctx: Context) -> T:
    """`function(*args)`, for a call of about `seconds` that never looks at the clock.

    A long one runs in a child process, which Ctrl-C or the deadline kills; the latter raises `OutOfTime`.
    So the function must be importable, and its arguments and result must pickle.
    """
    if seconds <= LONGEST_CALL or not sys.executable or getattr(sys, "frozen", False):
        return function(*args)
    if ctx.expired:
        raise OutOfTime
    child = _Child.take()
    try:
        child.load(function, ctx)
        return child.call(function, args, ctx)
    finally:
        _idle.append(child)


class _Child:
    """A fresh interpreter, since a fork can deadlock beside other threads. It is kept for later calls."""

    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-W", "ignore", "-c", SERVE, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C is for the parent
        )
        with suppress(ImportError, AttributeError, OSError):  # on Linux, wider pipes move matrices faster
            import fcntl

            for pipe in filter(None, (self.process.stdin, self.process.stdout)):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 2**20)
        self.loading: dict[Callable[..., Any], Future[Any]] = {}
        self.turn = threading.Lock()

    @classmethod
    def take(cls) -> "_Child":
        with suppress(IndexError):
            while (child := _idle.pop()).process.poll() is not None:
                child.close()
            return child
        return cls()

    def load(self, function: Callable[..., Any], ctx: Context) -> None:
        """Import the function's module. This is a warm-up, which goes on if we stop waiting for it."""
        start = time.monotonic()
        if function not in self.loading:
            self.loading[function] = self._send(callable, (function,), 1)
        _wait(self.loading[function], ctx if ctx.slow_warm_up else Context())
        if not ctx.slow_warm_up:
            ctx.leave_untimed(time.monotonic() - start)

    def call(self, function: Callable[..., T], args: tuple[Any, ...], ctx: Context) -> T:
        reply: Future[T] = Future()
        try:
            reply = self._send(function, args, ctx.threads)
            return _wait(reply, ctx)
        finally:
            if not reply.done():
                self.process.kill()
                self.process.wait()

    def _send(self, *request: Any) -> Future[Any]:
        reply: Future[Any] = Future()

        def exchange() -> None:
            try:
                with self.turn:
                    _write(request, self.process.stdin)
                    failed, value = pickle.load(self.process.stdout)  # type: ignore[arg-type]
            except Exception as error:
                failed, value = True, self._cause(error)
            (reply.set_exception if failed else reply.set_result)(value)

        threading.Thread(target=exchange, daemon=True).start()
        return reply

    def _cause(self, error: Exception) -> Exception:
        """Why an exchange broke off. The stream is out of step then, so the child must go."""
        with suppress(subprocess.TimeoutExpired):
            code = self.process.wait(1 if isinstance(error, EOFError | OSError | pickle.PickleError) else 0)
            crash = SolverError(f"the solver crashed, with exit code {code}")
            error = MemoryError() if code in (NO_MEMORY, -9) else crash  # the kernel kills when it has none
        self.process.kill()
        self.process.wait()
        return error

    def close(self) -> None:
        self.process.kill()
        with self.turn, suppress(OSError), self.process:
            pass


_idle: list[_Child] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


@atexit.register
def _close_idle() -> None:
    while _idle:
        _idle.pop().close()


def _wait(reply: Future[T], ctx: Context) -> T:
    while not wait([reply], min(max(ctx.remaining, 0), BLOCK_SECONDS)).done:
        if ctx.expired:
            raise OutOfTime
    return reply.result()


def _write(value: Any, stream: Any) -> None:
    pickle.dump(value, stream, protocol=5)  # which copies no array
    stream.flush()


def follow(parent: int) -> None:
    """In a child process: leave Ctrl-C to the parent, and end when it does, however it ends."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def serve() -> None:
    """The child's side: answer calls until the parent hangs up."""
    from threadpoolctl import threadpool_limits

    def outcome() -> tuple[bool, Any]:
        function, args, threads = pickle.load(sys.stdin.buffer)
        try:
            with threadpool_limits(threads):
                return False, function(*args)
        except Exception as error:
            return True, error

    follow(os.getppid())
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # back ends may print
    try:
        while True:
            _write(outcome(), replies)
    except MemoryError:
        os._exit(NO_MEMORY)
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        os._exit(0)
