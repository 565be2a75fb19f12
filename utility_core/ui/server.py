"""What the server does around the pages: it keeps uploads off the disk, and frees what visitors left."""

import asyncio
import gc
import sys
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import pyarrow as pa
from starlette.formparsers import MultiPartParser
from starlette.responses import FileResponse
from streamlit import runtime

from utility_core.prediction.warm import start_compiling
from utility_core.ui.downloads import withdraw
from utility_core.workspace.visitors import VISITORS

_SWEEP_SECONDS = 2
_RECONNECT_SECONDS = 20

SESSIONS: dict[str, float] = {}
"""Streamlit's sessions, one for each tab, with the time at which each was last seen connected."""
DATA_LET_GO = threading.Event()
"""Set it to have the memory of replaced or forgotten tables given back."""


async def _sweep() -> None:
    """Streamlit lets go of a closed tab's session and uploads only when another one arrives."""
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        server, now, freed = runtime.get_instance(), time.monotonic(), VISITORS.expire()
        for session, connected_at in list(SESSIONS.items()):
            if server.is_active_session(session):
                SESSIONS[session] = now
            elif now - connected_at > _RECONNECT_SECONDS:
                del SESSIONS[session]
                server.close_session(session)
                server.uploaded_file_mgr.remove_session_files(session)
                withdraw(session=session)
                freed += 1
        if freed or DATA_LET_GO.is_set():
            DATA_LET_GO.clear()
            gc.collect()
            pa.default_memory_pool().release_unused()


@asynccontextmanager
async def lifespan(app: Any) -> AsyncIterator[None]:
    # By default, an upload of over 1 MB is spooled to a temporary file, in clear.
    MultiPartParser.spool_max_size = sys.maxsize
    # Each chunk of the page's scripts costs a trip to a thread, and a class fetches them thirty times.
    FileResponse.chunk_size = 1 << 20
    # Compile while the first visitor is still choosing data.
    start_compiling()
    sweeping = asyncio.create_task(_sweep())
    yield
    sweeping.cancel()
