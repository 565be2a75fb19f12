import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from utility_core.display import Result
from utility_core.serialise import FLAT, HIDDEN, OPTIONAL, Undefined, exported, plain, restore


@dataclass(frozen=True)
class Attack:
    advantage: float | Undefined


@dataclass(frozen=True)
class Finding:
    severity: Literal["stop", "caution"]
    k: int | Undefined
    sizes: tuple[tuple[int, int], ...] = ()
    note: str = field(default="", metadata=OPTIONAL)
    attack: Attack | None = field(default=None, metadata=FLAT)
    more: Mapping[str, float | Undefined] = field(default_factory=dict, metadata=FLAT)
    cells: tuple[str, ...] = field(default=(), metadata=HIDDEN)

    @property
    @exported
    def stops(self):
        return self.severity == "stop"


def test_a_record_is_its_fields_and_exported_properties_with_a_reason_beside_each_null():
    finding = Finding(
        "stop", Undefined("no rows"), ((1, 2),), "", Attack(0.5), {"x": Undefined("no")}, ("a",)
    )
    assert plain(finding) == {
        "severity": "stop",
        "k": None,
        "k_reason": "no rows",
        "sizes": [[1, 2]],
        "advantage": 0.5,
        "x": None,
        "x_reason": "no",
        "stops": True,
    }


def test_json_has_its_version_and_no_nan():
    class Odd(Result):
        def content(self):
            return {"a": np.array([1.5, math.nan]), "b": math.inf, "c": np.int8(3)}

    text = Odd().to_json()
    assert json.loads(text, parse_constant=pytest.fail) == {
        "format_version": 1,
        "a": [1.5, None],
        "b": None,
        "c": 3,
    }


FIGURES = st.floats(allow_nan=False, allow_infinity=False) | st.builds(Undefined, st.text())


@given(
    st.builds(
        Finding,
        st.sampled_from(["stop", "caution"]),
        st.integers() | st.builds(Undefined, st.text()),
        st.lists(st.tuples(st.integers(), st.integers())).map(tuple),
        st.text(),
        st.none() | st.builds(Attack, FIGURES),
        st.dictionaries(st.sampled_from("xyz"), FIGURES),
    )
)
def test_a_record_comes_back_from_its_json(finding):
    assert restore(Finding, json.loads(json.dumps(plain(finding)))) == finding


@pytest.mark.parametrize(
    "damage", [{"severity": "fine"}, {"k": "5"}, {"k": None}, {"sizes": [[1]]}, {"advantage": []}, {"x": "y"}]
)
def test_content_of_another_shape_is_refused(damage):
    with pytest.raises(ValueError):
        restore(Finding, {"severity": "stop", "k": 5} | damage)
