"""A control for any declared parameter of a method."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from utility_core.anonymization.make import DEFAULT_L
from utility_core.anonymization.parameters import Parameter
from utility_core.errors import InputError
from utility_core.tables.original import Original
from utility_core.ui import form
from utility_core.ui.anonymise.hierarchies import hierarchy_of
from utility_core.ui.widgets import md

Apply = Callable[[Any], None]


def parameter_control(
    parameter: Parameter, value: Any, apply: Apply, key: str, original: Original, columns: Sequence[str] = ()
) -> None:
    """A value of None is a number that is not set. Columns are chosen from `columns`, if any."""
    label, purpose = parameter.title, parameter.help
    if parameter.type == "choice":
        form.choice(label, value, parameter.choices, apply, key=key, help=purpose)
    elif parameter.type == "switch":
        form.control(st.toggle, label, value, apply, key=key, help=purpose)
    elif parameter.type == "columns":
        names = {name: name for name in (*(columns or original.quasi_identifiers), *(value or ()))}
        form.choices(label, value or (), names, apply, key=key, help=purpose, placeholder="None")
    elif parameter.type == "text":
        form.control(st.text_input, label, value, apply, key=key, help=purpose)
    elif parameter.type in ("texts", "numbers"):
        lines = "\n".join(item if isinstance(item, str) else f"{item:.15g}" for item in value or ())
        read = partial(_items, numbers=parameter.type == "numbers")
        typing: dict[str, Any] = {"key": key, "help": purpose, "placeholder": "One on each line"}
        form.control(st.text_area, label, lines, lambda typed: apply(read(typed)), **typing)
    elif parameter.type == "levels":
        _levels(parameter, value or {}, apply, key, original)
    elif parameter.type == "lists":
        text = "\n".join(f"{name} = {', '.join(items)}" for name, items in (value or {}).items())
        options: dict[str, Any] = {"key": key, "help": purpose, "placeholder": "column = value, value"}
        form.control(st.text_area, label, text, lambda typed: apply(_lists(typed)), **options)
    else:
        number_control(parameter, value, apply, key)


def number_control(parameter: Parameter, value: float | None, apply: Apply, key: str) -> None:
    label, purpose = parameter.title, parameter.help
    if parameter.type == "share":
        form.percent(label, value, apply, key=key, help=purpose, step=100.0 * parameter.step)
    else:
        kind = int if parameter.type == "integer" else float
        form.control(
            st.number_input,
            label,
            None if value is None else kind(value),
            apply,
            key=key,
            help=purpose,
            value=None,
            step=kind(parameter.step),
            format="%d" if kind is int else "%g",
            placeholder=when_empty(parameter) if parameter.needs_sensitive else "Default",
        )


def when_empty(parameter: Parameter) -> str:
    """What a requirement's empty box stands for."""
    return f"{DEFAULT_L}, if it can be met" if parameter.title == "l" else "Not required"


def dial_slider(parameter: Parameter, value: float, apply: Apply, key: str, rows: int) -> None:
    form.slider(
        f"Slide {parameter.title}",
        float(value),
        parameter.stops(rows),
        apply,
        key=key,
        format_func="{:,g}".format,
        label_visibility="collapsed",
    )


def _levels(
    parameter: Parameter, levels: Mapping[str, int], apply: Apply, key: str, original: Original
) -> None:
    st.caption(f"**{parameter.title}.** {parameter.help}")
    levels = {name: level for name, level in levels.items() if name in original.quasi_identifiers}
    for name in original.quasi_identifiers:
        hierarchy = hierarchy_of(original, name)
        unset = hierarchy.height if parameter.caps else 0

        def change(level: int, name: str = name, unset: int = unset) -> None:
            others = {column: own for column, own in levels.items() if column != name}
            apply(others | ({} if level == unset else {name: level}) or None)

        form.control(
            st.slider,
            f"{'Highest level' if parameter.caps else 'Level'} of {md(name)}",
            min(levels.get(name, unset), hierarchy.height),
            change,
            key=f"{key}-{name}-{hierarchy.height}",
            min_value=0,
            max_value=hierarchy.height,
            help=md(" → ".join(str(level[hierarchy.size // 2])[:40] for level in hierarchy.levels)),
        )


def _items(text: str, *, numbers: bool) -> list[Any] | None:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    try:
        return [float(line) if numbers else line for line in lines] or None
    except ValueError:
        raise InputError("A line holds no number. Write one on each line, such as 18.") from None


def _lists(text: str) -> dict[str, list[str]] | None:
    found = {}
    for line in filter(str.strip, text.splitlines()):
        name, equals, items = line.partition("=")
        if not equals:
            raise InputError(f"'{line}' names no column. Write a line for each, such as: age = 17, 90.")
        found[name.strip()] = [item.strip() for item in items.split(",")]
    return found or None
