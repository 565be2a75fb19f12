"""Try each way of pairing, the surest first, and keep the first that the other columns confirm."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from utility_core.errors import InputError, quoted, suggest
from utility_core.tables.columns.column import Column
from utility_core.tables.columns.released import released_column
from utility_core.tables.columns.values import POINT, plain_numbers
from utility_core.tables.original import Original
from utility_core.tables.pairing.compare import Comparison, as_recoding, compare
from utility_core.tables.pairing.confirm import Confirmation, confirm
from utility_core.tables.pairing.search import Search
from utility_core.tables.table import Table

Method = Literal["id", "position", "subsequence", "matching", "unpaired"]

_MOST_OTHER_COLUMNS = 30
_LEAST_FIT = 0.9


@dataclass(frozen=True, eq=False)
class Pairing:
    method: Method
    evidence: str
    original_rows: np.ndarray | None = None
    """For each row of the release, its row of the original."""
    exact: bool = False
    """Each row has its true partner, not merely one that fits."""
    sure_columns: tuple[str, ...] = ()
    """Where the pairing is not exact: the columns in which every partner has the true row's value."""
    id_column: str | None = None
    warnings: tuple[str, ...] = ()
    recoded: tuple[str, ...] = ()
    """Where the pairing is not exact: the columns in which partners show which number became which."""

    @property
    def paired(self) -> bool:
        return self.original_rows is not None


def pair(original: Original, release: Table, read: Callable[[str], Column], blank: np.ndarray) -> Pairing:
    """`release` has the original's column names; `read` gives its columns; `blank` its suppressed rows."""
    if release.made_by and not release.made_by.keeps_rows:
        return Pairing("unpaired", "it was synthesised here, so no row is anyone's")
    if release.in_original_order and release.made_from == original.table.digest:
        return Pairing("position", "it was made here, in the original's order", np.arange(release.rows), True)
    roles = original.roles
    shared = [name for name in original.table.columns if name in release.frame.columns]
    if (
        release.rows == original.table.rows
        and shared
        and all(_same(original, release, c, read) for c in shared)
    ):
        return Pairing("position", "every shared cell equals the original's", np.arange(release.rows), True)

    others = [name for name in shared if name != roles.target and name not in roles.quasi_identifiers]
    names = [
        name
        for name in (roles.target, *others[:_MOST_OTHER_COLUMNS], *roles.quasi_identifiers)
        if name in shared
    ]
    columns = [compare(name, original.column(name), read(name)) for name in map(str, names)]
    target = columns[0] if names and names[0] == roles.target else None
    warnings: list[str] = []

    def confirmed(rows: np.ndarray, without: str | None = None) -> Confirmation:
        return confirm([c for c in columns if c.name != without], target, roles.quasi_identifiers, rows)

    def accept(method: Method, rows: np.ndarray, check: Confirmation, name: str | None = None) -> Pairing:
        doubts = list(warnings)
        shown = [c.name for c in columns if c.name in roles.quasi_identifiers and c.treatment != "hidden"]
        if shown and set(shown) <= set(check.unrelated):
            doubts.append(
                f"The quasi-identifiers of '{release.name}' are unrelated to those of the rows that they "
                "stand beside. If they were invented, its scores say little about real people."
            )
        evidence = f"with '{name}' as the id, {check.evidence}" if name else check.evidence
        sure = tuple(c.name for c in columns if c.treatment == "untouched" and c.name not in check.unrelated)
        return Pairing(method, evidence, rows, check.exact or bool(name), sure, name, tuple(doubts))

    # A counter in both files agrees with itself wherever the rows have gone.
    columns = [
        c for c in columns if c is target or release.rows < 3 or not _is_counter(c.release.row_values())
    ]
    likely = None
    if release.rows <= original.table.rows and columns:
        for name, rows in _ids(original, release, others, warnings):
            check = confirmed(rows, without=name)
            if check.firm:
                return accept("id", rows, check, name)
            if check.likely:
                likely = likely or accept("id", rows, check, name)
            else:
                # Renumbered after a shuffle: it would mislead every later step too.
                columns = [column for column in columns if column.name != name]
                if roles.id_column:
                    warnings.append(
                        f"The other columns of '{release.name}' contradict the id '{name}'. It was not used."
                    )
        if release.rows == original.table.rows:
            rows = np.arange(release.rows)
            check = confirmed(rows)
            if check.firm and check.clean:
                return accept("position", rows, check)
            if check.firm or check.likely or check.followed:
                likely = likely or accept("position", rows, check)
        if columns and (
            searched := _search(
                release.name, columns, target, original, blank, confirmed, perfect=bool(likely)
            )
        ):
            return replace(searched, warnings=(*warnings, *searched.warnings))
    return likely or _unpaired(original, release, columns, warnings)


def _same(original: Original, release: Table, name: str, read: Callable[[str], Column]) -> bool:
    """Whether every row has the original's cell, or the same number or date in another spelling."""
    table = original.table
    if table.labels(name).equals(release.labels(name)):
        return np.array_equal(table.codes(name), release.codes(name))
    own, column = original.column(name), read(name)
    ends = ((own.low, column.low), (own.high, column.high))
    return (
        own.ordered
        and column.ordered
        and all(np.array_equal(a[own.codes], b[column.codes], equal_nan=True) for a, b in ends)
    )


def _is_counter(numbers: np.ndarray) -> bool:
    return bool(numbers[0] in (0, 1) and (np.diff(numbers) == 1).all())


def _is_measured(column: Column) -> bool:
    """Fractions are no ids, however they are written."""
    return column.kind == "numeric" and bool((column.distinct % 1).any())


def _ids(
    original: Original, release: Table, shared: list[str], warnings: list[str]
) -> Iterator[tuple[str, np.ndarray]]:
    """The columns that could be an id, each with the original's rows that it points to."""
    table, given = original.table, original.roles.id_column
    spare = [name for name in release.columns if name not in table.frame.columns]
    named = None
    if given is not None:
        named = release.find(given)
        if named is None and table.find(given) is None:
            nearest = suggest(given, dict.fromkeys([*release.columns, *table.columns]))
            raise InputError(f"Neither '{table.name}' nor '{release.name}' has the id '{given}'. {nearest}")
        if named is None or len(release.labels(named)) < release.rows:
            warnings.append(
                f"'{given}' is absent or has repeats in '{release.name}', so it was not used as id."
            )
    for name in dict.fromkeys([*([named] if named else []), *shared, *spare]):
        if len(release.labels(name)) < release.rows:
            continue
        # An id of its own name points into that column; R's and pandas' may point into the first.
        home = name if name in table.frame.columns else table.columns[0]
        numbers = plain_numbers(release.labels(name), POINT)[release.codes(name)]
        if _is_counter(numbers) and name != named:
            continue
        if len(table.labels(home)) == table.rows and (
            name == named or not _is_measured(original.column(home))
        ):
            own = original.key_column(home)
            column = compare(name, own, released_column(release, name, own))
            if column.treatment == "untouched" and not column.free.any():
                row_of_rank = np.zeros(column.width, np.int64)
                row_of_rank[column.ranks] = np.arange(table.rows)
                yield name, row_of_rank[column.low[column.release.codes]]
        if name in spare and not (numbers % 1).any() and len(np.unique(numbers)) == len(numbers):
            for first in (0, 1):
                if numbers.min() >= first and numbers.max() < table.rows + first:
                    yield name, numbers.astype(np.int64) - first


def _search(
    name: str,
    columns: list[Comparison],
    target: Comparison | None,
    original: Original,
    blank: np.ndarray,
    confirmed: Callable[..., Confirmation],
    perfect: bool,
) -> Pairing | None:
    """With `perfect`, a pairing with some contradictions is at hand, and only one with none is better."""
    search = Search(columns, target, blank)
    if _rests_on_one_column(search, confirmed):
        # That column may be the one that was shuffled, so let the others go first.
        search = Search(sorted(columns, key=lambda column: column is search.used[0]), target, blank)
        if _rests_on_one_column(search, confirmed):
            return None
    if perfect and (search.clashing or all(column is target for column in search.used)):
        return None
    used = quoted(column.name for column in search.used)
    sure = tuple(column.name for column in search.keyed)
    whole = len(blank) == original.table.rows
    if not whole and (rows := search.subsequence()) is not None and confirmed(rows).firm:
        evidence = f"every row fits in order on {used}, which fails in reverse order"
        return Pairing("subsequence", evidence, rows, search.unique, sure)
    if target is not None and target.treatment == "changed":
        return None
    invented = any(
        column.name in original.quasi_identifiers
        and (column.treatment == "changed" or column in search.clashing)
        for column in columns
    )
    if invented and not perfect and (recoded := _match_recoded(columns, target, original, search)):
        return recoded
    if invented and not search.telling:
        return None
    # With nothing but the target to go by, any smaller table would fit.
    if all(column is target for column in search.used) and len(blank) < 0.9 * original.table.rows:
        return None
    match = search.match()
    if match is None or (perfect and match.fit < 0.99) or (match.fit < _LEAST_FIT and not search.telling):
        return None
    evidence = f"{match.fit:.1%} of rows have a partner that fits on {used or 'their number alone'}"
    if match.fit < 1:
        evidence += ", and the rest take the rows left over"
    unused = [c.name for c in columns if c.name in original.quasi_identifiers and c.treatment == "changed"]
    doubts = (
        f"The rows of '{name}' could not be matched on {quoted(unused)}. Its scores hold, but its intervals "
        "are wider than they would be with an id or in the original's order.",
    )
    return Pairing(
        "matching",
        evidence,
        match.rows,
        search.unique,
        sure,
        None,
        doubts * (bool(unused) and not search.unique),
    )


def _rests_on_one_column(search: Search, confirmed: Callable[..., Confirmation]) -> bool:
    """One column's values fit in any order, so they are no evidence where all the others contradict them."""
    if len(search.used) != 1 or search.used[0] is search.target:
        return False
    match = search.match()
    check = match and confirmed(match.rows, without=search.used[0].name)
    return not (check and (check.firm or check.likely))


def _match_recoded(
    columns: list[Comparison], target: Comparison | None, original: Original, without: Search
) -> Pairing | None:
    """Match on changed numbers too, if all the rows bear out that they only were recoded in order."""
    recoded = {
        c.name: own for c in columns if c.name in original.quasi_identifiers and (own := as_recoding(c))
    }
    if not recoded or target is None or without.clashing:
        return None
    columns = [recoded.get(column.name, column) for column in columns]
    complete = len(without.blank) == original.table.rows and not without.blank.any()
    complete &= not any(c.treatment == "changed" and c.name in original.quasi_identifiers for c in columns)
    if not complete and not without.telling:
        return None
    search = Search(columns, target, without.blank)
    # A perfect fit of a handful of different rows could be luck.
    match = search.match() if without.telling or len(search.low) >= 6 else None
    if match is None or match.fit < (0.95 if without.telling and not complete else 1):
        return None
    evidence = (
        f"{match.fit:.1%} of rows have a partner that fits on {quoted(c.name for c in search.used)}, taking "
        f"{quoted(recoded)} as recoded in order"
    )
    sure = tuple(column.name for column in search.keyed)
    return Pairing("matching", evidence, match.rows, False, sure, recoded=tuple(recoded) if complete else ())


def _unpaired(original: Original, release: Table, columns: list[Comparison], warnings: list[str]) -> Pairing:
    if release.rows > original.table.rows:
        reason = "it has more rows than the original"
    else:
        reason = "its rows fit the original's neither by id, nor in order, nor by matching"
    warnings.append(
        f"'{release.name}' is unpaired: {reason}. Its verdict rests on how its models do on real people."
    )
    strange = [c.name for c in columns if c.name in original.quasi_identifiers and _foreign(c)]
    present = [c for c in columns if c.name in original.quasi_identifiers]
    if 2 * len(strange) >= len(present):
        why = (
            f"the values of {quoted(strange)} are not the original's"
            if strange
            else "it has no quasi-identifier"
        )
        warnings.append(f"'{release.name}' seems to come from another table: {why}. Check the files.")
    else:
        warnings[-1] += " If it is not synthetic or heavily perturbed, it may come from another table."
    return Pairing("unpaired", reason, warnings=tuple(warnings))


def _foreign(column: Comparison) -> bool:
    own, release = column.original, column.release
    if release.ordered:
        strange = (release.low > own.distinct[-1]) | (release.high < own.distinct[0])
    else:
        strange = column.free & ~release.missing
    return bool(release.counts[strange].sum() > release.counts.sum() / 2)
