"""classification_config.json."""

import json
import math
import os
from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from utility_core.errors import InputError, Text, suggest
from utility_core.prediction.models import MODELS, models_for
from utility_core.prediction.params import check_params, resolve_params
from utility_core.serialise import plain
from utility_core.tables.formats.source import unpack
from utility_core.tables.formats.text import decode
from utility_core.tables.roles import ROLE_ARGUMENTS, Roles

_FORMAT_VERSION = 2
"""Version 2 adds `roles`. A file without them is written as version 1, which every release reads."""
_CHOICES = {"engine": ("fast", "reference"), "model": ("MULTINOMIAL",)}


class _ModelConfig(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    enabled: bool = True
    model: Literal["MULTINOMIAL"] | None = None
    params: dict[str, Any] = {}
    preprocessing: dict[str, Any] = {}

    @field_validator("model", mode="before")
    @classmethod
    def _any_case(cls, value: Any) -> Any:
        return value.upper() if isinstance(value, str) else value

    @field_validator("params")
    @classmethod
    def _infinity_as_text(cls, params: dict[str, Any]) -> dict[str, Any]:
        """JSON has no infinity."""
        return {k: "inf" if isinstance(v, float) and v == math.inf else v for k, v in params.items()}


class _Fields(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    format_version: int = Field(1, ge=1)
    n_folds: int = Field(10, ge=2)
    shuffle: bool = True
    random_state: int | None = Field(42, ge=0, lt=2**32)
    engine: Literal["fast", "reference"] = "fast"
    tolerance: float = Field(0.95, gt=0, le=1)
    target: str | None = None
    feature_cols: tuple[str, ...] | None = None
    roles: dict[str, Any] | None = None
    active_models: tuple[str, ...] | None = None
    classifiers: dict[str, _ModelConfig] = {}


class ClassificationConfig(_Fields):
    """Folds, models and hyperparameters, with the keys of classification_config.json. Each is optional.

    Raises InputError for an unknown key or a value that scikit-learn would refuse.
    """

    def __init__(self, /, **settings: Any) -> None:
        version = settings.get("format_version")
        if isinstance(version, int) and version > _FORMAT_VERSION:
            raise InputError(f"Format version {version} is from a newer Utility Lens. Upgrade to read it.")
        try:
            super().__init__(**settings)
        except ValidationError as error:
            raise InputError(_explain(error.errors()[0])) from None
        for name in (*self.classifiers, *(self.active_models or ())):
            if name not in MODELS:
                raise InputError(f"There is no model '{name}'. {suggest(name, MODELS)}")
        for name in self.roles or ():
            if name not in ROLE_ARGUMENTS:
                raise InputError(f"'roles.{name}' is an unknown key. {suggest(name, ROLE_ARGUMENTS)}")
        try:
            Roles.from_arguments(self.roles or {})
        except (TypeError, AttributeError):
            raise InputError("'roles' is malformed. Give each role a column, or a list of columns.") from None
        for name, given in self.classifiers.items():
            check_params(MODELS[name], given.params, given.preprocessing)

    @classmethod
    def from_file(cls, source: str | os.PathLike[str] | bytes, *, name: str | None = None) -> Self:
        """Read a JSON file from its path, or from its content."""
        file = unpack(source, name)
        try:
            settings = json.loads(decode(file.content, file.name).content)
        except json.JSONDecodeError as error:
            raise InputError(
                f"'{file.name}', line {error.lineno}, column {error.colno}, is not valid JSON: {error.msg}. "
                "Correct it there."
            ) from None
        except RecursionError:
            settings = None
        if not isinstance(settings, dict):
            raise InputError(f"'{file.name}' must hold one JSON object, such as {{\"n_folds\": 10}}.")
        try:
            return cls(**settings)
        except InputError as error:
            raise InputError(f"In '{file.name}': {error.message}") from None

    def to_json(self) -> str:
        """The configuration as a file, with every default written out."""
        settings, usual = self.written_out(), ClassificationConfig().written_out()["classifiers"]
        # Models that a default classification does not run are left out while they are untouched.
        settings["classifiers"] = {
            name: of_model
            for name, of_model in settings["classifiers"].items()
            if of_model != usual[name] or (MODELS[name].enabled and MODELS[name].serves("classification"))
        }
        return json.dumps(settings, indent=2, ensure_ascii=False)

    def replace(self, **changes: Any) -> Self:
        """A checked copy with some keys changed."""
        return type(self)(**(self.model_dump() | changes))

    @property
    def models(self) -> tuple[str, ...]:
        """The classifiers that run, beside the baseline."""
        return self.models_for("classification")

    def models_for(self, task: str) -> tuple[str, ...]:
        """The models that run, beside the baseline, in a "classification" or a "regression"."""
        return tuple(name for name in models_for(task) if self.enabled_models(name))

    def enabled_models(self, name: str) -> bool:
        if self.active_models is not None:
            return name in self.active_models
        return self.classifiers[name].enabled if name in self.classifiers else MODELS[name].enabled

    def role_arguments(self) -> dict[str, Any]:
        """The roles that it names, as the public functions' keywords."""
        named = {"target": self.target, "quasi_identifiers": self.feature_cols}
        return (self.roles or {}) | {name: value for name, value in named.items() if value}

    def with_roles(self, roles: Roles | None) -> Self:
        """A copy that names exactly these roles."""
        named = plain(roles.arguments()) if roles else {}
        target, columns = named.pop("target", None), named.pop("quasi_identifiers", None)
        return self.replace(
            format_version=1 + bool(named), target=target, feature_cols=columns, roles=named or None
        )

    def given_for(self, name: str) -> _ModelConfig:
        return self.classifiers.get(name, _ModelConfig())

    def params_of(self, name: str) -> dict[str, Any]:
        return resolve_params(MODELS[name], self.given_for(name).params)

    def preprocessing_of(self, name: str) -> dict[str, Any]:
        return MODELS[name].defaults("preprocessing") | self.given_for(name).preprocessing

    def written_out(self, task: str | None = None) -> dict[str, Any]:
        """Every key. With a task, only its usual models and those that were switched on for it."""
        settings = self.model_dump(mode="json", exclude={"classifiers", "active_models"})
        for optional in ("target", "feature_cols", "roles"):
            if settings[optional] is None:
                del settings[optional]
        settings["classifiers"] = {
            name: _ModelConfig(
                enabled=model.baseline or self.enabled_models(name),
                params=self.params_of(name),
                preprocessing=self.preprocessing_of(name),
            ).model_dump(exclude={"model"} if self.preprocessing_of(name) else {"model", "preprocessing"})
            for name, model in MODELS.items()
            if task is None or (model.serves(task) and (model.enabled or self.enabled_models(name)))
        }
        return settings


def _explain(problem: Mapping[str, Any]) -> Text:
    place = [str(step) for step in problem["loc"]]
    where = ".".join(place)
    if problem["type"] == "extra_forbidden":
        keys = (_Fields if len(place) == 1 else _ModelConfig).model_fields
        return f"'{where}' is an unknown key. {suggest(place[-1], keys)}"
    value = problem["input"]
    if where == "tolerance" and problem["type"] in ("greater_than", "less_than_equal"):
        return lambda share: (
            f"The tolerance cannot be {share(float(value))}. Give more than 0, and at most {share(1)}."
        )
    remedy = suggest(str(value), _CHOICES[place[-1]]) if place[-1] in _CHOICES else f"{problem['msg']}."
    remedy = (
        remedy.replace("Input should", "It should")
        .replace("tuple", "list")
        .replace(" or instance of _ModelConfig", "")
    )
    return f"'{where}' cannot be {value!r}. {remedy}"
