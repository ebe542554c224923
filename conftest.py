import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

ROOT = Path(__file__).parent

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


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
        return subprocess.Popen(
            [sys.executable, "-m", module, *words],
            cwd=self.folder,
            env=self.environment,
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
