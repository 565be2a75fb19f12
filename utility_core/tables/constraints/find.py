"""Constraints that hold in every row of an original, where chance cannot explain it.

Each kind asks how many rows would break it if its columns were independent.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from utility_core.progress import Progress, part, silent
from utility_core.tables.columns.codes import likely_codes
from utility_core.tables.columns.column import Column
from utility_core.tables.columns.values import POINT, plain_numbers
from utility_core.tables.constraints.constraint import (
    Constraint,
    among_text,
    declared_constraints,
    impossible,
    parse_constraint,
    with_codes,
)
from utility_core.tables.constraints.syntax import name_text
from utility_core.tables.original import Original, looks_like_id

_EXPECTED = 20
"""With this many breaches expected, none has a chance of e^-20: enough for a million candidates."""
_EXPECTED_SHARE = 0.02
"""An order that fewer rows would break is a tendency of the tails, which another sample may not share."""
_SCREENED = 200
"""Candidates are tried on this many rows first."""
_ROWS_FOR_AN_AMOUNT = 10
"""An amount that fewer rows share, on average, decides other columns only as a key would."""
_ANSWERING = 0.2
"""Where fewer answer a question, a group's silence may only mean that answers are rarer there."""
_MOST_LISTED = 12
"""The most values that a found constraint names."""


def all_constraints(original: Original, progress: Progress = silent) -> list[Constraint]:
    """The declared ones, then the found ones that add to them."""
    declared = declared_constraints(original)
    found = found_constraints(original, progress)
    return [*declared, *(one for one in found if not declared or _adds(one, declared, original))]


def _adds(found: Constraint, declared: list[Constraint], original: Original) -> bool:
    """Whether shuffling one of its columns gives rows that break it, and none of the declared ones."""
    rows = original.table.rows
    order = np.random.default_rng(0).permutation(rows)
    for name in found.columns:
        columns = with_codes(original, {name: original.column(name).codes[order]})
        known = impossible((one for one in declared if name in one.columns), columns, original.column, rows)
        if (found.broken(columns, original.column) & ~known).any():
            return True
    return False


def found_constraints(
    original: Original, progress: Progress = silent, *, loose: bool = False
) -> list[Constraint]:
    """They come from the rows, so they are as private as those.

    `loose` adds patterns that another sample might break, such as the age of the youngest veteran. No release
    is faulted for those, but a generator does well to keep them.
    """
    if (key := ("found constraints", loose)) not in original.known:
        strict = found_constraints(original, part(progress, 0, 2)) if loose else []
        search, found = _Search(original, loose), {one.text: one for one in strict}
        kinds = [search.orders, search.skips]
        if loose:
            progress = part(progress, 1, 2)
        else:
            kinds = [search.copies, search.totals, *kinds, search.dependencies, search.partitions]
        for place, kind in enumerate(kinds):
            progress(place / len(kinds), "Looking for constraints")
            for one in (parse_constraint(text, original, "found") for text in kind() if text not in found):
                if not one.broken(original.column, original.column).any():
                    found[one.text] = one
        original.known[key] = list(found.values())
    return original.known[key]


class _Search:
    """Proposes constraints from one row of each person, as a person's other rows are no new evidence."""

    def __init__(self, original: Original, loose: bool) -> None:
        self._answering = 0.0 if loose else _ANSWERING
        roles = original.roles
        keys = {*roles.identifiers, *roles.keys, roles.id_column}
        columns = (original.column(name) for name in original.table.columns if name not in keys)
        self._alike: dict[tuple[object, ...], list[Column]] = {}
        for c in columns:
            if len(c.labels) > 1 and not looks_like_id(c):
                self._alike.setdefault(
                    (c.kind, c.codes.tobytes(), c.value.tobytes(), *c.categories), []
                ).append(c)
        self.columns = [_marks_as_missing(first) for first, *_ in self._alike.values()]
        rows = np.random.default_rng(0).permutation(np.unique(original.people, return_index=True)[1])
        self.codes = {column: column.codes[rows] for column in self.columns}
        self.values = {c: c.value[self.codes[c]] for c in self.columns if c.ordered and len(c.distinct) > 1}
        self.amounts = [
            c for c in self.values if len(c.distinct) > 2 and (c.declared.kind or not likely_codes(c))
        ]
        """The quantities and dates, without the numbers that may be codes."""
        self._compared = {column: self.values[column] for column in self.amounts}
        for c in self.columns if loose else ():
            if len(c.distinct) > 2 and (c.ordered or c.marks):
                self._compared[c] = (c.value if c.ordered else plain_numbers(c.labels, POINT))[self.codes[c]]
        self.ranks = {column: column.rank[self.codes[column]] for column in self.columns}

    def copies(self) -> Iterator[str]:
        """A copy of a column is tied to that alone, and left out of the other searches."""
        for first, *others in self._alike.values():
            if len(first.codes) * (1 - ((first.counts / len(first.codes)) ** 2).sum()) >= _EXPECTED:
                for a, b in ((name_text(other.name), name_text(first.name)) for other in others):
                    yield f"{a} == {b}" + f" and missing({a}) == missing({b})" * bool(first.missing.any())

    def totals(self) -> Iterator[str]:
        """Regress each column on fuller ones. An exact fit with weights of 1 and -1 is a total."""
        basis: list[Column] = []
        present = {column: ~np.isnan(values) for column, values in self.values.items()}
        for column in sorted(present, key=lambda c: -np.count_nonzero(present[c])):
            rows, used = present[column], list[Column]()
            for other in basis:
                if np.count_nonzero(both := rows & present[other]) >= len(used) + _EXPECTED:
                    rows = both
                    used.append(other)
            if used and (
                text := self._total([*used, column], np.flatnonzero(rows)[: len(used) + 5 * _SCREENED])
            ):
                yield text
            else:
                basis.append(column)

    def _total(self, columns: list[Column], rows: np.ndarray) -> str | None:
        matrix = np.column_stack([self.values[column][rows] for column in columns])
        scale = np.abs(matrix).max(axis=0)
        if not (0 < scale[-1] < 1e150) or len(np.unique(matrix[:, -1])) < 3:
            return None
        scale = np.maximum(scale, 1e-150)
        matrix = matrix / scale
        # The last entry of R is at most the residual, and costs a fraction of the fit.
        if abs(np.linalg.qr(matrix[: len(columns) + _SCREENED], "r")[-1][-1]) > 1e-6:
            return None
        weights = np.append(np.linalg.lstsq(matrix[:, :-1], matrix[:, -1])[0], -1)
        signs = np.round(weights * scale[-1] / scale)
        if np.abs(signs).max() > 1 or np.abs(matrix @ (signs * scale)).max() > 1e-9 * scale[-1]:
            return None
        # Rows that all hold the commonest value, such as 0, fit by chance.
        if len(rows) - np.unique(matrix[:, -1], return_counts=True)[1].max() < _EXPECTED / 2:
            return None
        sides = sorted(
            ([c for c, s in zip(columns, signs, strict=True) if s == side] for side in (-1, 1)), key=len
        )
        dated = [sum(column.kind == "date" for column in side) for side in sides]
        if not sides[0] or dated not in ([0, 0], [1, 1]):
            return None
        return " == ".join(" + ".join(name_text(column.name) for column in side) for side in sides)

    def orders(self) -> Iterator[str]:
        columns = list(self._compared)
        if not columns:
            return
        sample = np.column_stack([self._compared[column][:_SCREENED] for column in columns])
        rising = {column: np.sort(values[~np.isnan(values)]) for column, values in self._compared.items()}
        for place, high in enumerate(columns):
            for other in np.flatnonzero(~(sample[:, [place]] < sample).any(axis=0)):
                if (low := columns[other]) is high or (low.kind == "date") != (high.kind == "date"):
                    continue
                a, b = rising[high], rising[low]
                # Only where the two ranges overlap could a row break the order.
                if not len(a) or not len(b) or min(a.searchsorted(b[-1]), (b > a[0]).sum()) < _EXPECTED:
                    continue
                a, b = self._compared[high], self._compared[low]
                a, b = a[both := ~np.isnan(a) & ~np.isnan(b)], b[both]
                if len(a) < _EXPECTED or (a < b).any() or (a == b).all():
                    continue
                ladder, (values, counts) = np.sort(a), np.unique(b, return_counts=True)
                below, up_to = (
                    ladder.searchsorted(values, side) @ counts / len(b) for side in ("left", "right")
                )
                enough = max(_EXPECTED, _EXPECTED_SHARE * len(a))
                if below >= enough:
                    sign = ">" if up_to - below >= enough and (a > b).all() else ">="
                    yield f"{name_text(high.name)} {sign} {name_text(low.name)}"

    def skips(self) -> Iterator[str]:
        """For each column, the answers for which it is missing: exactly, or else the widest few.

        Some tables write 0 instead, which counts only if it is exact.
        """
        counts = {c: np.bincount(self.ranks[c], minlength=len(c.distinct) + 1) for c in self.columns}

        gaps = {(c, "missing"): self.ranks[c] == len(c.distinct) for c in self.columns}
        gaps |= {(c, "zero"): self.values[c] == 0 for c in self.amounts if c.kind == "numeric"}
        gaps = {key: rows for key, rows in gaps.items() if rows.sum() * (1 - rows.mean()) >= _EXPECTED}
        suspects = dict(zip(gaps, self._suspects(list(gaps.values())), strict=True))

        def conditions(column: Column, gap: str) -> list[tuple[str, np.ndarray]]:
            """Each with the skipped rows that it covers, the widest first."""
            found, rows = [], np.flatnonzero(gaps[column, gap])
            for other in suspects[column, gap]:
                ranks, all_rows = self.ranks[other][rows], counts[other][:-1]
                blanks = np.bincount(ranks, minlength=len(counts[other]))[:-1]
                if other is not column:
                    listed = _skipped(other, all_rows, blanks, other in self.amounts, self._answering)
                    found += [(text, np.append(chosen, False)[ranks]) for text, chosen in listed]
            return sorted(found, key=lambda pair: -pair[1].sum())

        first_with: dict[bytes, Column] = {}
        for column in self.columns:
            name = name_text(column.name)
            if (column, "zero") in gaps:
                zero = conditions(column, "zero")
                yield from (f"({name} == 0) == ({text})" for text, covered in zero[:1] if covered.all())
            if (missing := gaps.get((column, "missing"))) is None:
                continue
            twin = first_with.setdefault(np.packbits(missing).tobytes(), column)
            found, explained = conditions(column, "missing"), np.zeros(missing.sum(), bool)
            if found and found[0][1].all():
                yield f"missing({name}) == ({found[0][0]})"
                continue
            for condition, covered in found:
                if (covered & ~explained).sum() >= _EXPECTED:
                    explained |= covered
                    yield f"if {condition} then missing({name})"
            if twin is not column:
                yield f"missing({name}) == missing({name_text(twin.name)})"

    def _suspects(self, gaps: list[np.ndarray]) -> list[list[Column]]:
        """For each set of rows, the columns of which enough labels, or an end of the range, lie within it.

        A row has a bit for each set, so that one pass over a column serves them all.
        """
        if not gaps:
            return []
        outside = np.packbits(~np.column_stack(gaps), axis=1)
        suspects: list[list[Column]] = [[] for _ in gaps]
        for column in self.columns:
            rows, starts = self._by_value(column)
            if column in self.amounts and len(rows) > _EXPECTED:
                rows, starts = np.r_[rows[:_EXPECTED], rows[-_EXPECTED:]], np.array([0, _EXPECTED])
            reached = np.unpackbits(np.bitwise_or.reduceat(outside[rows], starts), axis=1, count=len(gaps))
            within = np.einsum("v,vg->g", np.diff(starts, append=len(rows)), 1 - reached)
            for gap in np.flatnonzero(within >= _EXPECTED):
                suspects[gap].append(column)
        return suspects

    def _by_value(self, column: Column) -> tuple[np.ndarray, np.ndarray]:
        """The rows that have a value, in its order; and where among them each value starts."""
        # NumPy sorts short integers in linear time.
        ranks = self.ranks[column].astype(np.min_scalar_type(len(column.distinct)))
        rows = np.argsort(ranks, kind="stable")[: np.count_nonzero(ranks < len(column.distinct))]
        return rows, np.flatnonzero(np.diff(self.ranks[column][rows], prepend=-1))

    def dependencies(self) -> Iterator[str]:
        if not self.columns:
            return
        ranks = np.column_stack(list(self.ranks.values()))
        sizes = np.array([len(column.distinct) for column in self.columns])
        for place, cause in enumerate(self.columns):
            rank = self.ranks[cause]
            # Each row is set beside the first with the same value.
            first = np.zeros(sizes[place] + 1, np.int64)
            first[rank[::-1]] = np.arange(len(rank))[::-1]
            rows = np.flatnonzero((rank < sizes[place]) & (first[rank] != np.arange(len(rank))))
            if (rank < sizes[place]).sum() < sizes[place] * (
                _ROWS_FOR_AN_AMOUNT if cause in self.amounts else 2
            ):
                continue
            a, b = ranks[rows[:_SCREENED]], ranks[first[rank[rows[:_SCREENED]]]]
            for other in np.flatnonzero(((a == b) | (a == sizes) | (b == sizes)).all(axis=0)):
                effect = self.ranks[self.columns[other]]
                own, its = effect[rows], effect[first[rank[rows]]]
                own, its = own[both := (own < sizes[other]) & (its < sizes[other])], its[both]
                if other == place or not len(own) or (own != its).any():
                    continue
                shares = np.bincount(own) / len(own)
                if len(own) * (1 - shares @ shares) >= max(_EXPECTED, _EXPECTED_SHARE * len(own)):
                    yield f"{name_text(cause.name)} decides {name_text(self.columns[other].name)}"

    def partitions(self) -> Iterator[str]:
        """Two columns whose answers fall into two camps that never mix, though neither decides the other."""
        few = [c for c in self.columns if 2 < len(c.distinct) <= _MOST_LISTED and c.kind != "date"]
        for a, b in self._unmixed(few) if few else ():
            shape = len(a.distinct) + 1, len(b.distinct) + 1
            pairs = self.ranks[a] * shape[1] + self.ranks[b]
            counts = np.bincount(pairs, minlength=shape[0] * shape[1]).reshape(shape)[:-1, :-1]
            seen = counts > 0
            if seen.sum() <= max(seen.shape):
                continue
            left = np.arange(len(seen)) == counts.sum(axis=1).argmax()
            for _ in range(len(seen)):
                left = seen @ (right := left @ seen)
            inside = counts[left].sum()
            if inside * (1 - inside / counts.sum()) >= _EXPECTED:
                yield f"({_among(a, left)}) == ({_among(b, right)})"

    def _unmixed(self, few: list[Column]) -> Iterator[tuple[Column, Column]]:
        """The pairs whose values no chain of rows joins into one camp. Each value is a bit."""
        bits = np.column_stack(
            [((1 << self.ranks[c]) % (1 << len(c.distinct))).astype(np.uint16) for c in few]
        )
        for place, a in enumerate(few):
            rows, starts = self._by_value(a)
            parts = np.split(bits[rows, place + 1 :], starts[1:])
            met = np.array([np.bitwise_or.reduce(own) for own in parts])
            camp = met.max(axis=0)
            for _ in met:
                camp = np.bitwise_or.reduce(met * (met & camp > 0))
            yield from ((a, few[place + 1 + b]) for b in np.flatnonzero((met & ~camp).any(axis=0)))


def _marks_as_missing(column: Column) -> Column:
    """Among a few numbers, a word such as `N` is read as a category. To `missing()` it is missing."""
    if column.ordered or not column.marks:
        return column
    return replace(column, value=np.where(column.labels.isin(column.marks), np.nan, column.value))


def _among(column: Column, chosen: np.ndarray) -> str:
    values = column.distinct[chosen].tolist()
    labels = (repr(v).removesuffix(".0") if column.ordered else column.categories[int(v)] for v in values)
    return among_text(column.name, list(labels))


def _skipped(
    column: Column, counts: np.ndarray, blanks: np.ndarray, quantity: bool, answering: float
) -> list[tuple[str, np.ndarray]]:
    """Conditions on `column` under which another is always missing, each with the values that meet it.

    `counts` has the rows with each value, and `blanks` those of them in which the other column is missing.
    """
    always, answered = blanks == counts, counts - blanks

    def is_telling(chosen: np.ndarray) -> bool:
        """The others often answer, so these would have too."""
        rate = answered.sum() / max(counts[~chosen].sum(), 1)
        return rate >= answering and counts[chosen].sum() * answered.sum() / counts.sum() >= _EXPECTED

    if always.all() or not always.any():
        return []
    if not quantity:
        exact = not blanks[~always].any()
        chosen = always & (counts >= (1 if exact else 2 * _EXPECTED))
        fits = chosen.sum() <= _MOST_LISTED and column.kind != "date" and is_telling(chosen)
        return [(_among(column, chosen), chosen)] if fits else []
    found = []
    for sign, order in (("<", np.arange(len(counts))), (">", np.arange(len(counts))[::-1])):
        run = int(np.argmin(always[order]))
        # Answers must set in at once. If they trickle in, the first of them is chance, and no limit.
        near = order[run:][: np.searchsorted(np.cumsum(counts[order[run:]]), _EXPECTED) + 1]
        chosen = np.isin(np.arange(len(counts)), order[:run])
        if is_telling(chosen) and answered[near].sum() >= answering * counts[near].sum():
            limit = column.distinct[order[run]].item()
            text = (
                f"'{np.datetime64(int(limit), 'D')}'"
                if column.kind == "date"
                else repr(limit).removesuffix(".0")
            )
            found.append((f"{name_text(column.name)} {sign} {text}", chosen))
    return found
