"""Telling when a page has come to rest, from what it still waits for. No fixed pause is long enough on a busy
machine, and on an idle one each is wasted."""

import time

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

_PATIENCE_SECONDS = 300
# Controls hold a change back with a short timer before they send it, and an upload is a request of its own.
_COUNT_WHAT_IS_PENDING = """(() => {
    const pending = new Set(), {setTimeout: later, clearTimeout: cancel} = window;
    window.setTimeout = (act, delay, ...given) => {
        const id = later(() => { pending.delete(id); act(...given) }, delay);
        if (!(delay > 300)) pending.add(id);
        return id;
    };
    window.clearTimeout = id => { pending.delete(id); cancel(id) };
    const send = XMLHttpRequest.prototype.send;
    XMLHttpRequest.prototype.send = function (body) {
        pending.add(this);
        this.addEventListener("loadend", () => pending.delete(this));
        send.call(this, body);
    };
    const ends = animation => animation.effect.getComputedTiming().endTime <= 500;
    const busy = jobs => pending.size && "a timer or an upload"
        || document.getAnimations().some(one => one.playState == "running" && ends(one)) && "an animation"
        || !document.querySelector('.stApp[data-test-script-state="notRunning"]') && "the script"
        || jobs && document.querySelector('[class*="st-key-job-"]') && "a job"
        || document.querySelector('[data-testid="stSkeleton"]') && "a part that is loading";
    window.awaited = async jobs => {
        let still = 0, why = "";
        for (let look = 0; look < 50 && still < 3; look++) {
            await new Promise(done => later(done, 30));
            still = busy(jobs) ? (why = busy(jobs), 0) : still + 1;
        }
        return still < 3 ? why : "";
    };
})()"""


class Rest:
    """Make it before the page is opened."""

    def __init__(self, page):
        self._page, self._unanswered, self._news = page, None, 0
        page.add_init_script(_COUNT_WHAT_IS_PENDING)
        page.on("websocket", self._listen)

    def _listen(self, socket):
        self._unanswered = None
        socket.on("framesent", self._sent)
        socket.on("framereceived", self._received)

    def _sent(self, frame):
        """A look for news, which the page sends by the clock, is no sign of work."""
        message = BackMsg.FromString(frame)
        if message.HasField("rerun_script") and not message.rerun_script.is_auto_rerun:
            self._unanswered = "fragment" if message.rerun_script.fragment_id else "page"

    def _received(self, frame):
        message = ForwardMsg.FromString(frame)
        if message.HasField("new_session"):
            whole = not message.metadata.run.fragment_ids
            self._news += whole
            if self._unanswered == "fragment" or (whole and self._unanswered == "page"):
                self._unanswered = None

    def expect_change(self):
        """For an act that tells the server only some time later."""
        self._unanswered = "an act"

    def wait(self, jobs):
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            news, awaited = self._news, self._page.evaluate("jobs => awaited(jobs)", jobs)
            if not (awaited or self._unanswered or news != self._news):
                return
            assert time.monotonic() < deadline, f"The page still waits for {awaited or 'the server'}."
