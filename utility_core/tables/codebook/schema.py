"""A codebook as a Table Schema, version 2: https://datapackage.org/standard/table-schema/."""

import datetime
import json
import math
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from utility_core.errors import InputError, suggest
from utility_core.tables.codebook.codebook import NUMBER_TYPES, Codebook
from utility_core.tables.columns.dates import ISO, DateStyle, formatted_dates, plain_dates
from utility_core.tables.columns.values import POINT, NumberStyle, plain_numbers
from utility_core.tables.formats.source import read_path
from utility_core.tables.formats.text import decode
from utility_core.tables.reading import Kind, Variable
from utility_core.tables.table import clean

FORMAT_VERSION = 1
_PROFILE = "https://datapackage.org/profiles/2.0/tableschema.json"
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("integer", "number"), "numeric"),
    **dict.fromkeys(("date", "datetime"), "date"),
    **dict.fromkeys(("string", "boolean", "year", "yearmonth", "time", "duration", "any"), "categorical"),
    **dict.fromkeys(("object", "array", "list", "geopoint", "geojson"), "categorical"),
}
_USUAL_TYPES = {"numeric": "number", "date": "date", "categorical": "string"}
_DECIMAL_BESIDE: dict[str | None, Literal[".", ","]] = {".": ",", ",": "."}
_FIELD_KEYS = ("name", "type", "categories", "categoriesOrdered", "missingValues")
_SCHEMA_KEYS = ("$schema", "fields", "missingValues", "constraints", "derivedFromData", "format_version")
"""These and `_FIELD_KEYS` are written afresh. Every other key is written back as it came."""

_Scalar = str | bool | int | float


class _Model(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, allow_inf_nan=False)


class _Labelled(_Model):
    value: _Scalar
    label: str | None = None


class _Constraints(_Model):
    enum: list[Any] = []
    minimum: _Scalar | None = None
    maximum: _Scalar | None = None


class _Field(_Model):
    name: str
    type: str | None = None
    title: str | None = None
    description: str | None = None
    format: str = "default"
    categories: list[_Scalar | _Labelled] = []
    categories_ordered: bool = False
    missing_values: list[_Scalar | _Labelled | None] | None = None
    constraints: _Constraints = _Constraints()
    decimal_char: Literal[".", ","] | None = None
    group_char: Literal[".", ",", " ", "\u00a0", "\u202f", "'", "’", ""] | None = None
    true_values: list[str] = ["true", "True", "TRUE", "1"]
    false_values: list[str] = ["false", "False", "FALSE", "0"]


class _Schema(_Model):
    fields: list[_Field]
    missing_values: list[_Scalar | _Labelled | None] = []
    constraints: list[str] = []
    derived_from_data: bool = False


def read_codebook(
    source: Mapping[str, Any] | str | os.PathLike[str] | bytes, name: str = "codebook"
) -> Codebook:
    """From a file, its content or its parsed JSON. A data package or resource of one table will do."""
    if isinstance(source, str | os.PathLike):
        name, source = Path(source).name, read_path(Path(source))
    if isinstance(source, bytes):
        source = decode(source, name).content
    try:
        # A mapping goes through JSON too, so that what is kept of it can be written, and is a copy.
        document = json.loads(source if isinstance(source, bytes) else json.dumps(source, default=_plain))
        return _codebook(_schema_in(document), name)
    except json.JSONDecodeError as error:
        fault = f"It is not JSON at line {error.lineno}, column {error.colno}. Give a Table Schema."
    except RecursionError:
        fault = "It is nested too deeply. Give a Table Schema."
    except InputError as error:
        fault = error.message
    raise InputError(f"'{name}' cannot be used as a codebook. {fault}", "codebook")


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, datetime.date):
        return value.isoformat()
    if hasattr(value, "tolist"):
        return value.tolist()
    raise InputError(f"It holds a {type(value).__name__}. Give a path, or a mapping of JSON's types.")


def _schema_in(document: Any) -> dict[str, Any]:
    if isinstance(document, dict) and "fields" not in document:
        resources = document.get("resources", [document])
        if isinstance(resources, list) and len(resources) == 1 and isinstance(resources[0], dict):
            document = resources[0].get("schema")
    if not isinstance(document, dict) or not document.get("fields"):
        raise InputError("It has no list of 'fields'. Give the Table Schema of one table.")
    return document


def _codebook(document: dict[str, Any], name: str) -> Codebook:
    version = document.get("format_version", 1)
    if type(version) is not int or version < 1:
        raise InputError(f"Its format_version cannot be {json.dumps(version)}. Write {FORMAT_VERSION}.")
    if version > FORMAT_VERSION:
        raise InputError(f"It is in format {version}, from a newer Utility Lens. Upgrade to use it.")
    try:
        schema = _Schema.model_validate(document)
    except ValidationError as error:
        raise InputError(_invalid(error, document)) from None
    variables: dict[str, Variable] = {}
    for entry, written in zip(schema.fields, document["fields"], strict=True):
        if entry.name in variables:
            raise InputError(f"It has two fields named '{entry.name}'. Remove one.")
        try:
            variables[entry.name] = _variable(entry, schema, written)
        except InputError as error:
            raise InputError(f"In the field '{entry.name}', {error.message}") from None
    missing = _labelled(schema.missing_values)
    return Codebook(
        name=name,
        variables=variables,
        others=Variable(missing=tuple(missing), value_labels=_with_label(missing)),
        constraints=tuple(schema.constraints),
        derived_from_data=schema.derived_from_data,
        schema_keys={key: item for key, item in document.items() if key not in _SCHEMA_KEYS},
    )


def _invalid(error: ValidationError, document: dict[str, Any]) -> str:
    first = error.errors()[0]
    place, where = list(first["loc"]), "It"
    if place[0] == "fields" and len(place) > 1:
        field = document["fields"][place[1]]
        named = isinstance(field, dict) and isinstance(field.get("name"), str)
        where = f"The field '{field['name']}'" if named else f"Field {int(place[1]) + 1}"
        place = place[2:]
    if not place or first["type"] == "missing":
        return f"{where} needs a name, as in " + '{"name": "age", "type": "integer"}.'
    return f"{where} has a wrong '{place[0]}'. {first['msg'].replace('Input', 'It')}."


def _text(value: Any) -> str:
    if isinstance(value, str):
        return clean(value)
    return json.dumps(int(value) if isinstance(value, float) and value.is_integer() else value)


def _labelled(values: Iterable[Any]) -> dict[str, str]:
    """From each code to its label or to "". An empty cell is missing anyway."""
    entries = (
        (entry.value, entry.label or "") if isinstance(entry, _Labelled) else (entry, "")
        for entry in values
        if entry is not None
    )
    return {code: clean(label) for value, label in entries if (code := _text(value))}


def _with_label(labelled: Mapping[str, str]) -> dict[str, str]:
    return {code: label for code, label in labelled.items() if label}


def _variable(field: _Field, schema: _Schema, written: Mapping[str, Any]) -> Variable:
    if field.type is not None and field.type not in _KINDS:
        raise InputError(f"there is no type '{field.type}'. {suggest(field.type, _KINDS)}")
    missing = _labelled(schema.missing_values if field.missing_values is None else field.missing_values)
    categories, aliases = _labelled(field.categories or field.constraints.enum), {}
    if field.type == "boolean":
        both = [[*map(clean, values)] for values in (field.false_values, field.true_values) if values]
        categories = {values[0]: "" for values in both}
        aliases = {cell: values[0] for values in both for cell in values[1:]}
    labels = _with_label(categories) | _with_label(missing)
    kind = "categorical" if categories else _KINDS.get(field.type or "")
    decimal = field.decimal_char or _DECIMAL_BESIDE.get(field.group_char)
    date_format = _date_format(field.format) if kind == "date" else None
    low = high = None
    if kind != "categorical" or (field.type == "year" and not categories):
        ends = field.constraints.minimum, field.constraints.maximum
        low, high = (_bound(end, kind, decimal, date_format) for end in ends)
        kind = kind or (None if (low, high) == (None, None) else "numeric")
    if low is not None and high is not None and low > high:
        raise InputError("the minimum is above the maximum. Swap them.")
    return Variable(
        label=field.title or field.description or "",
        kind=kind,
        categories=tuple(code for code in categories if code not in missing),
        ordered=field.categories_ordered,
        minimum=low,
        maximum=high,
        missing=tuple(missing),
        value_labels=labels,
        aliases=aliases,
        decimal=decimal,
        date_format=date_format,
        schema_type=field.type or ("string" if categories else None),
        schema_keys={
            key: item for key, item in written.items() if key not in _FIELD_KEYS and item is not None
        },
    )


def _date_format(written: str) -> str | None:
    if written in ("default", "any"):
        return None
    written = written.removeprefix("fmt:")  # as version 1 of the standard had it
    try:
        formatted_dates(pd.Index([""], dtype="str"), DateStyle(written))
        if "%" in written:
            return written
    except ValueError:
        pass
    raise InputError(f"the format cannot be '{written}'. Write it as in %d/%m/%Y.")


def _bound(end: Any, kind: Kind | None, decimal: str | None, date_format: str | None) -> float | None:
    if end is None:
        return None
    text = pd.Index([_text(end)], dtype="str")
    if kind == "date":
        value = plain_dates(text, DateStyle(date_format or ISO, declared=bool(date_format)))[0]
    else:
        value = plain_numbers(text, NumberStyle(decimal) if decimal and isinstance(end, str) else POINT)[0]
    if math.isnan(value):
        example = "a date, such as 2024-12-31" if kind == "date" else "a number"
        raise InputError(f"a bound cannot be '{text[0]}'. Give {example}.")
    return float(value)


def codebook_document(codebook: Codebook) -> dict[str, Any]:
    """The inverse of `read_codebook`, in JSON's types."""
    shared = _missing_values(codebook.others)
    document: dict[str, Any] = {"$schema": _PROFILE, "format_version": FORMAT_VERSION}
    document |= {"derivedFromData": True} if codebook.derived_from_data else {}
    document["fields"] = [_field(name, variable, shared) for name, variable in codebook.variables.items()]
    document |= {"missingValues": shared} if codebook.others.missing else {}
    document |= {"constraints": list(codebook.constraints)} if codebook.constraints else {}
    return document | dict(codebook.schema_keys)


def codebook_bytes(codebook: Codebook) -> bytes:
    text = json.dumps(codebook_document(codebook), indent=2, ensure_ascii=False)
    return f"{text}\n".encode(errors="backslashreplace")


def _field(name: str, variable: Variable, shared_missing: list[Any]) -> dict[str, Any]:
    type_name = variable.schema_type or _USUAL_TYPES.get(variable.kind or "")
    field: dict[str, Any] = {"name": name} | ({"type": type_name} if type_name else {})
    keys = dict(variable.schema_keys)
    if variable.label and not keys.keys() & {"title", "description"}:
        field["title"] = variable.label
    if variable.categories and type_name != "boolean":
        codes = [
            variable.other_spellings.get(c, c) if variable.categorical else c for c in variable.categories
        ]
        numbers = plain_numbers(pd.Index(codes, dtype="str"), POINT).tolist()
        values: list[Any] = codes
        if type_name in NUMBER_TYPES:
            fit = all(n.is_integer() or (type_name == "number" and math.isfinite(n)) for n in numbers)
            values = [int(n) if n.is_integer() else n for n in numbers] if fit else codes
            field["type"] = type_name if fit else "string"
        field["categories"] = _entries(values, codes, variable.value_labels)
        if "enum" in keys.get("constraints", ()):
            keys["constraints"] = keys["constraints"] | {"enum": values}
    if variable.date_format:
        keys.setdefault("format", variable.date_format)
    if variable.decimal and "groupChar" not in keys:
        keys.setdefault("decimalChar", variable.decimal)
    for key, end in (("minimum", variable.minimum), ("maximum", variable.maximum)):
        if end is not None and key not in keys.get("constraints", ()):
            keys["constraints"] = keys.get("constraints", {}) | {key: _bound_value(end, variable)}
    if variable.ordered:
        field["categoriesOrdered"] = True
    if (missing := _missing_values(variable)) != shared_missing:
        field["missingValues"] = missing
    return field | keys


def _bound_value(end: float, variable: Variable) -> str | float:
    if variable.kind != "date":
        return int(end) if end.is_integer() else end
    moment = datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=round(end * 86_400))
    if variable.date_format:
        return moment.strftime(variable.date_format)
    return (moment if variable.schema_type == "datetime" else moment.date()).isoformat()


def _missing_values(variable: Variable) -> list[Any]:
    """A list replaces the standard's default, so it must name the empty cell too."""
    codes = [variable.other_spellings.get(c, c) if variable.categorical else c for c in variable.missing]
    codes = ["", *filter(None, codes)]
    return _entries(codes, codes, variable.value_labels)


def _entries(values: list[Any], codes: list[str], labels: Mapping[str, str]) -> list[Any]:
    """The standard takes all plain values or all objects."""
    if not labels.keys() & set(codes):
        return values
    return [
        {"value": value} | ({"label": labels[code]} if code in labels else {})
        for value, code in zip(values, codes, strict=True)
    ]
