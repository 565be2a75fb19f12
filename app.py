"""The dashboard's navigation."""

import streamlit as st
from starlette.middleware import Middleware

from utility_core.ui.cookie import VisitorCookie
from utility_core.ui.downloads import DOWNLOAD_ROUTE
from utility_core.ui.frame import ICON, run_page
from utility_core.ui.server import lifespan

PAGES = {
    "": (
        ("data", "Data", "table_view"),
        ("evaluate", "Evaluate", "query_stats"),
        ("estimates", "Estimates", "functions"),
        ("risk", "Risk", "person_search"),
        ("anonymise", "Anonymise", "blur_on"),
        ("trade_off", "Trade-off", "balance"),
    ),
    "More": (
        ("who_pays", "Who pays", "groups"),
        ("rule_hiding", "Rule hiding", "visibility_off"),
        ("scorecard", "Scorecard", "fact_check"),
        ("learn", "Learn", "school"),
    ),
}


def main() -> None:
    st.set_page_config(page_title="Utility Lens", page_icon=ICON, layout="wide")
    sections = {
        section: [
            st.Page(
                f"pages/{name}.py", title=title, icon=f":material/{icon}:", url_path=name.replace("_", "-")
            )
            for name, title, icon in pages
        ]
        for section, pages in PAGES.items()
    }
    run_page(st.navigation(sections, position="top"))


app = st.App(main, lifespan=lifespan, routes=[DOWNLOAD_ROUTE], middleware=[Middleware(VisitorCookie)])
