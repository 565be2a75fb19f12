"""For each family of the Scorecard: say what it will run on, or offer what is lacking."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any

import streamlit as st

from utility_core.errors import quoted
from utility_core.progress import Progress
from utility_core.rules.example import EXAMPLE_SECRETS
from utility_core.rules.wording import counted
from utility_core.scorecards.card import Scorecard
from utility_core.scorecards.classifier import score_classifier
from utility_core.scorecards.clusters import score_clusters, suggested_columns
from utility_core.scorecards.patterns import score_patterns
from utility_core.tables.original import Original
from utility_core.ui import hierarchies, rules_state, state, widgets


@dataclass(frozen=True)
class Job:
    inputs: dict[str, Any]
    """All that the result depends on, in JSON's types."""
    run: Callable[[Progress], Scorecard]


def _use_example_rules() -> None:
    rules_state.load_example()
    rules_state.page()["typed"] = "\n".join(EXAMPLE_SECRETS)


def _patterns(settings: dict[str, Any]) -> Job:
    page = rules_state.page()
    if "source" not in page or not rules_state.sensitive_texts():
        widgets.answer("This family needs baskets and the rules to hide in them.")
        with st.container(horizontal=True, vertical_alignment="center"):
            if "source" not in page:
                st.button("Use the example baskets", type="primary", on_click=_use_example_rules)
            st.page_link("pages/rule_hiding.py", label="Choose the rules", icon=":material/visibility_off:")
        st.stop()
    inputs = rules_state.hiding_inputs()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            widgets.md(
                f"{page['source']['name']}: {counted(len(inputs['rules']), 'sensitive rule')}, at support "
                f"{inputs['support']:g}% and confidence {inputs['confidence']:g}%, "
                f"{'with' if inputs['decoys'] else 'without'} decoy marks."
            )
        )
        st.page_link("pages/rule_hiding.py", label="Change these", icon=":material/edit:")

    def run(progress: Progress) -> Scorecard:
        given = rules_state.reading().baskets, rules_state.sensitive_rules(), rules_state.thresholds()
        return score_patterns(
            *given, finish_with_cr=page["finish_with_cr"], decoys=page["decoys"], progress=progress
        )

    return Job({**inputs, "source": page["source"]}, run)


def _table_inputs(original: Original, settings: dict[str, Any]) -> dict[str, Any]:
    table = original.table
    return {
        "table": table.digest,
        "reading": asdict(table.options),
        "roles": asdict(original.roles),
        **settings,
    }


def _classifier(settings: dict[str, Any]) -> Job:
    original, workspace = state.need_original(), state.workspace()
    roles = original.roles
    choices = [
        name for name in original.table.columns if name not in (*roles.quasi_identifiers, *roles.identifiers)
    ]
    sensitive = st.selectbox(
        "Sensitive column",
        choices,
        choices.index(roles.first_sensitive) if roles.first_sensitive in choices else None,
        key=state.key("scorecard-sensitive"),
        width=320,
        help="The column that no classifier should be able to predict. The other pages use it too.",
    )
    if sensitive is None:
        widgets.answer("Choose the sensitive column that a classifier must not be able to predict.")
        st.stop()
    workspace.set_roles(sensitive=sensitive)
    original = workspace.original()
    target = f"; utility is for '{roles.target}'" if roles.target else ""
    st.caption(
        widgets.md(f"{original.table.name}: predicted from {quoted(roles.quasi_identifiers, 12)}{target}.")
    )
    config = workspace.config.replace(n_folds=settings["folds"])

    def run(progress: Progress) -> Scorecard:
        return score_classifier(
            original,
            **{name: settings[name] for name in ("k", "l", "t", "suppression")},
            hierarchies=hierarchies.current(original),
            constraints=settings["constraints"].splitlines(),
            config=config,
            runner=workspace.runner,
            progress=progress,
        )

    return Job(
        {
            **_table_inputs(original, settings),
            "config": config.to_json(),
            "hierarchies": hierarchies.version(original),
        },
        run,
    )


def _clusters(settings: dict[str, Any]) -> Job:
    original = state.need_original()
    numeric = [name for name in original.table.columns if original.column(name).kind == "numeric"]
    numeric = [name for name in numeric if name not in original.roles.identifiers]
    if len(numeric) < 2:
        widgets.answer(
            f"This family needs two numeric columns, and '{original.table.name}' has {len(numeric)}."
        )
        st.page_link("pages/data.py", label="Set the columns' types", icon=":material/table_view:")
        st.stop()
    earlier = [name for name in settings.get("columns", ()) if name in numeric]
    settings["columns"] = st.multiselect(
        "Columns to distort",
        numeric,
        earlier or suggested_columns(original, numeric),
        key=state.key(f"scorecard-columns-{original.table.digest}"),
        help="The numbers that are distorted, and on which k-means finds its clusters.",
    )

    def run(progress: Progress) -> Scorecard:
        given = dict(settings, constraints=settings["constraints"].splitlines())
        roles = replace(original.roles, quasi_identifiers=tuple(given.pop("columns")), target=None)
        return score_clusters(Original(original.table, roles), progress=progress, **given)

    return Job(_table_inputs(original, settings), run)


def job(family: str, settings: dict[str, Any]) -> Job:
    """Ends the page if the family lacks something."""
    made = {"patterns": _patterns, "classifier": _classifier, "clusters": _clusters}[family](settings)
    # A copy, and in the types that a reopened study has, so that the two compare equal.
    return replace(made, inputs=json.loads(json.dumps(made.inputs)))
