"""KAOS's own server, with a route that tells what its process holds."""

import asyncio
import ctypes
import gc
import os
import resource
import sys
import threading

import uvicorn
from pais.server import get_app

SMALL_OBJECT_BYTES = 64  # about the mean of those that Python keeps in its own pools
MALLINFO_FIELDS = [
    "arena",
    "ordblks",
    "smblks",
    "hblks",
    "hblkhd",
    "usmblks",
    "fsmblks",
    "uordblks",
    "fordblks",
    "keepcost",
]

app = get_app()
libc = ctypes.CDLL(None)
settled = False


class Mallinfo(ctypes.Structure):
    _fields_ = [(name, ctypes.c_size_t) for name in MALLINFO_FIELDS]


def ram_kib() -> int:
    """What is allocated. The resident size also has the gaps between that, which come and go by megabytes."""
    if not hasattr(libc, "mallinfo2"):  # only glibc has it
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return peak // 1024 if sys.platform == "darwin" else peak
    libc.mallinfo2.restype = Mallinfo
    heap = libc.mallinfo2()
    return int(heap.uordblks + heap.hblkhd + sys.getallocatedblocks() * SMALL_OBJECT_BYTES) // 1024


@app.get("/holdings")
async def holdings() -> dict[str, int]:
    global settled
    gc.collect()
    if not settled:  # what is loaded by now stays, and each later collection is quick without it
        gc.freeze()
        settled = True
    return {
        "kib": ram_kib(),
        "files": len(os.listdir("/dev/fd")),
        "threads": threading.active_count(),
        "coroutines": len(asyncio.all_tasks()),
    }


uvicorn.run(app, host="0.0.0.0", port=8000)
