"""The dashboard's navigation."""

import streamlit as st

from utility_core.ui.frame import ICON, run_page, warm_up

PAGES = (
    ("data", "Data", "table_view"),
    ("evaluate", "Evaluate", "query_stats"),
    ("anonymise", "Anonymise", "blur_on"),
    ("trade_off", "Trade-off", "balance"),
    ("who_pays", "Who pays", "groups"),
    ("rule_hiding", "Rule hiding", "visibility_off"),
    ("scorecard", "Scorecard", "fact_check"),
    ("learn", "Learn", "school"),
)


def main() -> None:
    st.set_page_config(page_title="Utility Lens", page_icon=ICON, layout="wide")
    pages = [
        st.Page(f"pages/{name}.py", title=title, icon=f":material/{icon}:", url_path=name.replace("_", "-"))
        for name, title, icon in PAGES
    ]
    run_page(st.navigation(pages, position="top"))


app = st.App(main, lifespan=warm_up)
