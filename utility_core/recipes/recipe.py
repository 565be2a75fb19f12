"""A recipe, and its file."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

from pydantic import TypeAdapter, ValidationError

from utility_core.anonymization.method import Method
from utility_core.anonymization.methods import all_parameters, make_method, method_class, method_for
from utility_core.errors import InputError, Message, quoted, suggest
from utility_core.recipes.recoding import Recoding
from utility_core.recipes.step import Step
from utility_core.recipes.steps import make_step
from utility_core.serialise import plain
from utility_core.tables.formats.source import read_path
from utility_core.tables.formats.text import decode
from utility_core.tables.roles import ROLE_ARGUMENTS, Roles
from utility_core.tables.table import Table

FORMAT_VERSION = 1
_KEYS = ("format_version", "roles", "steps", "method", "hierarchies", "columns")
_RECODINGS = TypeAdapter(dict[str, Recoding])
_COLUMNS = TypeAdapter(tuple[str, ...])


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Steps in order, then at most one method. A plain method is a recipe without steps."""

    steps: tuple[Step, ...] = ()
    method: Method | None = None
    roles: Mapping[str, Any] = field(default_factory=dict)
    """The columns' roles, as the public functions' keywords, for those that the user does not give."""
    hierarchies: Mapping[str, Recoding] = field(default_factory=dict)
    """What the method's level means in each column, where that is saved."""
    columns: tuple[str, ...] = ()
    """All those of the table that it was saved on."""
    name: str = field(default="", compare=False)
    """For messages and the release. It is no part of the file or the digest."""

    @property
    def document(self) -> dict[str, Any]:
        """In JSON's types. `read_recipe` gives the recipe back."""
        method = self.method and dict(self.method.settings)
        parts = {
            "roles": self.roles,
            "steps": [step.settings for step in self.steps],
            "method": method and {"name": method.pop("method")} | method,
            "hierarchies": _RECODINGS.dump_python(dict(self.hierarchies), exclude_defaults=True),
            "columns": self.columns,
        }
        parts = {key: part for key, part in parts.items() if part or key == "steps"}
        return _whole_numbers(plain({"format_version": FORMAT_VERSION} | parts))

    @cached_property
    def digest(self) -> str:
        """SHA-256 of what it says, however its file is laid out."""
        return hashlib.sha256(json.dumps(self.document, sort_keys=True).encode()).hexdigest()

    def to_bytes(self) -> bytes:
        return (json.dumps(self.document, indent=1, ensure_ascii=False) + "\n").encode()

    @property
    def release_name(self) -> str:
        if self.name:
            return Path(self.name).stem if self.name.lower().endswith(".json") else self.name
        parts = ["recipe"] * bool(self.steps or not self.method) + ([self.method.name] if self.method else [])
        return " + ".join(parts)

    def with_method(self, target: str | None, method: str | None, given: Mapping[str, Any]) -> "Recipe":
        """With a method or parameters that were given beside it, which overrule its own."""
        if self.method is None or method not in (None, self.method.key):
            if method is None and not given:
                return self
            chosen = method_for(target, **({"method": method} if method else {}), **given)
            return replace(self, method=chosen, hierarchies={})
        settings = self.method.settings
        if not given.keys() & (goals := self.method.goal_parameters() | {"levels"}):
            return replace(self, method=make_method(**settings | dict(given)))
        settings = {name: value for name, value in settings.items() if name not in goals}
        return replace(self, method=make_method(**settings | dict(given)), hierarchies={})

    def completing(self, roles: Roles, table: Table) -> Roles:
        """`roles`, with the recipe's for those that are not given. Direct identifiers are always left out."""
        with _placed(self.name, "the roles"):
            saved = Roles.from_arguments(self.roles).resolved(table)
        roles = roles.resolved(table)
        both = {
            "column_types": {**saved.kinds, **roles.kinds},
            "missing": {**saved.missing, **roles.missing},
            "drop": (*saved.identifiers, *roles.identifiers),
        }
        return Roles.from_arguments(saved.arguments() | roles.arguments() | both)

    @contextmanager
    def blaming(self, number: int) -> Iterator[None]:
        """Name the recipe and its step, counted from 1, in any error."""
        with _placed(self.name, _step_title(number, self.steps[number - 1].settings)):
            yield


RecipeSource: TypeAlias = Recipe | Mapping[str, Any] | str | os.PathLike[str] | bytes


def read_recipe(source: RecipeSource, name: str = "") -> Recipe:
    """From a file, its content or its parsed JSON."""
    if isinstance(source, Recipe):
        return source
    if isinstance(source, str | os.PathLike):
        name, source = Path(source).name, read_path(Path(source))
    if isinstance(source, bytes):
        source = decode(source, name or "recipe").content
    with _placed(name):
        document = _document(source)
    steps = []
    for number, settings in enumerate(document.get("steps") or (), start=1):
        with _placed(name, _step_title(number, settings)):
            if not isinstance(settings, dict):
                raise InputError('It is no step. Give one such as {"step": "drop", "columns": ["name"]}.')
            steps.append(make_step(settings))
    with _placed(name, "the method"):
        method = _method(document.get("method"))
    with _placed(name, "the roles"):
        roles = _roles(document.get("roles") or {})
    with _placed(name, "the hierarchies"):
        hierarchies = _validated(_RECODINGS, document.get("hierarchies") or {})
    with _placed(name, "the columns"):
        columns = _validated(_COLUMNS, document.get("columns") or ())
    return Recipe(
        steps=tuple(steps), method=method, roles=roles, hierarchies=hierarchies, columns=columns, name=name
    )


def _document(source: Any) -> dict[str, Any]:
    try:
        text = source if isinstance(source, bytes) else json.dumps(source, default=_listed)
        document = json.loads(text, object_pairs_hook=_once_each)
    except json.JSONDecodeError as error:
        raise InputError(
            f"It is not JSON at line {error.lineno}, column {error.colno}. Correct it."
        ) from None
    except InputError:
        raise
    except (RecursionError, TypeError, ValueError):
        raise InputError("It is not plain JSON. Give a file, or a mapping of JSON's types.") from None
    if not isinstance(document, dict) or not (document.get("steps") or document.get("method")):
        raise InputError("It has no step and no method. Give an object with 'steps', 'method' or both.")
    if (version := document.get("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
        later = isinstance(version, int) and version > FORMAT_VERSION
        remedy = "Upgrade Utility Lens" if later else f"Write the number {FORMAT_VERSION}"
        raise InputError(
            f"Its format_version is {version!r}, and this version reads {FORMAT_VERSION}. {remedy}."
        )
    for key in document:
        if key not in _KEYS:
            raise InputError(f"It has an unknown key '{key}'. {suggest(key, _KEYS)}")
    if not isinstance(document.get("steps") or [], list):
        raise InputError("Its 'steps' are no list. Put them between [ and ].")
    return document


def _listed(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    return value.tolist() if hasattr(value, "tolist") else json.JSONEncoder().default(value)


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON would keep the last of two keys, and silently lose a column's treatment."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise InputError(f"It has the key '{key}' twice in one object. Remove one.")
        found[key] = value
    return found


def _method(settings: Any) -> Method | None:
    if settings is None:
        return None
    given = dict(settings) if isinstance(settings, dict) else {}
    if not isinstance(key := given.pop("name", None), str):
        raise InputError('It has no name. Give one such as {"name": "local-suppression", "k": 3}.')
    known = method_class(key).parameters()
    for name in given:
        if name not in known:
            hint = "Remove it." if name in all_parameters() else suggest(name, known)
            raise InputError(f"The method {key} has no setting '{name}'. {hint}")
    return make_method(key, **given)


def _roles(given: Any) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise InputError('They are no object. Give some such as {"quasi_identifiers": ["age", "sex"]}.')
    for name in given:
        if name not in ROLE_ARGUMENTS:
            raise InputError(f"There is no role '{name}'. {suggest(name, ROLE_ARGUMENTS)}")
    try:
        return Roles.from_arguments(given).arguments()
    except (TypeError, AttributeError):
        raise InputError("One has the wrong form. Give them as Python's keywords take them.") from None


def _validated(adapter: TypeAdapter[Any], given: Any) -> Any:
    try:
        return adapter.validate_python(given)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise InputError(
            f"{quoted([place]) if place else 'It'} is not as it was saved. Save the recipe again."
        ) from None


def _step_title(number: int, settings: Any) -> str:
    if not isinstance(settings, Mapping) or not isinstance(key := settings.get("step"), str):
        return f"step {number}"
    columns = settings.get("columns") or ()
    names = quoted(map(str, columns if isinstance(columns, list | tuple) else [columns]), 3)
    return f"step {number} ({key}{f' of {names}' if names else ''})"


@contextmanager
def _placed(name: str, part: str = "") -> Iterator[None]:
    try:
        yield
    except InputError as error:
        recipe, cause = f"'{name}'" if name else "the recipe", error.message
        start = f"In {recipe}, {part}:" if part else f"Cannot use {recipe}{' as a recipe' if name else ''}."
        # A step's own settings are keys of the file, and have no flag.
        mending = [one for one in cause.parameters if one in (*ROLE_ARGUMENTS, "identifiers")] or ["recipe"]
        message = Message(f"{start} {cause}", *mending)
        message.in_percent = f"{start} {cause.in_percent}"
        raise type(error)(message) from None


def _whole_numbers(value: Any) -> Any:
    """5.0 as 5, as a person writes it."""
    if isinstance(value, dict):
        return {key: _whole_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_whole_numbers, value))
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value
