"""Sequential synthesis with trees, as in synthpop (Nowok, Raab and Dibben).

Column by column, a tree learns the column from those before it. Each synthetic row falls into a leaf, and
takes the cell of a random real row of that leaf: its donor.
"""

from dataclasses import dataclass

import numpy as np

from utility_core.anonymization.parameters import Parameter
from utility_core.anonymization.problem import CannotMeet, MethodOutput, Problem
from utility_core.anonymization.synthesis.base import Synthetic, columns_to_invent, random_ranks, rows_of_each
from utility_core.anonymization.synthesis.rare_values import FEWEST_PEOPLE, Source
from utility_core.errors import Message, quoted
from utility_core.tables.original import looks_like_id

_LEAF_SIZE = Parameter(
    "Leaf size",
    "Each synthetic cell is drawn from at least this many similar people. Larger is safer, and less exact.",
    "integer",
    low=2,
    grid=(5, 25, 100, 500),
)
_MOST_FITTED = 50_000
"""Trees learn from a sample of this size, which keeps the time linear. Donors come from all rows."""
_LEAST_GAIN = 2
"""A cut must gain this many times what a random one does. Cuts by chance teach nothing, and copy rows."""
_MOST_CLASSES = 40
"""The commonest labels that a tree tells apart. It takes the rest as one."""


@dataclass(frozen=True, kw_only=True)
class Cart(Synthetic):
    key = "cart"
    title = "Synthetic data (trees)"
    about = "Invents rows with the original's patterns. It promises nothing, and is judged by the attacks."
    uses_secret = True

    leaf_size: int = _LEAF_SIZE.default(10)

    @property
    def name(self) -> str:
        return f"{self.key} leaf={self.leaf_size}"

    def run(self, problem: Problem) -> MethodOutput:
        original, roles = problem.original, problem.original.roles
        people = int(original.people.max()) + 1
        if people < 2 * FEWEST_PEOPLE:
            raise CannotMeet(
                f"'{original.table.name}' has {people} people, too few to learn from without copying them. "
                f"Give at least {2 * FEWEST_PEOPLE}, or use another method."
            )
        if people < self.leaf_size:
            raise CannotMeet(
                f"A leaf of {self.leaf_size:,} needs that many people, and '{original.table.name}' has "
                f"{people:,}. Choose a leaf size of at most {people:,}.",
                "leaf_size",
            )
        columns, notes = columns_to_invent(original)
        needed = (
            *roles.quasi_identifiers,
            *roles.sensitive,
            *roles.features,
            roles.target,
            roles.sample_weight,
        )
        ids = [column.name for column in columns if column.name not in needed and looks_like_id(column)]
        if ids:
            notes.append(f"{quoted(ids)} is left out, as it differs in nearly every row, like an id.")
        sources = []
        for column in columns:
            problem.progress(0.0, f"Finding the rare values of '{column.name}'")
            sources += [] if column.name in ids else [Source(column, original.people)]
        sources.sort(key=lambda source: _turn(source, roles.target))

        donors: list[np.ndarray] = []
        for source in sources:
            problem.progress(len(donors) / len(sources), f"Synthesising '{source.column.name}'")
            donors.append(_draw(problem, source, list(zip(sources, donors, strict=False)), self.leaf_size))
        made = {}
        for source, drawn in zip(sources, donors, strict=True):
            problem.progress(1.0, f"Writing '{source.column.name}'")
            made[source.column.name] = source.cells(drawn, problem.random)
        return MethodOutput(made, notes=(*notes, *_notes(sources)), warnings=_warnings(sources))


def _turn(source: Source, target: str | None) -> tuple[bool, bool]:
    """The target comes first, so that every tree can use it. Columns of many labels predict badly: last."""
    column = source.column
    return not column.ordered and len(column.distinct) > _MOST_CLASSES, column.name != target


def _draw(
    problem: Problem, source: Source, earlier: list[tuple[Source, np.ndarray]], leaf_size: int
) -> np.ndarray:
    """Shape (n_rows,). The real row that gives each synthetic row its cell of `source`."""
    random, pool, rows = problem.random, source.donors, problem.original.table.rows
    if not earlier:
        return pool[_deal(np.zeros(len(pool), np.int64), np.zeros(rows, np.int64), random)]
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    # With one row of each person, a leaf's size counts people.
    fitted = pool[rows_of_each(problem.original.people[pool], 1, random)]
    fitted = random.permutation(fitted)[:_MOST_FITTED]
    y = _response(source, fitted)
    kind = DecisionTreeRegressor if source.column.ordered else DecisionTreeClassifier
    impurity = y.var(axis=0).mean() if source.column.ordered else 1 - ((np.bincount(y) / len(y)) ** 2).sum()
    tree = kind(
        min_samples_leaf=leaf_size,
        min_impurity_decrease=_LEAST_GAIN * impurity / len(y),
        random_state=int(random.integers(2**31)),
    )
    positions = [_positions(other, fitted, y)[other.rank] for other, _ in earlier]
    real = np.column_stack(positions)
    invented = np.column_stack([own[drawn] for own, (_, drawn) in zip(positions, earlier, strict=True)])
    tree.fit(real[fitted], y)
    return pool[_deal(tree.apply(real)[pool], tree.apply(invented), random)]


def _deal(real_leaf: np.ndarray, leaf: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Deal each leaf's real rows to its synthetic rows like cards, which adds less noise than free draws."""
    sizes = np.bincount(real_leaf)
    starts = np.cumsum(sizes) - sizes
    deck = np.empty(len(real_leaf), np.int64)
    deck[starts[real_leaf] + random_ranks(real_leaf, random)] = np.arange(len(deck))
    return deck[starts[leaf] + random_ranks(leaf, random) % sizes[leaf]]


def _response(source: Source, rows: np.ndarray) -> np.ndarray:
    """Classes, shape (n_rows,). For numbers, shape (n_rows, 2): the quantile, and whether it is blank."""
    rank, missing = source.rank[rows], len(source.column.distinct)
    counts = np.bincount(rank, minlength=missing + 1)
    if not source.column.ordered:
        most = min(_MOST_CLASSES, len(rows) // FEWEST_PEOPLE)
        return np.minimum(np.argsort(np.argsort(-counts, kind="stable")), most)[rank]
    quantile = (np.cumsum(counts) - counts / 2) / max(counts[:-1].sum(), 1)
    return np.column_stack([np.where(rank == missing, 0.5, quantile[rank]), (rank == missing) / 2])


def _positions(predictor: Source, rows: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A number for each value of a predictor, as the trees only cut numbers.

    Labels are lined up along the first principal component of their mean response (Coppersmith, Hong and
    Hosking), so that one cut parts those that differ most.
    """
    size = len(predictor.column.distinct) + 1
    if predictor.column.ordered:
        return np.arange(size, dtype=np.float32)
    seen, label = np.unique(predictor.rank[rows], return_inverse=True)
    counts = np.bincount(label)[:, None]
    if y.ndim == 1:
        classes = int(y.max()) + 1
        sums = np.bincount(label * classes + y, minlength=len(seen) * classes).reshape(-1, classes)
    else:
        sums = np.column_stack([np.bincount(label, part) for part in y.T])
    centred = sums / counts - sums.sum(axis=0) / len(rows)
    direction = np.linalg.eigh(centred.T @ (centred * counts))[1][:, -1]
    score = np.zeros(size)
    score[seen] = centred @ direction
    return np.argsort(np.argsort(score, kind="stable")).astype(np.float32)


def _notes(sources: list[Source]) -> list[str]:
    rare = f"that fewer than {FEWEST_PEOPLE} people have"
    notes = []
    if names := [source.column.name for source in sources if source.smoothed]:
        notes.append(
            f"In {quoted(names, 12)}, values {rare} are replaced by new ones nearby, and the most extreme "
            "are pulled in."
        )
    if names := [s.column.name for s in sources if s.rare_rows and not s.smoothed and not s.blanked]:
        notes.append(f"In {quoted(names, 12)}, labels {rare} give way to commoner ones.")
    return notes


def _warnings(sources: list[Source]) -> tuple[str, ...]:
    return tuple(
        Message(
            f"About {source.rare_rows / len(source.rank):.0%} of '{source.column.name}' is left blank, as "
            f"fewer than {FEWEST_PEOPLE} people share those values. Group them first, or drop the column.",
            "identifiers",
        )
        for source in sources
        if source.blanked
    )
