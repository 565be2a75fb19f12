"""What surrounds every page."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import streamlit as st

from utility_core.ui.widgets import reported

# Without an icon of our own, the browser would fetch each page's from a font service.
ICON = str(Path(__file__).with_name("icon.svg"))


@asynccontextmanager
async def warm_up(app: Any) -> AsyncIterator[None]:
    yield


def run_page(page: Any) -> None:
    st.logo(str(Path(__file__).with_name("logo.svg")), size="large")
    with reported():
        page.run()
