"""What do these numbers mean?"""

import streamlit as st

from utility_core.ui import learn
from utility_core.ui.widgets import heading

heading("Learn", "What do these numbers mean? Four short lessons, each on a dozen invented rows.")
LESSONS = {
    "Hiding in a crowd": learn.crowds,
    "The ROC curve": learn.thresholds,
    "Why accuracy flatters": learn.flattery,
    "Hiding a rule": learn.hiding,
    "Glossary": learn.glossary,
}
for tab, lesson in zip(st.tabs(list(LESSONS)), LESSONS.values(), strict=True):
    with tab:
        lesson()
