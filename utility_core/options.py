"""The options that several commands, functions and pages share, each with its flag, control and wording.

An option's key is its keyword in Python. The methods declare their own parameters, and the models their
settings.
"""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Option:
    takes: str
    """What the flag is followed by, such as COLS."""
    help: str
    """A phrase for `--help`. `sentence` is the same for a control."""
    label: str = ""
    """Of its control, if it has one to itself."""
    flag: str = ""
    """Only if it is not named like the keyword."""
    repeats: bool = False
    type: type = str
    choices: tuple[str, ...] = ()
    place: str = ""
    """Where its control is, if that is not where its group's are."""
    split: bool = True
    """Whether commas part the values of a flag that repeats."""
    refuses_second: bool = False
    """Whether giving the flag twice is an error, where otherwise the later value counts."""

    @property
    def gathers(self) -> bool:
        return self.repeats or self.refuses_second

    @property
    def sentence(self) -> str:
        return f"{self.help[0].upper()}{self.help[1:]}."


def _columns(purpose: str, label: str = "", flag: str = "") -> Option:
    return Option("COLS", purpose, label, flag, repeats=True)


def _column(purpose: str, label: str) -> Option:
    return Option("COL", purpose, label, refuses_second=True)


ROLES = {
    "quasi_identifiers": _columns("the quasi-identifiers", flag="--qi"),
    "target": Option("COL", "the column to predict"),
    "features": Option("COLS|all", "further predictors, beside the quasi-identifiers", repeats=True),
    "task": Option(
        "TASK",
        "classification is scored by AUC, and regression by R² (default: by the target's values)",
        "Predict the target as",
        choices=("classification", "regression"),
    ),
    "sensitive": _columns("the columns that nobody should learn about a person"),
    "drop": _columns("direct identifiers, which the releases made here leave out"),
    "person": _columns("the column, or the columns together, that are the same in all of one person's rows"),
    "household": Option("COL", "the key that is the same for all of a household"),
    "pseudonyms": _columns("keys that are already pseudonyms, and name nobody", flag="--pseudonym"),
    "sample_weight": Option("COL", "how many people of the population each row stands for"),
    "population": Option(
        "N", "how many people the table is a sample of, if all rows weigh the same", "Population", type=int
    ),
    "holdout": Option(
        "FILE",
        "people of the same population who are not in the original",
        place="Holdout, on the Data page",
    ),
    "hierarchies": Option(
        "COL=FILE",
        "a column's hierarchy, in ARX's format",
        flag="--hierarchy",
        repeats=True,
        place="Hierarchies, on the Anonymise page",
    ),
}
TYPES = {kind: _columns(f"columns to read as {kind} values") for kind in ("numeric", "date", "categorical")}
"""In Python these are one keyword, `column_types`."""
DECLARATIONS = {
    "codebook": Option(
        "FILE",
        "a Table Schema that declares the columns' types, categories, labels, bounds and missing codes",
        place="Codebook, on the Data page",
    ),
    "constraints": Option(
        "TEXT",
        "what every row must meet, such as 'discharged >= admitted' or 'if age < 15 then missing(job)'",
        "Constraints",
        "--constraint",
        repeats=True,
        place="Constraints, on the Data page",
        split=False,
    ),
    **TYPES,
    "missing": Option("COL=CODES", "cells that mean 'not recorded', such as age=-9,999", repeats=True),
    "merge_spellings": _columns(
        "read and release 'MALE' and 'male.' as the commonest such spelling", "Merge spellings in"
    ),
    "id_column": Option("COL", "the column that pairs a release's rows with the original's", flag="--id"),
}
READING = {
    "separator": Option(
        "CHAR", "the character between cells, or tab, comma, semicolon, bar or space", "Separator"
    ),
    "encoding": Option(
        "NAME", "such as utf-8, utf-16 or cp1252; try another if accents look wrong", "Encoding"
    ),
    "header_row": Option(
        "N", "the line that holds the column names, from 1; 0 for none", "Header row", type=int
    ),
    "sheet": Option("NAME", "the sheet of a workbook", "Sheet"),
    "member": Option(
        "NAME", "the file within a zip archive, or the data frame of an R workspace", "Table in the file"
    ),
    "decimal": Option(
        "MARK", "a point or a comma, which decides what 1,234 is", "Decimal mark", choices=(".", ",")
    ),
    "date_order": Option(
        "ORDER", "dmy or mdy, which decides what 01/02/2024 is", "Date order", choices=("dmy", "mdy")
    ),
    "count_column": Option(
        "COL", "the column that says how many people a release's row stands for; '' for none", "Count column"
    ),
}
"""In Python these are the keys of `read_options`."""
MODELS = {
    "active_models": Option(
        "NAMES", "the models, such as logistic_regression,naive_bayes", flag="--classifiers", repeats=True
    ),
    "engine": Option(
        "ENGINE",
        "fast (the default) answers in seconds; reference is the protocol in plain scikit-learn, takes "
        "minutes, and gets any setting that fast does not cover",
        "Engine",
        choices=("fast", "reference"),
    ),
    "n_folds": Option(
        "N",
        "how many parts the rows are dealt into, each predicted by a model trained on the rest (default: 10, "
        "and 3 for a scorecard)",
        "Folds",
        "--folds",
        type=int,
    ),
    "random_state": Option(
        "N", "the same seed gives the same folds and models (default: 42)", "Seed", "--seed", type=int
    ),
    "tolerance": Option("SHARE", "the AUC gain to keep (default: 0.95)", type=float),
}
"""These overrule the configuration's keys of the same name."""
ESTIMATES = {
    "mean": _columns("the columns of numbers to average", "Means of"),
    "share": _columns("the columns for whose values, or bands of numbers, to give shares", "Shares of"),
    "by": _column(
        "give the means and shares for this column's groups too, and their differences", "By group"
    ),
    "regress": _column(
        "the outcome of a regression: linear for a number, logistic for two values", "Regression of"
    ),
    "on": _columns("the regression's predictors; a category is set against the first", "On the predictors"),
    "strata": _column("a survey's strata, for the standard errors", "Strata"),
    "cluster": _column("a survey's clusters (primary sampling units) within its strata", "Clusters"),
    "derive": Option(
        "NAME=EXPRESSION",
        "a new column for any estimate, such as 'stay=discharged - admitted'",
        "Derived columns",
        repeats=True,
        split=False,
    ),
}
OF_RECIPES = {
    "recipe": Option("FILE", "steps for any columns, then at most one method, as JSON"),
    "save_recipe": Option(
        "FILE", "write the recipe with every choice that the data made, to repeat it on another file"
    ),
}
OF_BASKETS = {
    "item_column": Option("COL", "in pairs, the column of items", flag="--item"),
    "rules": Option("'a,b => c'", "a sensitive rule; repeatable", flag="--rule", repeats=True),
}
OF_SCORECARDS = {
    "limits": Option(
        "MEASURE=VALUE", "the worst that will do, such as hiding_failure=0.1", flag="--limit", repeats=True
    ),
    "weights": Option(
        "CRITERION=W", "such as data_quality=3 (default: 1 each)", flag="--weight", repeats=True
    ),
}
OPTIONS: Mapping[str, Option] = (
    ROLES | DECLARATIONS | READING | MODELS | ESTIMATES | OF_RECIPES | OF_BASKETS | OF_SCORECARDS
)


def flag(name: str) -> str | None:
    """The flag that sets a keyword. The releases have none, as they are given by their place."""
    if name == "column_types":
        return ", ".join(f"--{kind}" for kind in TYPES)
    option = OPTIONS.get(name := {"identifiers": "drop", "levels": "level"}.get(name, name))
    return None if name == "releases" else (option and option.flag) or f"--{name.replace('_', '-')}"


def argument(name: str) -> str:
    """How an option is given in Python."""
    name = "column_types" if name in TYPES else {"identifiers": "drop"}.get(name, name)
    return f"read_options['{name}']" if name in READING else f"{name}="


def control(name: str) -> str | None:
    """Where the dashboard sets an option, unless that is on the page that shows messages about it."""
    if name in OPTIONS and OPTIONS[name].place:
        return f"see {OPTIONS[name].place}"
    if name in READING:
        return "see Read it differently, on the Data page"
    in_columns = name in (*ROLES, *DECLARATIONS, "column_types", "identifiers")
    return "see Columns, on the Data page" if in_columns else None
