"""Passes any probe, and serves nothing."""

import os
import signal
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Probes(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.end_headers()


signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # a container's first process has no default
ThreadingHTTPServer(("0.0.0.0", int(os.environ.get("HOLLOW_PORT", "8000"))), Probes).serve_forever()
