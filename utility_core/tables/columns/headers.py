"""What a column's name says that it holds, in any case or spacing."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

Meaning = Literal[
    "name",
    "email",
    "phone",
    "address",
    "record_number",
    "margin_note",
    "birth_date",
    "postcode",
    "place",
    "date",
    "demographic",
    "code",
    "household",
    "weight",
    "quantity",
]
CODES: tuple[Meaning, ...] = ("postcode", "place", "code")
"""The meanings whose numbers are no quantities."""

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
# Each is searched for in the header's words, joined by spaces. A space in it may be absent there.
_PATTERNS: dict[Meaning, str] = {
    "email": r"\be mail( address| addr)?\b",
    "phone": r"\b((tele|cell|mobile|home|work)? phone|tel|telefon|mobile|fax)( (no|nr|num|number))?( \d)?$",
    "birth_date": r"\b(dob|d o b|date of birth|birth (date|dt|day)|b (date|day)|geburtsdatum)\b"
    r"|^(geboortedatum|(fecha|dat[ae])( d[ei])? (nacimiento|naissance|nascita|nascimento|urodzenia))$"
    r"|^(date )?(born|birth)( on)?$",
    "postcode": r"\b((post|postal|zip|pin) (code|cd)|zip|plz|postleitzahl|pcode|zcta|eircode|code postal)"
    r"( \d)?$",
    "address": r"\b((home|street|postal|ip)? (address|addr)|street|strasse|adresse)( line)?( \d)?$",
    "name": rf"^(({_PERSON})( s)? )?(({_PART}) )?names?$|\b({_PART}) name$"
    r"|^(nom|prenom|nombre|apellidos?|(voor|achter)?naam|(cog|sobre)?nome|imie|nazwisko)$",
    "household": rf"^(ori )?(hid|hh|household)$|^(hh|household|family|dwelling) ({_KEY})$",
    "record_number": rf"^(({_PERSON}) )?({_KEY.replace('|code', '')})$|^({_PERSON})( code)?$|(^|\s)id$"
    r"|^(patient(en)?|kunden|klant|personal|mitglieds|versicherten) (nummer|nr)$"
    rf"|\b(ssn|mrn|nino|bsn|iban|uuid|guid|pid|uid|seqn|passport)( ({_KEY}))?$"
    rf"|\b(nhs|chi|insurance|social security|tax|licen[cs]e|card|hospital|record|policy) ({_KEY})$",
    "weight": r"\b(sampl(e|ing)|survey|design|person|household|hh|final) (weight|wt|wgt)s?$"
    r"|^(wt(int|mec)|p w(eigh|g)t|wgtp)",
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


def header_words(name: str) -> str:
    """`DateOfBirth`, `date_of_birth` and `Date of birth` all give `date of birth`."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=\D)(?=\d)", " ", letters)
    return " ".join(re.split(r"[\W_]+", parted.casefold())).strip()


@lru_cache(maxsize=10_000)
def header_meaning(name: str) -> Meaning | None:
    words = header_words(name[:200])
    found = [meaning for meaning, pattern in _COMPILED.items() if pattern.search(words)]
    if "quantity" in found and found[0] == "postcode":  # such as the mean income of a postcode
        return "quantity"
    if found[:1] == ["record_number"] and "place" in found:  # region_id
        return "place"
    return found[0] if found else None
