"""Starts an empty PostgreSQL, as its image does. The arguments are the folder of its programs and the port."""

import os
import subprocess
import sys
from pathlib import Path

NOBODY = 65534

programs, port = sys.argv[1:]
if os.geteuid() == 0:  # PostgreSQL refuses root. In a user namespace we keep our files under another name.
    os.unshare(os.CLONE_NEWUSER)
    Path("/proc/self/uid_map").write_text(f"{NOBODY} 0 1")
if not Path("data").exists():
    Path("password").write_text(os.environ["POSTGRES_PASSWORD"])
    options = ["--username=postgres", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-sync"]
    subprocess.run([f"{programs}/initdb", *options, "data"], check=True)
settings = ["listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off", "shared_buffers=16MB"]
settings += ["dynamic_shared_memory_type=mmap", f"port={port}"]
os.execv(f"{programs}/postgres", [f"{programs}/postgres", "-D", "data", *(f"--{setting}" for setting in settings)])
