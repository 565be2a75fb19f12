"""Typed results to JSON's types, and back.

A dataclass becomes an object of its fields and its `exported` properties, under their own names. A field
that starts with an underscore is left out. `Undefined` becomes null, with `KEY_reason` beside it.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import MISSING, Field, dataclass, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeAlias, TypeVar, Union, get_args, get_origin, get_type_hints

from utility_core.errors import Message

JSON_FORMAT_VERSION = 1

Json: TypeAlias = dict[str, Any]
"""A document on its way into or out of the program. Nothing else reads one."""
T = TypeVar("T")

FLAT = {"json": "flat"}
"""A field's metadata: its own keys stand among its parent's."""
OPTIONAL = {"json": "optional"}
"""A field's metadata: it has no key while it is None or empty."""
HIDDEN = {"json": "hidden"}
"""A field's metadata: it has no key, and `restore` gives it its default."""


@dataclass(frozen=True)
class Undefined:
    """Stands for a figure that has no value. It is false, as None is."""

    reason: str

    def __bool__(self) -> Literal[False]:
        return False


def defined(value: T | Undefined) -> T | None:
    return None if isinstance(value, Undefined) else value


def exported(getter: Callable[..., T]) -> Callable[..., T]:
    """Put this under `@property` or `@cached_property` to give the property a key."""
    getter.exported = True  # type: ignore[attr-defined]
    return getter


def plain(value: Any, *, discreet: bool = False) -> Any:
    """`value` in JSON's types, with None for NaN and the infinities. A frame becomes a list for each column.

    A public result whose attribute must be None or NaN gives the reason by a method `why_undefined(name)`.
    With `discreet`, messages lose the cells that they quote.
    """
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, str | int | Undefined):
        return value.discreet if discreet and isinstance(value, Message) else defined(value)
    if hasattr(value, "tolist"):  # NumPy and pandas are not imported, as --help must not wait for them
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(item, discreet=discreet) for item in value]
    if not (isinstance(value, Mapping) or is_dataclass(value)):
        value = value.to_dict("list")
    found: Json = {}
    for key, item in value.items() if isinstance(value, Mapping) else _items(value):
        found[str(key)] = plain(item, discreet=discreet)
        if isinstance(item, Undefined):
            found[f"{key}_reason"] = item.reason
    return found


def _items(record: Any) -> Iterator[tuple[str, Any]]:
    why = getattr(record, "why_undefined", None)
    kind: type = type(record)
    for name, layout in _keys(kind).items():
        value = getattr(record, name)
        if layout == "flat":
            yield from value.items() if isinstance(value, Mapping) else _items(value) if value else ()
        elif layout != "optional" or value not in (None, (), {}, ""):
            absent = value is None or (isinstance(value, float) and math.isnan(value))
            yield name, Undefined(reason) if why and absent and (reason := why(name)) else value


@cache
def _keys(kind: type) -> dict[str, str | None]:
    """Each name that has a key, with its layout."""
    properties = (
        name
        for base in reversed(kind.__mro__)
        for name, member in vars(base).items()
        if getattr(getattr(member, "fget", None) or getattr(member, "func", None), "exported", False)
    )
    return {entry.name: entry.metadata.get("json") for entry in _stored_fields(kind)} | dict.fromkeys(
        properties
    )


def _stored_fields(kind: type) -> list[Field[Any]]:
    return [entry for entry in fields(kind) if entry.name[0] != "_" and entry.metadata != HIDDEN]


def restore(kind: type[T], stored: Any) -> T:
    """The inverse of `plain`, by the type annotations. Raises ValueError for content of another shape.

    Unknown keys are ignored, unless a flat mapping is there to take them, and absent ones take their default.
    """
    return _restore(kind, stored)


def _restore(kind: Any, stored: Any) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if kind is Any or (origin is Literal and stored in arguments):
        return stored
    if origin in (Union, UnionType):
        for option in sorted(arguments, key=lambda option: option not in (NoneType, Undefined)):
            with suppress(ValueError):
                return _restore(option, stored)
    elif origin in (tuple, list, Sequence) and isinstance(stored, list | tuple):
        kinds = arguments if origin is tuple and ... not in arguments else arguments[:1] * len(stored)
        return (list if origin is list else tuple)(
            _restore(*pair) for pair in zip(kinds, stored, strict=True)
        )
    elif origin in (dict, Mapping) and isinstance(stored, Mapping):
        return {key: _restore(arguments[1], item) for key, item in _with_undefined(stored).items()}
    elif is_dataclass(kind) and kind is not Undefined and isinstance(stored, Mapping):
        return _record(kind, _with_undefined(stored))
    elif kind is float and isinstance(stored, int | float | Undefined | None):
        return stored if isinstance(stored, int | float) else math.nan
    elif origin is None and isinstance(stored, kind):
        return stored
    raise ValueError(f"Expected {kind}, and found a {type(stored).__name__}.")


def _with_undefined(stored: Mapping[str, Any]) -> Json:
    reasons = {key: f"{key}_reason" for key in stored if stored[key] is None and f"{key}_reason" in stored}
    return {
        key: Undefined(stored[reasons[key]]) if key in reasons else item
        for key, item in stored.items()
        if key not in reasons.values()
    }


def _record(kind: Any, stored: Json) -> Any:
    hints, given = _hints(kind), {}
    rest = {key: item for key, item in stored.items() if key not in _keys(kind)}
    for entry in _stored_fields(kind):
        hint = hints[entry.name]
        if entry.metadata == FLAT:
            # A part that is absent altogether, such as the attacks, is None.
            parts: list[Any] = [part for part in (hint, *get_args(hint)) if is_dataclass(part)]
            claimed = _keys(parts[0]).keys() & rest.keys() if parts else rest.keys()
            given[entry.name] = _restore(hint, rest if claimed or NoneType not in get_args(hint) else None)
            rest = {key: item for key, item in rest.items() if key not in claimed}
        elif entry.name in stored:
            given[entry.name] = _restore(hint, stored[entry.name])
        elif entry.default is MISSING and entry.default_factory is MISSING:
            raise ValueError(f"A {kind.__name__} needs '{entry.name}'.")
    return kind(**given)


_hints = cache(get_type_hints)
