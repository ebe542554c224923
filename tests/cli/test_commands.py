"""Commands that plugins add."""

import subprocess
import sys

import pytest

import bcs
from bcs.registry import registry

PLUGIN = """
import bcs

@bcs.hookimpl
def bcs_commands():
    return [bcs.Command("greet", "Say hello.", "absent:command")]
"""


@pytest.fixture
def offer(monkeypatch):
    def add(name, path):
        monkeypatch.setattr(registry(), "commands", [*registry().commands, bcs.Command(name, "Mine.", path)])

    return add


def test_help_and_completion_list_a_command_without_importing_it(cli):
    (cli.folder / "site/greeter.py").write_text(PLUGIN)
    cli.install("greeter", "greeter")
    assert "Say hello." in cli("--help")
    cli.environment |= {"_BCS_COMPLETE": "bash_complete", "COMP_WORDS": "bcs g", "COMP_CWORD": "1"}
    assert cli([]).split() == ["plain,greet"]


def test_a_built_in_command_loads_no_plugin():
    code = "import sys, bcs.cli; bcs.cli.main(['export', '-h'], standalone_mode=False); print(*sys.modules)"
    assert "bcs_" not in subprocess.check_output([sys.executable, "-c", code], text=True)


def test_a_command_is_listed_and_runs(call, offer):
    offer("mine", "bcs.cli.plugins:command")
    assert call("mine").splitlines()[-1].split() == ["bcs", "mine", "command", "bcs", "Mine."]
    assert "No such command" in call("yours", 2)


@pytest.mark.parametrize(
    ("path", "words"),
    [("absent:command", "No module named 'absent'"), ("os:absent", "AttributeError"), ("os:sep", "no click")],
)
def test_a_broken_command_says_why(call, offer, path, words):
    offer("mine", path)
    assert words in call("mine", 1)


def test_a_name_claimed_twice_is_refused(call, offer):
    offer("mine", "one:command")
    offer("mine", "other:command")
    assert "one:command and other:command" in call("mine", 2)
    assert "Mine." not in call("--help")


def test_a_built_in_command_keeps_its_name(call, offer, caplog):
    offer("plugins", "thief:command")
    assert "solver=auto" in call("plugins")
    assert "bcs.cli.plugins:command and thief:command" in caplog.text
