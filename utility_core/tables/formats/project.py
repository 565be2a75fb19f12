"""An ARX project (.deid): its table, and the roles and hierarchies that it gives the columns.

Only CSV and XML members are opened. The serialised Java beside them is never read.
"""

import csv
import io
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

from utility_core.errors import InputError, Message
from utility_core.tables.formats.delimited import read_delimited
from utility_core.tables.formats.safe_xml import BAD_XML, xml_tree
from utility_core.tables.formats.source import DAMAGED, read_member
from utility_core.tables.formats.text import decode
from utility_core.tables.reading import Reading, ReadOptions, Variable
from utility_core.tables.table import Table

_TABLE, _DEFINITION = "data/input.csv", "input/definition.xml"
_ROLES: Mapping[str, Any] = {
    "QUASI_IDENTIFYING_ATTRIBUTE": "quasi_identifiers",
    "SENSITIVE_ATTRIBUTE": "sensitive",
    "IDENTIFYING_ATTRIBUTE": "identifiers",
}


def read_project(name: str, content: bytes, reading: Reading, options: ReadOptions) -> Table:
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        if _TABLE not in archive.namelist():
            raise InputError(f"The ARX project '{name}' holds no table. Import one in ARX and save it again.")
        separator = _xml(name, archive, "project.xml").findtext("separator") or None
        given = replace(options, separator=options.separator or separator, header_row=1)
        table = read_delimited(name, read_member(name, archive, _TABLE), reading, given)
        variables, warnings = {}, list(table.reading.warnings)
        for entry in _xml(name, archive, _DEFINITION):
            if (column := table.find(entry.findtext("name") or "")) is None:
                warnings.append(
                    f"'{name}' describes a column '{entry.findtext('name')}' that its table lacks."
                )
                continue
            role = _ROLES.get(entry.findtext("type") or "")
            if role is None and (entry.findtext("responseVariable") or "").strip() == "true":
                role = "target"
            member, rows = f"input/{entry.findtext('ref')}", ()
            if member in archive.namelist():
                rows = _rows(
                    name, read_member(name, archive, member), table.reading.separator or ";", options
                )
            elif entry.findtext("ref"):
                warnings.append(Message(f"'{name}' lacks the hierarchy of '{column}', which it names."))
            variables[column] = Variable(role=role, hierarchy=rows)
    except (*DAMAGED, *BAD_XML, csv.Error) as error:
        raise InputError(f"'{name}' is a damaged ARX project. Save it again in ARX.") from error
    roles = sum(variable.role is not None for variable in variables.values())
    hierarchies = sum(bool(variable.hierarchy) for variable in variables.values())
    note = f"The project gives {roles:,} column(s) a role, and {hierarchies:,} a hierarchy."
    reading = replace(table.reading, notes=(*table.reading.notes, note), warnings=tuple(warnings))
    return replace(table, reading=reading, options=options, variables=variables)


def _xml(name: str, archive: zipfile.ZipFile, member: str) -> ElementTree.Element:
    """A missing member is an empty document."""
    if member not in archive.namelist():
        return ElementTree.Element("absent")
    # ARX writes in the system's encoding, and declares none.
    return xml_tree(decode(read_member(name, archive, member), name).content.decode())


def _rows(name: str, content: bytes, separator: str, options: ReadOptions) -> Any:
    lines = io.StringIO(decode(content, name, options.encoding).content.decode())
    rows = tuple(tuple(row) for row in csv.reader(lines, delimiter=separator) if row)
    # For a column without a hierarchy, ARX may list the bare values.
    return rows if any(len(row) > 1 for row in rows) else ()
