"""`bcs new-plugin`."""

import shlex
from importlib.metadata import distributions
from pathlib import Path

import click
from jinja2 import Environment, PackageLoader, StrictUndefined

from bcs.cli import commands
from bcs.core.errors import InputError
from bcs.registry import KINDS, registry
from bcs.testing.packaging import NAME


@click.command("new-plugin")
@click.argument("name")
@click.option("--kind", type=click.Choice([*KINDS, "command"]), default="sampler", show_default=True)
@click.option(
    "-o", "--out", type=click.Path(path_type=Path), help="The folder to write.  [default: bcs-NAME]"
)
def command(name: str, kind: str, out: Path | None) -> None:
    """Write the package of a working plugin called NAME, with its test."""
    name = name.replace("-", "_")
    hook, group = (KINDS[kind].hook, KINDS[kind].group) if kind in KINDS else ("bcs_commands", None)
    distribution = f"bcs-{name}".replace("_", "-")
    folder = out or Path(distribution)
    if not NAME.fullmatch(name):
        raise InputError(f"'{name}' cannot name a plugin. Use lower-case words, such as my_method")
    taken = registry().entries(group) if group else commands()
    if (
        name in taken
        or name.replace("_", "-") in taken
        or name == "suite"
        or any(distributions(name=distribution))
    ):
        raise InputError(f"the name '{name}' is taken. `bcs plugins` lists the installed ones")
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} exists already. Choose another folder with --out")

    templates = Environment(
        loader=PackageLoader("bcs", "templates/plugin"), undefined=StrictUndefined, keep_trailing_newline=True
    )
    templates.globals.update(name=name, kind=kind, hook=hook, group=group, distribution=distribution)
    templates.globals["cls"] = f"{name}_{kind}".title().replace("_", "")
    module = Path("src", f"bcs_{name}", "__init__.py")
    files = {
        "pyproject.toml": Path("pyproject.toml"),
        "README.md": Path("README.md"),
        f"{kind}.py": module,
        "test.py": Path("tests", f"test_{name}.py"),
    }
    if not group:
        files["cli.py"] = module.with_name("cli.py")
    for template, path in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(templates.get_template(f"{template}.jinja").render(), encoding="utf-8")
    click.echo(f"Wrote {folder}. Your code goes in {folder / files.get('cli.py', module)}. Next:")
    click.echo(f"  pip install -e {shlex.quote(str(folder.absolute()))}")
    click.echo(f"  bcs check {name}" if group else f"  bcs {name.replace('_', '-')} --help")
