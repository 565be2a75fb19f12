"""`utility_core.hide`."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from utility_core.api.baskets import (
    BasketArguments,
    BasketInput,
    Consequents,
    RuleInput,
    basket_file,
    read_rules,
    read_thresholds,
)
from utility_core.output import JSON_FORMAT_VERSION, json_text, plain, write_file
from utility_core.progress import Progress, part, silent
from utility_core.rules import hiding, mining, wording
from utility_core.rules.assessment import assess, mark_table
from utility_core.rules.baskets import Baskets, Marks
from utility_core.rules.read import BasketFile
from utility_core.rules.thresholds import Number
from utility_core.rules.write import basket_bytes

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False, repr=False)
class HidingResult:
    lost_rules: pd.DataFrame
    """The other rules that are no longer visible, with their intervals in the release."""
    ghost_rules: pd.DataFrame
    """The rules that are possible in the release, and were not visible before."""
    marks: pd.DataFrame
    """The cells turned into ?, in order: basket (from 1), item, was and decoy. It undoes the hiding."""
    _summary: Mapping[str, Any]
    _source: BasketFile

    @property
    def baskets(self) -> list[list[str]]:
        """The release. An unknown cell is its item's name followed by `?`."""
        return self._release().to_lists()

    @property
    def rules(self) -> pd.DataFrame:
        """One row for each sensitive rule: whether it is hidden, and its intervals after and before."""
        return pd.json_normalize(list(self._summary["rules"]), sep="_")

    @property
    def hidden(self) -> bool:
        """Whether every sensitive rule passes the hidden test. `conclusion` says what may undo that."""
        return wording.hid_all(self._summary)

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(self._summary["warnings"])

    @property
    def conclusion(self) -> str:
        return f"{wording.hiding_sentence(self._summary)} {wording.caveat([self._summary])}".strip()

    def figure(self) -> "Figure":
        """The sensitive rules' support and confidence, before and after."""
        from utility_core.figures.rules import rule_intervals

        return rule_intervals([self._summary])

    def write(self, path: str | PathLike[str]) -> None:
        """Write the release, one basket a line."""
        write_file(path, self._bytes())

    def to_dict(self, *, lists: bool = False) -> dict[str, Any]:
        """The document that `utility-lens hide --json` prints; with `lists`, the three tables too."""
        document = {"format_version": JSON_FORMAT_VERSION, **plain(self._summary)}
        if lists:
            tables = {"mark": self.marks, "lost_rule": self.lost_rules, "ghost_rule": self.ghost_rules}
            document |= {f"{name}_list": table.to_dict("records") for name, table in tables.items()}
        return document

    def to_json(self, *, lists: bool = False) -> str:
        return json_text(self.to_dict(lists=lists))

    def __repr__(self) -> str:
        return f"<HidingResult: {self.conclusion}>"

    def _release(self) -> Baskets:
        original = self._source.baskets
        items = np.array([original.place[item] for item in self.marks["item"]], np.int64)
        return original.marked(Marks(self.marks["basket"].to_numpy(np.int64) - 1, items))

    def _bytes(self) -> bytes:
        return basket_bytes(self._release(), self._source.separator)


def hide(
    baskets: BasketInput,
    rules: RuleInput,
    *,
    algorithm: str,
    min_support: Number,
    min_confidence: Number,
    safety_margin: Number = 0,
    consequents: Consequents = "one",
    max_items: int | None = None,
    finish_with_cr: bool = False,
    decoys: float = 0,
    secret: str | None = None,
    progress: Progress = silent,
    _mined: mining.MinedRules | None = None,
    **reading: Unpack[BasketArguments],
) -> HidingResult:
    """Hide sensitive association rules by turning cells into unknowns, and measure what that did.

    Args:
        baskets: As for `mine`, like the thresholds, `progress` and `**reading`.
        rules: A text such as "a, b => c", or a list of such texts or of (left items, right items) pairs.
        algorithm: "gih", "cr" or "cr2".
        safety_margin: A rule is hidden once it is more than this below either threshold.
        finish_with_cr: Hand CR the rules that CR2 cannot hide.
        decoys: Decoy marks of the other value for each real mark, from 0 to 1.
        secret: Makes the decoys repeatable. Keep it private.

    Raises:
        InputError: For any bad input. A rule that cannot be hidden is no error: read `hidden`.
    """
    thresholds = read_thresholds(min_support, min_confidence, safety_margin, consequents, max_items)
    file = basket_file(baskets, reading)
    done = hiding.hide(
        file.baskets,
        read_rules(rules, file.baskets),
        str(algorithm).lower(),
        thresholds,
        finish_with_cr=finish_with_cr,
        decoys=decoys,
        secret=secret,
        progress=part(progress, 0, 3),
    )
    mined = _mined or mining.mine(file.baskets, thresholds, part(progress, 1, 3))
    assessment = assess(file.baskets, mined, done, part(progress, 2, 3))
    summary = assessment.summary()
    summary["warnings"] = [*file.warnings, *summary["warnings"], *wording.layout_warnings(file.layout)]
    return HidingResult(assessment.lost, assessment.ghosts, mark_table(file.baskets, done), summary, file)
