"""KAOS's own server, with a route that tells what its process holds."""

import asyncio
import ctypes
import gc
import os
import re
import resource
import threading
from pathlib import Path

import uvicorn
from pais.server import get_app

app = get_app()
give_back_free_pages = getattr(ctypes.CDLL(None), "malloc_trim", lambda _: None)  # only glibc has it
settled = False


def ram_kib() -> int:
    """Leaves out mapped files, whose pages count more the more code has run."""
    status = Path("/proc/self/status")
    if status.exists() and (found := re.search(r"RssAnon:\s*(\d+)", status.read_text())):
        return int(found[1])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak // 1024 if os.uname().sysname == "Darwin" else peak


@app.get("/holdings")
async def holdings() -> dict[str, int]:
    global settled
    gc.collect()
    if not settled:  # what is loaded by now stays, and each later collection is quick without it
        gc.freeze()
        settled = True
    give_back_free_pages(0)
    return {
        "kib": ram_kib(),
        "files": len(os.listdir("/dev/fd")),
        "threads": threading.active_count(),
        "coroutines": len(asyncio.all_tasks()),
    }


uvicorn.run(app, host="0.0.0.0", port=8000)
