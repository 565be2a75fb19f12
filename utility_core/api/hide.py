"""`utility_core.hide`."""

from dataclasses import dataclass, replace
from os import PathLike
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from utility_core.api.baskets import BasketArguments, BasketInput, RuleInput, basket_file, read_rules
from utility_core.display import Block, Result, text
from utility_core.errors import Withheld, quoted
from utility_core.output import write_file
from utility_core.progress import Progress, part, silent
from utility_core.rules import hiding, mining, wording
from utility_core.rules.assessment import HidingSummary, assess, mark_table
from utility_core.rules.baskets import Baskets, Marks
from utility_core.rules.choices import DEFAULT_DECOYS
from utility_core.rules.read import BasketFile
from utility_core.rules.thresholds import Consequents, Number, Thresholds
from utility_core.rules.write import basket_bytes
from utility_core.serialise import plain

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False, repr=False)
class HidingResult(Result):
    summary: HidingSummary
    lost_rules: pd.DataFrame
    """The other rules that are no longer visible, with their intervals in the release."""
    ghost_rules: pd.DataFrame
    """The rules that are possible in the release, and were not visible before."""
    marks: pd.DataFrame
    """The cells turned into ?, in order: basket (from 1), item, was and decoy. It undoes the hiding."""
    source: BasketFile

    @classmethod
    def of(
        cls, file: BasketFile, mined: mining.MinedRules, done: hiding.Hiding, progress: Progress
    ) -> "HidingResult":
        summary, lost, ghosts = assess(file.baskets, mined, done, progress)
        warnings = (*file.warnings, *summary.warnings, *wording.layout_warnings(file.layout))
        return cls(replace(summary, warnings=warnings), lost, ghosts, mark_table(file.baskets, done), file)

    @property
    def baskets(self) -> list[list[str]]:
        """The release. An unknown cell is its item's name followed by `?`."""
        return self._release().to_lists()

    @property
    def rules(self) -> pd.DataFrame:
        """One row for each sensitive rule: whether it is hidden, and its intervals after and before."""
        return pd.json_normalize(plain(self.summary.rules), sep="_")

    @property
    def hidden(self) -> bool:
        """Whether every sensitive rule passes the hidden test. `conclusion` says what may undo that."""
        return not self.summary.not_hidden

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.summary.warnings

    @property
    def conclusion(self) -> str:
        return wording.conclusion([self.summary])

    @property
    def refusal(self) -> Withheld | None:
        """Why the release is not written unless it is forced; None if it is."""
        rules = [rule.rule for rule in self.summary.rules if rule.holds_in_every_filling or not rule.hidden]
        remedy = "Use GIH" + ", finish with CR" * (not self.hidden)
        why = f"The baskets are withheld, as they do not hide {quoted(rules)}. {remedy}, or force it."
        return Withheld(why, "force") if rules else None

    def figure(self) -> "Figure":
        """The sensitive rules' support and confidence, before and after."""
        from utility_core.figures.rules import rule_intervals

        return rule_intervals([self.summary])

    def to_bytes(self, *, force: bool = False) -> bytes:
        """The release, one basket a line. Raises `Withheld` if a rule is not hidden, unless forced."""
        if not force and (refusal := self.refusal):
            raise refusal
        return basket_bytes(self._release(), self.source.separator)

    def write(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Write `to_bytes` to a file."""
        write_file(path, self.to_bytes(force=force))

    def blocks(self, *, lists: bool = False) -> list[Block]:
        """With `lists`, all the lost and ghost rules, and the marked cells."""
        return [
            *text(wording.tone([self.summary]), self.conclusion),
            *wording.detail(self.summary),
            *wording.listing("Lost rule", self.lost_rules, None if lists else 10),
            *wording.listing("Ghost rule", self.ghost_rules, None if lists else 10),
            *(wording.listing("Mark", self.marks, None) if lists else ()),
        ]

    def content(self, *, lists: bool = False) -> Any:
        tables = {"mark": self.marks, "lost_rule": self.lost_rules, "ghost_rule": self.ghost_rules}
        return plain(self.summary) | {
            f"{name}_list": tables[name].to_dict("records") for name in tables if lists
        }

    def __repr__(self) -> str:
        return f"<HidingResult: {self.conclusion}>"

    def _release(self) -> Baskets:
        original = self.source.baskets
        items = np.array([original.place[item] for item in self.marks["item"]], np.int64)
        return original.marked(Marks(self.marks["basket"].to_numpy(np.int64) - 1, items))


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
    decoys: float = DEFAULT_DECOYS,
    secret: str | None = None,
    progress: Progress = silent,
    **reading: Unpack[BasketArguments],
) -> HidingResult:
    """Hide sensitive association rules by turning cells into unknowns, and measure what that did.

    Args:
        baskets: As for `mine`, like the thresholds, `progress` and `**reading`.
        rules: A text such as "a, b => c", or a list of such texts or of (left items, right items) pairs.
        algorithm: "gih", "cr" or "cr2".
        safety_margin: A rule is hidden once it is more than this below either threshold.
        finish_with_cr: Hand CR the rules that CR2 cannot hide.
        decoys: Decoy marks of the other value for each real mark, from 0 (the published algorithm) to 1.
        secret: Makes the decoys repeatable. At least 16 characters. Keep it private.

    Raises:
        InputError: For any bad input. A rule that cannot be hidden is no error until `write`.
    """
    thresholds = Thresholds.of(min_support, min_confidence, safety_margin, consequents, max_items)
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
    mined = mining.mine(file.baskets, thresholds, part(progress, 1, 3))
    return HidingResult.of(file, mined, done, part(progress, 2, 3))
