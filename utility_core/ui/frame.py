"""What surrounds every page."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import streamlit as st

from utility_core.prediction.warm import compile_kernels
from utility_core.ui.take_away import take_away
from utility_core.ui.widgets import reported

# Without an icon of our own, the browser would fetch each page's from a font service.
ICON = str(Path(__file__).with_name("icon.svg"))


@asynccontextmanager
async def warm_up(app: Any) -> AsyncIterator[None]:
    """Compile while the first visitor is still choosing data."""
    threading.Thread(target=compile_kernels, daemon=True).start()
    yield


def run_page(page: Any) -> None:
    st.logo(str(Path(__file__).with_name("logo.svg")), size="large")
    with reported():
        page.run()
    if page.title != "Learn":
        take_away()
