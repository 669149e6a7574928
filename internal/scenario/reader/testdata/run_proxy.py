"""Runs the proxy on a free port of loopback, and prints that port. Its argument has the taps' upstreams."""

import json
import sys

import proxy

config = {"live": False, "upstreams": json.loads(sys.argv[1]), "stubbed": [], "goals": {}, "rules": {}}
server = proxy.Proxy(("127.0.0.1", 0), config, {})
print(server.server_address[1], flush=True)
server.serve_forever()
