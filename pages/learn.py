"""What do these numbers mean?"""

import streamlit as st

from utility_core.ui.learn import lessons
from utility_core.ui.widgets import heading

heading("Learn", "What do these numbers mean? Six short lessons, each on a dozen invented rows.")
LESSONS = {
    "Hiding in a crowd": lessons.crowds,
    "When k is not enough": lessons.leaks,
    "What ε means": lessons.budgets,
    "The ROC curve": lessons.thresholds,
    "Why accuracy flatters": lessons.flattery,
    "Hiding a rule": lessons.hiding,
    "Glossary": lessons.glossary,
}
for tab, lesson in zip(st.tabs(list(LESSONS)), LESSONS.values(), strict=True):
    with tab:
        lesson()
