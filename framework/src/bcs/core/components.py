"""Gives a plain dataclass the contract's defaults, so that no other code has to ask what it offers."""

import dataclasses
from functools import cache
from typing import Any, TypeVar, cast

from bcs.core.contract import Component, implements
from bcs.core.errors import InputError, require_range

C = TypeVar("C", bound=Component)


class Adopted:
    """An object's own traits, over the defaults of the contract's class that is mixed in."""

    def __init__(self, original: object, base: type) -> None:
        own = {name: getattr(original, name) for name in traits(base) if hasattr(original, name)}
        vars(self).update(own)
        self._original, self._base = original, base

    def __getattr__(self, name: str) -> object:
        return getattr(vars(self).get("_original"), name)

    def __reduce__(self) -> tuple[object, ...]:
        return adopt, (self._original, self._base)

    def __repr__(self) -> str:
        return repr(self._original)


@cache
def traits(base: type) -> list[str]:
    return [name for name in dir(base) if not name.startswith("_") and name != "essential"]


@cache
def _adopter(base: type) -> type:
    return type(base.__name__, (Adopted, base), {})


def is_a(thing: object, base: type[Component]) -> bool:
    """Whether an object or a class has a method that makes it a component of this kind."""
    return any(implements(thing, method) for method in base.essential)


def adopt(thing: object, base: type[C]) -> C:
    return thing if isinstance(thing, base) else _adopter(cast(type, base))(thing, base)


def original(component: object) -> Any:
    """The dataclass as its author wrote it."""
    return component._original if isinstance(component, Adopted) else component


def options(component: object) -> dict[str, dataclasses.Field[object]]:
    thing = original(component)
    return (
        {field.name: field for field in dataclasses.fields(thing)} if dataclasses.is_dataclass(thing) else {}
    )


def is_default(component: Component, option: str) -> bool:
    field = options(component)[option]
    default = field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
    return bool(getattr(component, option) == default)


def with_options(component: C, **values: object) -> C:
    changed = dataclasses.replace(original(component), **values)
    return cast(C, adopt(changed, component._base)) if isinstance(component, Adopted) else changed


def with_short_form(component: C, option: str, value: float | None) -> C:
    """The component with an option that was stated beside it, as `density` is beside a prior."""
    if value is None:
        return component
    require_range(option, value, 0)
    if getattr(component, option, None) == value:
        return component
    if option not in options(component):
        raise InputError(
            f"{component.name} has no option {option}, so {option}={value:g} would have no effect"
        )
    if getattr(component, option) is not None and not is_default(component, option):
        raise InputError(f"{option} is given twice: as {value:g}, and in {component!r}")
    return with_options(component, **{option: value})
