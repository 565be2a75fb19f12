"""The type that each column was guessed to have, in studies of formats 1 and 2."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from utility_core.studies.version1.frozen.columns import Kind, guess_kind
from utility_core.studies.version1.frozen.numbers import MISSING, POINT, matches, plain_numbers
from utility_core.studies.version1.frozen.table import Table

_CODES = ("postcode", "place", "code")
_UNEVEN_SHARE = 0.02

_PERSON = (
    "patient|pat|pt|person|pers|customer|cust|client|employee|emp|staff|student|pupil|member|respondent|resp"
    "|participant|subject|user|applicant|resident|tenant|contact|account|acct|case|record|child|mother|father"
)
_KEY = "id|no|nr|num|number|key|ref|code|identifier"
_PART = "first|last|full|sur|fore|given|family|middle|maiden|christian|nick|f|l|vor|nach"
_QUANTITY = (
    r"age|year|years|days|months|hours|minutes|count|n|num|total|sum|mean|median|avg|rate|share|percent|pct"
    r"|amount|price|cost|income|salary|height|weight|score|size|length|duration|distance|population|pop"
    r"|density|since|per|lines|number of"
)
_PATTERNS: dict[str, str] = {
    "email": r"\be mail( address| addr)?\b",
    "phone": r"\b((tele|cell|mobile|home|work)? phone|tel|telefon|mobile|fax)( (no|nr|num|number))?( \d)?$",
    "birth_date": r"\b(dob|d o b|date of birth|birth (date|dt|day)|b (date|day)|geburtsdatum)\b"
    r"|^(date )?(born|birth)( on)?$",
    "postcode": r"\b((post|postal|zip|pin) (code|cd)|zip|plz|postleitzahl|pcode|zcta|eircode|code postal)"
    r"( \d)?$",
    "address": r"\b((home|street|postal|ip)? (address|addr)|street|strasse|adresse)( line)?( \d)?$",
    "name": rf"^(({_PERSON})( s)? )?(({_PART}) )?names?$|\b({_PART}) name$|^(nom|prenom|nombre|apellidos?)$",
    "household": rf"^(ori )?(hid|hh|household)$|^(hh|household|family|dwelling) ({_KEY})$",
    "record_number": rf"^(({_PERSON}) )?({_KEY.replace('|code', '')})$|^({_PERSON})( code)?$|(^|\s)id$"
    rf"|\b(ssn|mrn|nino|bsn|iban|uuid|guid|pid|uid|seqn|passport)( ({_KEY}))?$"
    rf"|\b(nhs|chi|insurance|social security|tax|licen[cs]e|card|hospital|record|policy) ({_KEY})$",
    "weight": r"\b(sampl(e|ing)|survey|design|person|final) (weight|wt|wgt)s?$|^(wt(int|mec)|p w(eigh|g)t)",
    "demographic": r"^age( at .*| group| band| in years| years| yrs)?$|\b(sex|gender|race|ethnic\w*|marital"
    rf"( status)?|nationality|citizenship|birth year|year of birth|yob)\b|^({_PERSON}) age$",
    "date": r"((?<!candi)(?<!man)(?<!vali)date|\bdt|datum)$|^date\b|\b(admitted|discharged|died|dod)\b",
    "quantity": rf"\b({_QUANTITY})\b",
    "place": r"\b(city|town|village|state|province|region|county|country|district|municipality|borough|ward"
    rf"|canton|commune|tract|fips|nuts|[lm]soa|birth place|place of birth)( (name|{_KEY}))?( \d)?$",
    "code": r"(code|\b(cd|icd|icd o|diagnosis|diag|dx|drg|opcs|cpt|atc|snomed|isco|soc|sic|naics|nace))"
    r"( \d+)?( (cm|code))?$",
}
_COMPILED = {
    meaning: re.compile(pattern.replace(" ", " ?").replace(" ??", " ?"))
    for meaning, pattern in _PATTERNS.items()
}


def _header_words(name: str) -> str:
    """`DateOfBirth`, `date_of_birth` and `Date of birth` all give `date of birth`."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=\D)(?=\d)", " ", letters)
    return " ".join(re.split(r"[\W_]+", parted.casefold())).strip()


def _header_meaning(name: str) -> str | None:
    words = _header_words(name[:200])
    found = [meaning for meaning, pattern in _COMPILED.items() if pattern.search(words)]
    if "quantity" in found and found[0] == "postcode":  # such as the mean income of a postcode
        return "quantity"
    if found[:1] == ["record_number"] and "place" in found:  # region_id
        return "place"
    return found[0] if found else None


def _is_among(labels: pd.Index, codes: Sequence[str]) -> np.ndarray:
    """Which labels are one of the codes, as text or as a number: -9.0 is -9, but 099 is not 99."""
    if not codes:
        return np.zeros(len(labels), bool)
    numbers = plain_numbers(pd.Index(codes, dtype="str"), POINT)
    equal = np.isin(plain_numbers(labels, POINT), numbers) & ~matches(labels, r"0\d+")
    return labels.isin(codes) | equal


def guessed_kinds(
    frame: pd.DataFrame, about: Mapping[str, Any], missing: Mapping[str, Sequence[str]]
) -> dict[str, Kind]:
    """`about` is the table's entry in the study, and `missing` the user's missing codes."""
    table, kinds = Table.of(frame, about), dict[str, Kind]()
    given = {table.find(name): codes for name, codes in missing.items()}
    for name in table.columns:
        variable, codes = about.get("variables", {}).get(name, {}), given.get(name, ())
        labelled = (variable.get("value_labels", {}).get(code, code) for code in codes)
        absent = _is_among(table.labels(name), (*variable.get("missing", ()), *codes, *labelled))
        # The second rules, which a table of format 1 never had, knew codes by their header or zeros.
        coded = variable.get("categorical") or (
            about["reading"].get("rules", 1) > 1 and _holds_codes(table, name, absent)
        )
        kinds[name] = "categorical" if coded else guess_kind(table, name, absent)
    return kinds


def _holds_codes(table: Table, name: str, absent: np.ndarray) -> bool:
    labels, meaning = table.labels(name), _header_meaning(name)
    counts = np.bincount(table.codes(name), minlength=len(labels))
    present = ~matches(labels, MISSING) & ~absent
    digits = present & matches(
        labels, r"\d+(-\d{4}|\.0|\.\d\d?)?" if meaning == "code" else r"\d+(-\d{4}|\.0)?"
    )
    if 2 * counts[digits].sum() <= counts[present].sum():
        return False
    if meaning in _CODES:
        return True
    widths, padded = labels.str.len().to_numpy(), present & matches(labels, r"0\d+")
    if meaning in ("quantity", "demographic", "weight", "date", "birth_date") or not padded.any():
        return False
    return bool(
        counts[digits & (widths < widths[padded].min())].sum() <= _UNEVEN_SHARE * counts[digits].sum()
    )
