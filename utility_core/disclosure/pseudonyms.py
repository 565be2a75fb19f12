"""Whether a release's key is a pseudonym: its values are not the original's, and say nothing of them."""

import hashlib

import numpy as np
import pandas as pd

from utility_core.provenance.keys import naming_columns
from utility_core.provenance.provenance import Provenance
from utility_core.tables.columns.values import MISSING, also_in, matches
from utility_core.tables.keys import rows_with_key

_TOKEN = r"[\w+/=-]*\d[\w+/=-]*|[a-z]{12,}|[A-Z]{12,}"
_SOCIAL_SECURITY = r"\d{3}-\d\d-\d{4}"
_HASHES = ("md5", "sha1", "sha256", "sha512")
_HASHED, _PREFIX = 200, 8
_COMPARED = 2000
_STANDARD_ERRORS = 4
_NEXT_DIGIT = str.maketrans("0123456789", "1234567890")


def is_pseudonym(provenance: Provenance, name: str, *, digits_name: bool) -> bool:
    """With `digits_name`, as in a column of phone numbers, digits alone are not taken for a token."""
    if not provenance.has_original:
        return False
    labels = _keys(provenance.subject.table.labels(name))
    tokens = matches(labels, _TOKEN) & ~matches(labels, r"[\d+/-]+" if digits_name else _SOCIAL_SECURITY)
    if tokens.mean() < 0.9:
        return False
    if _is_renumbered(provenance, name, labels):
        return True
    sources = _sources(provenance, name)
    return not any(_shares_keys(labels.str.lower(), source.str.lower()) for source in sources)


def is_respelt(provenance: Provenance, name: str) -> bool:
    """Whether the keys are the original's numbers, with other letters, marks or leading zeros.

    Where those run without gaps, people who were numbered anew have them too, and only their rows can tell.
    """
    table, original, partners = provenance.subject.table, provenance.original.table, provenance.partners
    if not provenance.has_original:
        return False
    if partners is not None and provenance.exact and name in original.frame.columns:
        rows = np.arange(0, table.rows, 1 + table.rows // _COMPARED)
        own = _number(table.labels(name)[table.codes(name)[rows]])
        true = _number(original.labels(name)[original.codes(name)[partners[rows]]])
        return bool(((own == true) & (own != "")).mean() > 0.5)
    labels = _keys(table.labels(name))
    numbers = _number(labels[:: 1 + len(labels) // _COMPARED])
    sources = (_number(source).drop("", errors="ignore") for source in _sources(provenance, name))
    return any(
        also_in(numbers, source).mean() - also_in(_neighbours(numbers), source).mean() > 0.5
        for source in sources
    )


def _number(keys: pd.Index) -> pd.Index:
    return keys.str.replace(r"\.0$|\D", "", regex=True).str.lstrip("0")


def _neighbours(keys: pd.Index) -> pd.Index:
    return keys.str[:-1] + keys.str[-1:].str.translate(_NEXT_DIGIT)


def is_plain_hash(provenance: Provenance, name: str) -> bool:
    """Whether the keys are digests of the original's with no secret, which anyone can compute again."""
    labels = _keys(provenance.subject.table.labels(name))
    if not provenance.has_original or not matches(labels[:_HASHED], rf"(?i)[\da-f]{{{_PREFIX},}}").all():
        return False
    starts = labels.str.lower().str[:_PREFIX]
    for source in _sources(provenance, name):
        tried = [key.encode() for key in source[:: 1 + len(source) // _HASHED]]
        for kind in _HASHES:
            digests = [hashlib.new(kind, key, usedforsecurity=False).hexdigest()[:_PREFIX] for key in tried]
            if also_in(starts, digests).sum() >= min(3, len(labels)):
                return True
    return False


def _keys(labels: pd.Index) -> pd.Index:
    return labels[~matches(labels, MISSING)]


def _sources(provenance: Provenance, name: str) -> list[pd.Index]:
    """The original's keys that the column could repeat: its own, or any if its name is new."""
    original = provenance.original
    names = [name] if name in original.table.frame.columns else {*naming_columns(original), *provenance.key}
    return [_keys(original.table.labels(own)) for own in names if own in original.table.frame.columns]


def _shares_keys(labels: pd.Index, source: pd.Index) -> bool:
    """Whether more are the original's than short random keys would be.

    Chance is the share of the other keys that become one of the original's when a digit is changed.
    """
    shared = also_in(labels, source)
    if not shared.any() or shared.mean() > 0.5:
        return bool(shared.any())
    chance = len(labels) * also_in(_neighbours(labels[~shared]), source).mean()
    # One hit may be chance where the keys are short, though the control has none.
    short = labels[shared].str.len().max() <= 8 and labels.str.len().max() <= 8
    return bool(shared.sum() > chance + _STANDARD_ERRORS * np.sqrt(2 * chance + short / 2))


def _is_renumbered(provenance: Provenance, name: str, labels: pd.Index) -> bool:
    """Whether people were counted off anew, so that a number which the original has too is someone else's."""
    original, partners = provenance.original.table, provenance.partners
    if partners is None or not provenance.exact or name not in original.frame.columns:
        return False
    if not matches(labels, r"\d{1,9}").all() or labels.astype(int).max() > len(labels):
        return False
    rows, codes = rows_with_key(provenance.subject.table, original, [name]), original.codes(name)
    unchanged = len(np.unique(codes[partners][(rows >= 0) & (codes[rows] == codes[partners])]))
    # A random order leaves one number in place, on average.
    return unchanged <= min(1 + _STANDARD_ERRORS, len(labels) / 10)
