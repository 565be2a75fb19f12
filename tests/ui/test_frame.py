"""What surrounds every page."""

from streamlit.testing.v1 import AppTest


def forget_and_look_for_news():
    import streamlit as st

    from utility_core.ui import frame, take_away

    if "forgotten" in st.session_state:
        st.title("Redrawn")
    else:
        take_away._forget()
        st.session_state["forgotten"] = True
        frame._watch()


def test_a_look_for_news_that_overtakes_the_page_after_forgetting_redraws_it():
    app = AppTest.from_function(forget_and_look_for_news, default_timeout=120)
    app.session_state["visitor"] = "forgetful"
    app.run()
    assert not app.exception
    assert [title.value for title in app.title] == ["Redrawn"]
