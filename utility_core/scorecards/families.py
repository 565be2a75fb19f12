"""The families of methods: the criteria that they share, the methods that each compares, and its settings."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from utility_core.anonymization.method import Method
from utility_core.anonymization.methods import METHODS, make_method
from utility_core.anonymization.methods.full_domain import FullDomain
from utility_core.anonymization.methods.mdav import Mdav
from utility_core.anonymization.methods.mondrian import Mondrian
from utility_core.anonymization.methods.noise import Noise, Rotation
from utility_core.anonymization.parameters import Parameter
from utility_core.errors import InputError, suggest
from utility_core.measures import Group
from utility_core.rules.choices import ALGORITHMS

CRITERIA = ("privacy_level", "hiding_failure", "data_quality", "efficiency", "scalability")
"""The measures that every family has; the others are the detail behind them."""
ALL = "all"
FOLDS = 3
"""Unless others are asked for. The family `classifier` fits every model on every method's release."""


class FamilySetting(NamedTuple):
    parameter: Parameter
    default: Any


@dataclass(frozen=True)
class Contender:
    """A method as the scorecard runs it."""

    key: str
    title: str
    method: type[Method] | None = None
    """None for an algorithm that hides rules."""
    asks: Mapping[str, float] = field(default_factory=dict)
    """Guarantees that the method gives only on request, with their defaults."""
    renamed: Mapping[str, str] = field(default_factory=dict)
    """The family's name for a parameter, where another method has taken the method's own."""

    def _parameters(self) -> dict[str, FamilySetting]:
        """Its dial, what it asks for, and any share (of rows to suppress, say), under the method's names."""
        if self.method is None:
            return {}
        usual = self.method()
        return {
            name: FamilySetting(parameter, self.asks.get(name, getattr(usual, name)))
            for name, parameter in self.method.parameters().items()
            if name == self.method.dial() or name in self.asks or parameter.type == "share"
        }

    @property
    def is_random(self) -> bool:
        return self.method is not None and (self.method.uses_secret or not self.method.keeps_rows)

    @property
    def settings(self) -> dict[str, FamilySetting]:
        found = self._parameters()
        for name, other in self.renamed.items():
            parameter, default = found.pop(name)
            title = f"{parameter.title} after {self.title.lower()}"
            found[other] = FamilySetting(replace(parameter, title=title), default)
        return found

    def made(self, values: Mapping[str, Any]) -> Method:
        assert self.method is not None
        given = {name: values[self.renamed.get(name, name)] for name in self._parameters()}
        return make_method(self.method.key, **given)

    def label(self, values: Mapping[str, Any]) -> str:
        """Such as `k=5, l=2`."""
        return ", ".join(
            f"{setting.parameter.symbol or name}={value:g}"
            for name, setting in self._parameters().items()
            if setting.parameter.type != "share"
            and isinstance(value := values[self.renamed.get(name, name)], int | float)
        )


@dataclass(frozen=True)
class Family:
    key: str
    title: str
    standard: tuple[Contender, ...]
    """Those that run unless others are named, and against whose time efficiency is scored."""
    admits: Callable[[type[Method]], bool] = lambda method: False
    """Which other registered methods it can judge."""
    measuring: Mapping[str, FamilySetting] = field(default_factory=dict)
    """The settings of its measures."""
    rows: str = "rows"

    @property
    def measures(self) -> Group:
        return Group(self.key)

    @property
    def contenders(self) -> dict[str, Contender]:
        standard = {contender.key: contender for contender in self.standard}
        others = (method for method in METHODS.values() if self.admits(method) and method.key not in standard)
        return standard | {method.key: Contender(method.key, method.title, method) for method in others}

    def chosen(self, keys: str | Iterable[str] | None) -> list[Contender]:
        known = self.contenders
        wanted = [str(key).lower() for key in ([keys] if isinstance(keys, str) else keys or ())]
        if wanted == [ALL]:
            return list(known.values())
        for key in wanted:
            if key not in known:
                raise InputError(f"This family has no method '{key}'. {suggest(key, known)}", "methods")
        return [known[key] for key in dict.fromkeys(wanted)] or list(self.standard)

    def settings(self, contenders: Iterable[Contender] | None = None) -> dict[str, FamilySetting]:
        """Those of some contenders, or of all, and the family's own."""
        found: dict[str, FamilySetting] = {}
        for contender in self.contenders.values() if contenders is None else contenders:
            found |= {name: setting for name, setting in contender.settings.items() if name not in found}
        return found | dict(self.measuring)

    def values(self, given: Mapping[str, Any], contenders: Iterable[Contender]) -> dict[str, Any]:
        """The checked value of each setting that these contenders use."""
        return {
            name: setting.default if given.get(name) is None else setting.parameter.checked(name, given[name])
            for name, setting in self.settings(contenders).items()
        }


_CLUSTERS = Parameter("Clusters", "How many clusters k-means makes.", "integer", low=2, high=100)
_RECOVERY = Parameter(
    "Counts as recovered within", "In deviations of the value's column.", above_low=True, step=0.05
)
_KNOWN = Parameter("Rows that an observer knows", "By default, twice the columns, plus 2.", "integer")

PATTERNS = Family(
    "patterns", "Hide patterns", tuple(Contender(key, key.upper()) for key in ALGORITHMS), rows="baskets"
)
CLASSIFIER = Family(
    "classifier",
    "Stop a classifier",
    (
        Contender(FullDomain.key, "Generalisation", FullDomain),
        Contender("l-diversity", "l-diversity", FullDomain, {"l": 2}),
        Contender("t-closeness", "t-closeness", FullDomain, {"t": 0.2}),
        Contender(Mondrian.key, Mondrian.title, Mondrian),
    ),
    admits=lambda method: method.kind != "perturbed",
)
CLUSTERS = Family(
    "clusters",
    "Distort numbers, keep clusters",
    (
        Contender(Noise.key, "Noise", Noise),
        Contender(Rotation.key, Rotation.title, Rotation, renamed={"noise": "rotation_noise"}),
        Contender(Mdav.key, "Microaggregation", Mdav),
    ),
    # Its measures follow each row's own numbers, which synthetic rows and ranges do not have.
    admits=lambda method: method.kind == "perturbed" and method.keeps_rows,
    measuring={
        "clusters": FamilySetting(_CLUSTERS, 3),
        "recovery_tolerance": FamilySetting(_RECOVERY, 0.1),
        "known_rows": FamilySetting(_KNOWN, None),
    },
)
FAMILIES = {family.key: family for family in (PATTERNS, CLASSIFIER, CLUSTERS)}
