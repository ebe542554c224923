import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

import bcs
from bcs.cli import main

KINDS = ("sampler", "solver", "selector", "prior", "channel", "theory", "problem", "command")
EXAMPLES = sorted(Path(__file__).parents[2].glob("examples/bcs-*"))


def new_plugin(*arguments):
    return CliRunner().invoke(main, ["new-plugin", *map(str, arguments)])


def link(package, site):
    """What an editable install leaves behind, without a build. .ci/installs does real ones."""
    project = tomllib.loads((package / "pyproject.toml").read_text())["project"]
    info = site / f"{project['name'].replace('-', '_')}-0.1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: 0.1.0\n")
    points = "".join(f"{name} = {module}\n" for name, module in project["entry-points"]["bcs"].items())
    (info / "entry_points.txt").write_text(f"[bcs]\n{points}")
    return package / "src"


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Runs a module with a new plugin of each kind, and the examples, installed."""
    site = tmp_path_factory.mktemp("site")
    for kind in KINDS:
        assert new_plugin(f"my-{kind}", "--kind", kind, "--out", site / kind).exit_code == 0
    sources = [link(package, site) for package in (*EXAMPLES, *(site / kind for kind in KINDS))]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [site, *sources])), "COLUMNS": "200"}

    def run(*arguments):
        command = [sys.executable, "-m", *map(str, arguments)]
        done = subprocess.run(command, cwd=site, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_new_plugins_and_the_examples_pass_their_own_tests(python):
    assert "13 passed" in python("pytest", "-p", "no:cacheprovider", "--noconftest", *KINDS, *EXAMPLES)


@pytest.mark.parametrize("command", [["plugins"], ["run", "--help"]])
def test_new_plugins_are_offered(python, command):
    output = python("bcs", *command)
    assert [kind for kind in KINDS[:-1] if f"my_{kind}" not in output] == []


def test_new_plugins_work_together(python):
    choices = [
        f"{group}=my_{kind}"
        for group, kind in [
            ("solver", "sampler"),
            *((kind, kind) for kind in ("selector", "prior", "theory", "problem")),
        ]
    ]
    assert "recovered: exact" in python("bcs", "run", *choices, "problem.n=20", "problem.alpha=0.9")


def test_a_new_command_is_called(python):
    assert python("bcs", "my-command", "--total", 12, 3, 5, 7) == "recovered: 5 7\n"


def test_a_third_party_channel_is_swept_with_its_theory(python, tmp_path):
    grid = (
        "channel=one_bit,my_channel solver=ep theory=amp problem.n=60 problem.alpha=0.1,5 trials=3 workers=1"
    )
    python("bcs", "sweep", *grid.split(), "--no-plot", f"out={tmp_path}")
    shares = bcs.load(tmp_path).groupby(["alpha", "channel", "solver"]).mse.mean() < 0.01
    assert shares.tolist() == [False] * 4 + [True] * 4


@pytest.mark.parametrize("name", ["Tabu", "2opt", "../up", "a b", "", "null", "auto", "framework", "suite"])
def test_a_bad_or_taken_name_writes_nothing(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert new_plugin(name).exit_code == 2
    assert not any(tmp_path.iterdir())


def test_existing_work_is_not_overwritten(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert new_plugin("mine").exit_code == 0
    module = tmp_path / "bcs-mine/src/bcs_mine/__init__.py"
    module.write_text("edited")
    assert new_plugin("mine").exit_code == 2
    assert module.read_text() == "edited"
