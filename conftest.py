import math
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

# Before numpy loads. Tests run side by side, and idle BLAS threads spin on each other's cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

ROOT = Path(__file__).parent

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=30,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
# Hypothesis also draws the numbers written in whichever of our modules are loaded, and has no setting to stop
# that. Its examples would change with the order of the tests, and with the way that bcs is installed.
providers._get_local_constants = lambda: providers._local_constants


class Clock:
    """Simulated time, which passes only when it is read: `tick` seconds with each reading."""

    def __init__(self):
        self.now, self.tick = time.monotonic(), 0.001

    def in_place_of(self, real):
        """Only bcs and its plugins are deceived, since libraries time their threads and sockets."""

        def read():
            if not sys._getframe(1).f_globals.get("__name__", "").startswith("bcs"):
                return real()
            self.now += self.tick
            return self.now

        return read


@pytest.fixture(autouse=True)
def clock():
    """The time that bcs sees in this process, so a time limit ends at the same step on any machine."""
    simulated = Clock()
    with pytest.MonkeyPatch.context() as patch:
        for name in "monotonic", "perf_counter":
            patch.setattr(time, name, simulated.in_place_of(getattr(time, name)))
        yield simulated


@pytest.fixture(scope="session")
def fuse():
    """A kind of context, whose time runs out at a chosen step."""
    import bcs

    @dataclass
    class Fuse(bcs.Context):
        """Expires after so many looks at it."""

        looks: int = 0

        @property
        def remaining(self):
            self.looks -= 1
            return math.inf if self.looks >= 0 else 0

    return Fuse


@pytest.fixture(autouse=True)
def _no_member_fails(caplog):
    """`auto` goes on without a member that raises, which would hide a fault in one of ours."""
    yield
    dropped = [each.getMessage() for each in caplog.get_records("call") if "auto goes on without" in each.msg]
    assert [message for message in dropped if "without bad:" not in message] == []


@pytest.fixture(scope="session")
def shared():
    """The folder of public data beside the checkout, which users do not have."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the public data sets in ../shared")
    return folder


@pytest.fixture(scope="session")
def planted():
    """Makes (A, y, x) from the papers' ensemble."""

    def make(n=60, m=40, density=0.3, seed=0, noise_std=0.0):
        rng = np.random.default_rng(seed)
        A = rng.standard_normal((m, n)) / np.sqrt(n)
        x = (rng.random(n) < density).astype(float)
        return A, A @ x + noise_std * rng.standard_normal(m), x

    return make


@pytest.fixture(scope="session", autouse=True)
def _no_leap_account(tmp_path_factory):
    """Whatever credentials this machine has, no test may reach D-Wave's service."""
    empty = tmp_path_factory.mktemp("dwave") / "dwave.conf"
    empty.touch()
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("DWAVE_")]:
            patch.delenv(name)
        patch.setenv("DWAVE_CONFIG_FILE", str(empty))
        for name in ("API", "METADATA_API", "LEAP_API"):
            patch.setenv(f"DWAVE_{name}_ENDPOINT", "http://127.0.0.1:9/")
        yield


class CommandLine:
    """Runs `bcs` in a fresh process, in an empty folder, with tests/faulty_plugin.py installed."""

    def __init__(self, folder):
        self.folder = folder
        self.environment = {
            **os.environ,
            "PYTHONPATH": os.pathsep.join([str(folder / "site"), str(ROOT / "tests")]),
        }
        self.install("faulty", "faulty_plugin")

    def install(self, package, module):
        info = self.folder / "site" / f"{package}-1.0.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text(f"Name: {package}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[bcs]\n{package} = {module}\n")

    def start(self, line, module="bcs", **options):
        words = line.split() if isinstance(line, str) else line
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        # Under a limit on the size of files, Python would leave bytecode that is cut short.
        limited = {"PYTHONDONTWRITEBYTECODE": "1"} if "preexec_fn" in options else {}
        return subprocess.Popen(
            [sys.executable, "-m", module, *words],
            cwd=self.folder,
            env=self.environment | limited,
            **streams,
            **options,
        )

    def __call__(self, line, code=0, **options):
        process = self.start(line, **options)
        output = "".join(process.communicate(timeout=200))
        assert process.returncode == code, output
        assert "Traceback" not in output
        return output


@pytest.fixture
def cli(tmp_path):
    return CommandLine(tmp_path)


@pytest.fixture
def call(tmp_path, monkeypatch):
    """Runs `bcs` in this process, which is quicker, in an empty folder."""
    from click.testing import CliRunner

    from bcs.cli import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", list(sys.argv))

    def run(line, code=0):
        result = CliRunner().invoke(
            main, line.split() if isinstance(line, str) else line, catch_exceptions=False
        )
        assert result.exit_code == code, result.output
        return result.output

    return run
