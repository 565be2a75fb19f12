"""Which rows of a release are people's own, where no id or order says so.

A row is linked if one row of the original costs far less than the next. The model takes the columns to be
independent, which they never are, so its own probabilities are not trusted. The rate of links is set between
two rates that are measured: that of true pairs, made by changing the original's rows as the model says that
they were changed, and the highest among controls, which are nobody's rows.
"""

from dataclasses import dataclass, replace

import numpy as np

from utility_core.measures.measure import Interval
from utility_core.progress import Progress, silent
from utility_core.provenance.attenuation import attenuation
from utility_core.provenance.fellegi_sunter import EQUAL, NEAR, UNRELATED, Cells, Model

Z = 1.96
UNKNOWN = Interval(0.0, 0.0, 1.0)
_MOST_SOUGHT, _CONTROL_ROWS, _FITTED, _FEWEST = 4000, 1000, 500, 20
_ROUNDS, _REFITS, _CANDIDATES = 5, 3, 6
_SETTLED, _MOST_GROWTH = 0.05, 1.5
"""A fit has settled when it moves by less than the first share. No step is stretched by over the second."""
_FEW_CELLS = 400_000
"""In a table of fewer cells, few people may stand out, and a search is quick: the controls are larger."""
_CHANCE_DOUBT = 0.5
"""A release need be like no control, so its rate of chance links may be this much higher again."""
_WIDEST = 0.25
"""A share with a larger margin than this tells nothing."""
NOTABLE_SHARE = 0.05
"""Of people. A file that should hold nobody's row is stopped if it clearly holds more."""
LIKELY = 0.2
"""Pairs with a lower chance of being true are left out: they are many, and blur the rest."""
_ONE_EACH = 0.8
"""People for each linked row. Blends and draws with replacement give about 0.63, and real rows 1."""
_MOST, _ALL = 0.65, 0.95
_NEARER, _CLEARLY_NEARER = 0.2, 0.3
"""Shares of rows that are nearer than chance. Trees that deal out real values come close to the first."""
_SWAPPED = 0.1
"""A file that seems swapped is called synthetic only if no more than this share of its rows could be real."""
_TIE = 0.25
"""Costs below this are equal. One column whose values were handed on can make rows so near."""


@dataclass(frozen=True, eq=False)
class Links:
    share: Interval
    """Of the release's rows, those that are somebody's. The range is 0 to 1 where that cannot be told."""
    people_share: Interval
    """Of the original's rows, those that have one in the release."""
    people_per_row: float
    """Among the distinct rows that link. It is below 1 where several are drawn from one person."""
    model: Model
    rows: np.ndarray
    """The rows of the release that were tried."""
    partners: np.ndarray
    """For each, a row of the original, drawn by the model's chances."""
    weight: np.ndarray
    """For each, the chance that it is somebody's at all."""
    sensitivity: float = 1.0
    """The share of true pairs that link."""
    reach: float = np.inf
    """Hardly any true pair costs more."""

    @property
    def could_be_all(self) -> bool:
        """Where true pairs seldom stand out, their rate is too rough to tell most rows from all."""
        return self.share.estimate > _MOST > self.sensitivity and self.people_per_row > _ONE_EACH

    @property
    def drawn_again(self) -> bool:
        """Whether several rows come from one person, as blends do."""
        return self.share.low > 0 and self.people_per_row < _ONE_EACH

    @property
    def blended(self) -> bool:
        """Whether most rows surely do. No further search could then change the kind or the stop."""
        return self.drawn_again and self.share.low > _MOST

    @property
    def at_least(self) -> "Links":
        """The same, where the rows that did not link may be people's too."""
        if not self.share.low:
            return replace(self, share=UNKNOWN, people_share=UNKNOWN)
        return replace(
            self, share=replace(self.share, high=1.0), people_share=replace(self.people_share, high=1.0)
        )


class Linker:
    def __init__(
        self, original: Cells, release: Cells, holdout: Cells | None, rows: np.ndarray, counts: np.ndarray
    ) -> None:
        """`rows` are the release's distinct rows, and `counts` says how often each stands."""
        self.random = np.random.default_rng(0)
        tried = self.random.permutation(len(rows))[: _MOST_SOUGHT * np.clip(len(rows) // len(original), 1, 4)]
        self.original, self.release, self.distinct = original, release, len(rows)
        self.rows, self.counts = rows[tried], np.bincount(rows, counts).astype(int)
        size = np.clip(
            len(original), _CONTROL_ROWS, _CONTROL_ROWS * (4 if original.low.size < _FEW_CELLS else 1)
        )
        self.people = np.resize(self.random.permutation(len(original)), size)
        self.unchanged = self._as_published(original.take(self.people))
        self.controls = [release.take(self._any_rows(size))]
        if holdout is not None:
            others = holdout.take(self.random.permutation(len(holdout))[:size])
            self.controls.append(self._as_published(others))

    def links(self, progress: Progress = silent, *, invented: bool = False) -> Links:
        """The rows are `invented` if they are known not to be the original's with each column changed."""
        progress(0, "Linking rows")
        if (links := self._near_copies()).blended:
            return links.at_least
        rest, doubtful = self.rows[links.weight < 0.5], False
        if links.share.estimate < _ALL and not links.could_be_all and len(rest) >= _FEWEST:
            # The other rows may be people's too, and changed more.
            model = self._fitted_to(rest, progress)
            nearer = self._nearer_than_chance(model)
            unexplained = nearer - links.share.high
            if unexplained > _CLEARLY_NEARER or nearer > _ALL:
                return self.of_real_rows(silent, model)
            changed = self._calibrated(model, rest[:_FITTED])
            if changed.share.low > _NEARER:
                whole = self._calibrated(self._fitted_to(self.rows, silent, changed.model), self.rows)
                links = whole if whole.share.low > links.share.estimate else links
            # To find few links says little if the search would have missed most of the changed rows too.
            doubtful = changed.share.high > _MOST and self._may_hide_more(links, nearer)
            doubtful |= not links.share.low and (unexplained > _NEARER or self._is_noisy())
        if links.could_be_all:
            return self._up_to_all(links)
        if links.share.estimate >= _MOST or links.drawn_again:
            return links
        doubtful |= links.share.high > _SWAPPED and self._is_swapped()
        # Few links show that the other rows are nobody's only if the two-way tables agree.
        people = len(self.release) // int(np.gcd.reduce(self.counts))
        could_be_real = not invented and _MOST * people < len(self.original)
        if could_be_real and (tables := attenuation(self.original, self.release, people)):
            # Some rows are surely real, and the tables have more of the original than those can bring.
            if links.share.low > NOTABLE_SHARE and tables.shared > links.share.high:
                return self._up_to_all(links) if tables.weaker and tables.shared > 0.5 else links.at_least
            doubtful |= tables.hides_more_than(links.share.high)
        return links.at_least if doubtful else links

    def _up_to_all(self, links: Links) -> Links:
        """Every row is taken for somebody's, and the range reaches down to those that surely are."""
        real = self.of_real_rows(silent, links.model)
        people = replace(real.people_share, low=min(links.people_share.low, real.people_share.low))
        return replace(real, share=replace(real.share, low=links.share.low), people_share=people)

    def _near_copies(self) -> Links:
        """Fit the model to the rows that link, for as long as that finds more."""
        links = self._calibrated(Model.of_near_copies(self.release), self.rows)
        for _ in range(_REFITS):
            if not len(kept := np.flatnonzero(links.weight > LIKELY)[: 2 * _FITTED]):
                break
            queries, before = self.release.take(links.rows[kept]), links.share.estimate
            model = links.model.fitted(queries, self.original, links.partners[kept], links.weight[kept])
            # Too narrow a model links only the least changed rows, so EM widens it slowly, and the share
            # seems settled too soon. Each step up is therefore taken twice (over-relaxation).
            growth = np.clip(model.scale / links.model.scale, 1, _MOST_GROWTH)
            widening = np.sum((growth - 1) * model.m[:, NEAR]) > _SETTLED * max(model.m[:, NEAR].sum(), 1)
            model = replace(model, scale=model.scale * growth) if widening else model
            links = refitted if (refitted := self._calibrated(model, self.rows)).share.low else links
            settled = abs(links.share.estimate - before) <= _SETTLED * before and not widening
            if settled or links.blended or not links.share.low:
                break
        return links

    def of_real_rows(self, progress: Progress = silent, model: Model | None = None) -> Links:
        """Where every row is known to be somebody's."""
        model, rows = self._fitted_to(self.rows, progress, model), self._sample(self.rows, 2 * _FITTED)
        partners = self._drawn(*model.search(self.release.take(rows), self.original, _CANDIDATES))
        whole, share = Interval(1.0, 1.0, 1.0), min(1.0, len(self.release) / len(self.original))
        return Links(whole, Interval(share, share, share), 1.0, model, rows, partners, np.ones(len(rows)))

    def _nearer_than_chance(self, model: Model) -> float:
        """A lower bound on the share of rows that are somebody's, which holds where none stands out.

        For two independent samples of any populations, the shares of each whose nearest row is in the other
        sum to at most 1 (Henze and Penrose). Every true pair adds to that.
        """
        sides, total = (self.original, self.release), len(self.original) + len(self.release)
        excess, variance = -1.0, 0.0
        for own, other in (sides, sides[::-1]):
            queries = own.take(self.random.permutation(len(own))[:_FITTED])
            within, across = (
                model.search(queries, among, count, self.original)[0][:, -1].clip(_TIE)
                for among, count in ((own, 2), (other, 1))
            )
            nearer = np.where(across == within, len(other) / total, across < within)
            excess, variance = (
                excess + nearer.mean(),
                variance + (nearer.var() + 1 / len(nearer)) / len(nearer),
            )
        return float((excess - 3 * np.sqrt(variance)) * total / (2 * len(self.release)))

    def _may_hide_more(self, links: Links, nearer: float) -> bool:
        """Whether the rows that did not link may be people's too, changed more than the search can follow."""
        if nearer > max(_NEARER, links.share.high):
            return True
        # Where even near copies seldom stand out, those that do are the least changed of an unknown number,
        # and noise shows only in new values. In a table of numbers alone, rounding hides that too.
        numeric = self.release.numeric
        new = np.mean(self.release.low > self.release.high, axis=1)[numeric] > 0.5
        noised = numeric.all() or (numeric.any() and new.all())
        return bool(links.sensitivity < _MOST and (links.share.low or noised))

    def _is_noisy(self) -> bool:
        """Whether every column of numbers has new values and clearly more variance, as noise leaves it."""
        numeric = self.release.numeric
        before, after = (np.square(side.value[numeric]) for side in (self.original, self.release))
        error = np.nanstd(before, axis=1) * np.sqrt(1 / len(self.original) + 1 / len(self.release))
        wider = np.nanmean(after, axis=1) - 1 > 3 * error
        new = np.mean(self.release.low > self.release.high, axis=1)[numeric] > 0.5
        return bool(numeric.any() and (wider & new).all())

    def _is_swapped(self) -> bool:
        """Whether most columns hold exactly the original's cells, in whichever rows."""
        if len(self.original) != len(self.release):
            return False
        return bool(np.mean((np.sort(self.original.key) == np.sort(self.release.key)).all(axis=1)) > 0.5)

    def _sample(self, rows: np.ndarray, count: int) -> np.ndarray:
        rows = np.repeat(rows, self.counts[rows])
        return self.random.choice(rows, min(count, len(rows)), replace=False)

    def _fitted_to(self, rows: np.ndarray, progress: Progress, model: Model | None = None) -> Model:
        """By stochastic EM: draw each row's partner by the model, and fit the model to those pairs."""
        model = model or Model.of_heavy_changes(self.release)
        # A small table is quick to search, and its crowded rows need more rounds.
        effort = 1 + (self.original.low.size < 100_000)
        for step in range(effort * _ROUNDS):
            progress(0.4 + 0.4 * step / (effort * _ROUNDS), "Linking rows")
            queries = self.release.take(self._sample(rows, effort * _FITTED))
            costs, found = model.search(queries, self.original, _CANDIDATES)
            model = model.fitted(queries, self.original, self._drawn(costs, found))
        return model

    def _calibrated(self, model: Model, tried: np.ndarray) -> Links:
        def search(queries: Cells) -> tuple[np.ndarray, np.ndarray]:
            # Few rows are tried only to find a large share, for which small controls do.
            most = min(len(queries), _FITTED) if len(tried) == _FITTED else len(queries)
            return model.search(queries.take(np.arange(most)), self.original, 3)

        def without_own(costs: np.ndarray, rows: np.ndarray) -> np.ndarray:
            return np.sort(np.where(rows == self.people[: len(rows), None], np.inf, costs), axis=1)

        counts = self.counts[tried]
        costs, rows = search(self.release.take(tried))
        changed = search(self._changed(model))
        nobodys = [without_own(*search(self.unchanged)), without_own(*changed)]
        nobodys += [search(control)[0] for control in self.controls]
        usual = np.quantile(changed[0][:, 0], 0.6)
        found, true, *controls = (_lead(searched, usual) for searched in (costs, changed[0], *nobodys))

        cuts = np.unique(np.quantile(np.r_[true, controls[0]], np.linspace(0, 1, 100), method="lower"))
        sensitivity, *rates = ((lead > cuts[:, None]).mean(axis=1) for lead in (true, *controls))
        # Rows beyond the original's number may be junk, which lies far from everyone and links less.
        ordinary = 2 * np.average(costs[:, 1] <= np.median(np.vstack(nobodys[:2])[:, 1]), weights=counts)
        ordinary = min(1.0, max(ordinary, len(self.original) * counts.mean() / len(self.release)))
        rates = [ordinary * rate + (1 - ordinary) * rates[2] for rate in rates]
        rate, chance = (found > cuts[:, None]) @ counts / counts.sum(), np.max(rates, axis=0)
        size, power = (
            min(len(self.original), len(controls[0])) / ordinary,
            np.maximum(sensitivity - chance, 1e-9),
        )
        noise = np.sqrt((chance + 2 / size) * (1 / size + 1 / len(found)))
        # The cut is chosen for the narrowest range, whatever the release's own rate.
        at = np.argmin((chance + Z * noise + 0.01 * ordinary * (1 - sensitivity)) / power)
        linked, share = found > cuts[at], (rate[at] - chance[at]) / power[at]
        own = np.clip(share, 0, 1)
        variance = np.sum((counts * (linked - rate[at])) ** 2) / counts.sum() ** 2
        variance += (1 - own) ** 2 * (chance[at] + 2 / size) / size
        variance += own**2 * sensitivity[at] * (1 - sensitivity[at]) / size
        margin, doubt = Z * np.sqrt(variance) / power[at], _CHANCE_DOUBT * chance[at] * (1 - own) / power[at]
        ends = np.clip([share, min(share, 1) - margin - doubt, max(share, 0) + margin + doubt], 0, 1)
        if margin > _WIDEST > ends[1]:
            ends = np.array([0.0, 0.0, 1.0])

        weight = _chance_of_own(own, costs, changed[0], np.vstack(nobodys[:2]))
        if not ends[1]:
            # A few copies can hide in the margin, and yet stand out at another cut. The next fit tells.
            excess = rate - (1 + _CHANCE_DOUBT) * chance - 3 * noise
            weight = 1.0 * (found > cuts[excess.argmax()]) * (excess.max() > 0)

        people_per_row = _people_per_row(rows[linked, 0], len(tried) / self.distinct)
        repeats = counts[linked].mean() if linked.any() else 1
        people = np.minimum(ends * people_per_row * len(self.release) / repeats / len(self.original), 1)
        return Links(
            Interval(*ends.tolist()),
            Interval(*(people if ends[2] - ends[1] < 1 else ends).tolist()),
            people_per_row,
            model,
            tried,
            self._drawn(costs, rows),
            weight,
            float(sensitivity[at]),
            float(np.quantile(changed[0][:, 0], 0.99)),
        )

    def _drawn(self, costs: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return rows[np.arange(len(rows)), np.argmin(costs - self.random.gumbel(size=costs.shape), axis=1)]

    def _any_rows(self, count: int) -> np.ndarray:
        return self.random.integers(len(self.release), size=(len(self.release.low), count))

    def _nearest_cells(self, position: np.ndarray, by_rank: np.ndarray) -> Cells:
        """For each position, the release's cell that is nearest to it in that column."""
        rows = np.zeros(position.shape, np.int64)
        for column, shown in enumerate(self.release.position(by_rank)):
            values, first = np.unique(shown, return_index=True)
            if len(values := values[~np.isnan(values)]):
                rows[column] = first[np.searchsorted((values[1:] + values[:-1]) / 2, position[column])]
        return self.release.take(rows)

    def _as_published(self, cells: Cells) -> Cells:
        """With the release's bands and blanks, which make links by chance likelier or rarer."""
        release, size = self.release, min(len(self.original), len(self.release), _MOST_SOUGHT)
        distinct = [
            np.array(
                [
                    len(np.unique(column))
                    for column in side.value[:, self.random.choice(len(side), size, False)]
                ]
            )
            for side in (release, self.original)
        ]
        banded = (
            (2 * distinct[0] < distinct[1])[:, None] & ~np.isnan(cells.value) & (distinct[0] > 1)[:, None]
        )
        cells = cells.where(~banded, self._nearest_cells(cells.value, np.zeros(len(banded), bool)))
        others = release.take(self.random.integers(len(release), size=len(cells)))
        blank = (others.low == 0) & (others.high >= self.original.high.max(axis=1, keepdims=True))
        return cells.where(~blank, others)

    def _changed(self, model: Model) -> Cells:
        """The sampled people's rows, changed as the model says."""
        cells, draws = self.unchanged, self.random.random(self.unchanged.low.shape)
        position = cells.position(model.by_rank)
        noised = position + model.scale[:, None] * self.random.standard_normal(position.shape)
        kept = (draws < model.m[:, [EQUAL]]) | np.isnan(position)
        cells = cells.where(kept, self._nearest_cells(noised, model.by_rank))
        return cells.where(draws < 1 - model.m[:, [UNRELATED]], self.release.take(self._any_rows(len(cells))))


def _lead(costs: np.ndarray, usual: float) -> np.ndarray:
    """The next row's cost over the best one's. To cost less than a true pair's `usual` earns nothing more."""
    return (np.minimum(costs[:, 1], 1e6) + 1) / (np.clip(costs[:, 0], usual, 1e6) + 1)


def _chance_of_own(share: float, found: np.ndarray, true: np.ndarray, nobodys: np.ndarray) -> np.ndarray:
    """By Bayes's rule, within bands of the best row's cost and of the next one's."""
    best, second = (
        np.quantile(true[:, 0], [0.5, 0.8, 0.95]) + 1e-3,
        np.quantile(true[:, 1], [0.25, 0.5, 0.75]),
    )
    bands = [
        4 * best.searchsorted(costs[:, 0]) + second.searchsorted(costs[:, 1])
        for costs in (found, true, nobodys)
    ]
    own, other = ((np.bincount(band, minlength=16) + 0.1) / len(band) for band in bands[1:])
    return (share * own / (share * own + (1 - share) * other))[bands[0]]


def _people_per_row(partners: np.ndarray, sampled: float) -> float:
    """From the linked rows of a share `sampled` of the rows, taking people to be drawn at random."""
    if not len(partners):
        return 1.0
    rows = np.bincount(partners)
    if sampled == 1:
        return np.count_nonzero(rows) / len(partners)
    others = max(float(rows @ (rows - 1)) / len(partners) / sampled, 1e-9)
    return float(-np.expm1(-others) / others)
