"""What was done to each column of a release, for those who sign it off."""

from utility_core.anonymization.maker import Making, MethodMaker
from utility_core.anonymization.methods import METHODS
from utility_core.display import Block, table, text
from utility_core.recipes.declared import declared_making
from utility_core.recipes.make import RecipeMaker
from utility_core.reports.contents import Subject

_DECLARED = (
    "The recipe was declared for a loaded file. That its random steps were applied cannot be verified."
)


def treatment_blocks(subject: Subject) -> list[Block]:
    """Nothing, if the release's maker is unknown. It counts no rows, as a top code may touch only a few."""
    if (making := _making(subject)) is None:
        return []
    rows = ([name, _done(subject, making, name)] for name in subject.release.original.table.columns)
    blocks = [*text("h3", "What was done to each column"), *table(["Column", "Treatment"], rows, left=2)]
    settings = ", ".join(
        f"{name} = {value}" for name, value in making.settings.items() if isinstance(value, int | float)
    )
    saved, maker = subject.saved_digest, subject.release.source.made_by
    notes = (
        [f"Method: {METHODS[making.method].title}. {settings}".strip()] if making.method in METHODS else []
    )
    if making.recipe_digest:
        notes.append(f"The recipe's SHA-256 digest: {making.recipe_digest}")
    if saved and saved != making.recipe_digest:
        notes.append(f"The digest of the saved recipe, which holds every choice that the data made: {saved}")
    if isinstance(maker, MethodMaker) and maker.declared:
        notes.append(_DECLARED)
    return blocks + text("note", *notes)


def _making(subject: Subject) -> Making | None:
    maker = subject.release.source.made_by
    if subject.making or not isinstance(maker, MethodMaker):
        return subject.making
    if isinstance(maker, RecipeMaker):
        return declared_making(subject.release.original, maker.recipe)
    return Making(maker.method.key, maker.method.settings)


def _done(subject: Subject, making: Making, name: str) -> str:
    release, method = subject.release, METHODS.get(making.method)
    done = [one.sentence for one in making.treatments if one.column == name]
    if not release.has(name):
        return " ".join(done) or "It was left out."
    if method and not method.keeps_rows:
        done.append("The method invented its values.")
    elif method and name in release.original.quasi_identifiers:
        level = f", at level {making.levels[name]}" if making.levels and name in making.levels else ""
        done.append(f"The method treated it as a quasi-identifier{level}.")
    return " ".join(done) or "Nothing."
