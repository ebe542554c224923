"""The conformance kit: what every component must do, whoever wrote it. It never spends paid time."""

from collections.abc import Iterator
from dataclasses import dataclass, is_dataclass

from bcs.core.components import adopt, is_a, options, original
from bcs.core.contract import Component
from bcs.core.errors import InputError
from bcs.registry import GROUPS, KINDS, build, registry
from bcs.testing import laws, models, packaging, solvers
from bcs.testing.support import Check, Fault, Skip

__all__ = ["Finding", "assert_conforms", "check", "installed"]

CHECKS: dict[str, dict[str, Check]] = {**solvers.CHECKS, **models.CHECKS, **laws.CHECKS}


@dataclass(frozen=True)
class Finding:
    check: str
    outcome: str  # "passed", "failed" or "skipped"
    detail: str = ""


def installed(name: str, /, **values: object) -> dict[str, Component]:
    """The components called `name`, by config group."""
    groups = [group for group in GROUPS if name in registry().entries(group)]
    if not groups:
        choices = ", ".join(known for group in GROUPS for known in registry().entries(group))
        raise InputError(
            "; ".join([f"no component is called '{name}'. Choose from: {choices}", *registry().faults])
        )
    # Where kinds share a name, options single out those that have them.
    takers = [group for group in groups if set(values) <= set(options(registry().find(group, name).cls))]
    return {group: build(group, name, **values) for group in takers or groups}


def check(component: object, /, **options: object) -> list[Finding]:
    """Run every check on a component, or on the one built from a class or an installed name and `options`."""
    if isinstance(component, str):
        return [finding for each in installed(component, **options).values() for finding in findings(each)]
    return list(findings(component(**options) if isinstance(component, type) else component))


def findings(component: object) -> Iterator[Finding]:
    """Each as soon as its check has run."""
    kinds = [name for name, kind in KINDS.items() if isinstance(component, kind.contract)]
    kinds += [name for name, kind in KINDS.items() if is_a(component, kind.contract)]
    if not (kinds and is_dataclass(original(component))):
        methods = ", ".join(kind.methods for kind in KINDS.values())
        raise InputError(f"{type(component).__name__} must be a dataclass with one of the methods {methods}")
    adopted = adopt(component, KINDS[kinds[0]].contract)
    return (_run(name, test, adopted) for name, test in (packaging.CHECKS | CHECKS[kinds[0]]).items())


def assert_conforms(component: object, /, **options: object) -> None:
    """`check`, for a test suite."""
    failed = [finding for finding in check(component, **options) if finding.outcome == "failed"]
    if failed:
        raise AssertionError("\n".join(f"{finding.check}: {finding.detail}" for finding in failed))


def _run(name: str, test: Check, component: Component) -> Finding:
    try:
        test(component)
    except Skip as reason:
        return Finding(name, "skipped", str(reason))
    except Exception as error:
        what = str(error) if isinstance(error, Fault) else f"{type(error).__name__}: {error}"
        return Finding(name, "failed", ", ".join([*getattr(error, "__notes__", []), what]))
    return Finding(name, "passed")
