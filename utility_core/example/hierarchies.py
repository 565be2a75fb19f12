"""Hierarchies for the example's usual quasi-identifiers."""

from collections.abc import Mapping

from utility_core.tables.hierarchies.hierarchy import Hierarchy

_RACES = {"White": "White", "Other than White": "Black, Asian-Pac-Islander, Amer-Indian-Eskimo, Other"}
_MARRIAGES = {
    "Married": {"Married": "Married-civ-spouse, Married-AF-spouse"},
    "Living without a spouse": {
        "Single": "Never-married",
        "Once married": "Divorced, Separated, Widowed, Married-spouse-absent",
    },
}
_COUNTRIES = {
    "US-born": {"United States and territories": "United-States, Puerto-Rico, Outlying-US(Guam-USVI-etc)"},
    "Born abroad": {
        "Latin America and Caribbean": "Mexico, Guatemala, Honduras, El-Salvador, Nicaragua, Cuba, Haiti, "
        "Jamaica, Dominican-Republic, Trinadad&Tobago, Columbia, Ecuador, Peru",
        "Europe and Canada": "Canada, England, Scotland, Ireland, France, Germany, Holand-Netherlands, "
        "Italy, Portugal, Greece, Poland, Hungary, Yugoslavia",
        "Asia": "China, Hong, Taiwan, Japan, South, Philippines, Vietnam, Laos, Cambodia, Thailand, India, "
        "Iran",
    },
}


def _lines(tree: Mapping[str, object], above: tuple[str, ...] = ("*",)) -> list[tuple[str, ...]]:
    lines = []
    for label, below in tree.items():
        if isinstance(below, Mapping):
            lines += _lines(below, (label, *above))
        else:
            lines += [(value, label, *above) for value in str(below).split(", ")]
    return lines


def _band(age: int, width: int) -> str:
    start = 15 + (age - 15) // width * width
    return f"{start}-{start + width - 1}"


def example_hierarchies() -> dict[str, Hierarchy]:
    lines: dict[str, list[tuple[str, ...]]] = {
        "age": [(str(age), *(_band(age, w) for w in (5, 10, 20, 40)), "*") for age in range(15, 95)],
        "sex": [("Female", "*"), ("Male", "*")],
        "race": _lines(_RACES),
        "marital-status": _lines(_MARRIAGES),
        "native-country": _lines(_COUNTRIES),
    }
    return {name: Hierarchy.from_rows(rows, "the example's hierarchy") for name, rows in lines.items()}
