"""The methods of one family, side by side and against the user's requirements."""

import streamlit as st

from utility_core.scorecards.card import Scorecard
from utility_core.scorecards.judging import judge
from utility_core.ui import scorecard_inputs, scorecard_results, scorecard_settings, widgets

widgets.heading("Scorecard", "Which privacy-preserving method meets my requirements?")
lead = st.container()
family = scorecard_settings.choose_family()
own = scorecard_settings.remembered(family)
with st.sidebar:
    requirements = scorecard_settings.requirements(family)
    scorecard_settings.method_settings(family)
job = scorecard_inputs.job(family, own["settings"])

if st.button("Score the methods", type="primary", icon=":material/fact_check:"):
    with widgets.reported(), widgets.working() as progress:
        made = job.run(progress)
        own.update(inputs=job.inputs, card=made.to_dict(), picture=made.picture)

if "card" not in own:
    with lead:
        widgets.answer("Score the methods to see which meet the requirements in the sidebar.")
    st.stop()

card = Scorecard.from_dict(own["card"])
verdicts = judge(card, requirements)
with lead:
    scorecard_results.lead(verdicts, requirements)
    if own["inputs"] != job.inputs:
        widgets.show_stale("Score the methods")
scorecard_results.results(card, verdicts, requirements, own["picture"])
