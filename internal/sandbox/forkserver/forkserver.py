"""Imports a runtime once, then forks it for each container.

The arguments are forkserver.Preload as JSON, and the source of confine.py. Requests
arrive as JSON lines on standard input, and events leave as JSON lines on descriptor 3.
"""

import contextlib
import gc
import importlib
import importlib.machinery
import json
import os
import py_compile
import runpy
import select
import signal
import socket
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Collection
from types import CodeType
from typing import Any, NoReturn

EVENTS = 3
COLLECT_AFTER_OBJECTS = 20_000
TRACE_RESOLUTION_SECONDS = 0.02

Enter = Callable[[dict[str, Any]], None]


def emit(**event: int | bool) -> None:
    os.write(EVENTS, json.dumps(event).encode() + b"\n")


def preload(needs: str, mend: str, source: str, forget: Collection[str] = (), later: Collection[str] = ()) -> None:
    gc.disable()  # imports make no garbage worth the collector's time
    try:
        __import__(needs)  # unlike importlib, it leaves its own frames out of a traceback
    except Exception:
        sys.exit(f"{traceback.format_exc()}{needs} cannot be imported; {mend}")
    for name in later:
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    for name in [name for name in sys.modules if name.partition(".")[0] in forget]:
        del sys.modules[name]
    if forget:
        sys.path.insert(0, source)


def warm_up(code: str) -> None:
    with contextlib.suppress(Exception):
        exec(code, {})
    gc.freeze()  # keeps the collector from copying shared pages in each child
    gc.set_threshold(COLLECT_AFTER_OBJECTS)
    gc.enable()


def remap_ports(ports: dict[str, int]) -> None:
    """Make a listener on one of the pod's ports use the loopback port that stands for it."""
    bind = socket.socket.bind

    def bind_locally(self: socket.socket, address: Any) -> None:
        if self.family == socket.AF_INET:
            address = ("127.0.0.1", ports.get(str(address[1]), address[1]))
        bind(self, address)

    socket.socket.bind = bind_locally  # type: ignore[method-assign, assignment]


def trace_lines(source: str, folder: str) -> None:
    """Write "time file line" as each line runs. Nothing is buffered, since a pod may be killed."""
    out = os.open(f"{folder}/{os.environ['HOSTNAME']}", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    monitoring, tool = sys.monitoring, sys.monitoring.COVERAGE_ID
    written: dict[tuple[str, int], float] = {}

    def on_start(code: CodeType, _offset: int) -> object:
        if code.co_filename.startswith(source):
            monitoring.set_local_events(tool, code, monitoring.events.LINE)
        return monitoring.DISABLE

    def on_line(code: CodeType, line: int) -> None:
        if (now := time.time()) - written.get((code.co_filename, line), 0) > TRACE_RESOLUTION_SECONDS:
            written[code.co_filename, line] = now
            os.write(out, f"{now:.3f} {code.co_filename[len(source) + 1 :]} {line}\n".encode())

    monitoring.use_tool_id(tool, "kaos-acceptance")
    monitoring.register_callback(tool, monitoring.events.PY_START, on_start)
    monitoring.register_callback(tool, monitoring.events.LINE, on_line)
    monitoring.set_events(tool, monitoring.events.PY_START)


def report_compiled(pipe: int) -> None:
    """A container cannot save the bytecode of what it imports, so it has the server do that for the next one."""
    compile_source = importlib.machinery.SourceFileLoader.source_to_code

    def compile_and_report(loader: Any, data: Any, path: Any, **options: Any) -> CodeType:
        with contextlib.suppress(OSError):  # the pipe is full, or the program has closed it
            os.write(pipe, os.fsencode(path) + b"\n")
        return compile_source(loader, data, path, **options)

    importlib.machinery.SourceFileLoader.source_to_code = compile_and_report  # type: ignore[method-assign, assignment]


def save_bytecode(paths: bytes, source: str) -> None:
    ours = tuple(os.path.realpath(folder) + os.sep for folder in (sys.prefix, sys.base_prefix, source))
    for path in {os.path.realpath(os.fsdecode(line)) for line in paths.splitlines()}:
        if path.startswith(ours):
            with contextlib.suppress(OSError):  # the cache may be read-only
                # By its hash, since the source may be edited within the second.
                py_compile.compile(path, quiet=2, invalidation_mode=py_compile.PycInvalidationMode.CHECKED_HASH)


def run_python(args: list[str]) -> None:
    if args[0] == "-m":
        sys.argv = args[1:]
        runpy.run_module(args[1], run_name="__main__", alter_sys=True)
    elif args[0] == "-c":
        sys.argv = ["-c", *args[2:]]
        exec(compile(args[1], "<string>", "exec"), {"__name__": "__main__"})
    else:
        sys.argv = args
        runpy.run_path(args[0], run_name="__main__")


def become_container(
    request: dict[str, Any], enter: Enter, inherited: list[int], compiled: int, trace: str
) -> NoReturn:
    code = 1
    try:
        os.setpgid(0, request["group"])
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        log = os.open(request["log"], os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        null = os.open(os.devnull, os.O_RDONLY)
        for source, target in ((null, 0), (log, 1), (log, 2)):
            os.dup2(source, target)
        for descriptor in (log, null, *inherited):
            os.close(descriptor)
        os.environ.clear()
        os.environ.update(request["env"])
        if trace:
            trace_lines(sys.path[0], trace)
        enter(request["rules"])
        os.chdir(request["dir"])
        tempfile.tempdir = None  # it was found for the server
        if request["ports"] is not None:
            remap_ports(request["ports"])
        report_compiled(compiled)
        importlib.invalidate_caches()  # the source may have changed since the preload
        run_python(request["args"])
        code = 0
    except SystemExit as stop:
        if isinstance(stop.code, str):
            print(stop.code, file=sys.stderr)
        else:
            code = stop.code or 0
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(code)  # tearing the interpreter down would copy every shared page


def serve(enter: Enter, source: str, trace: str) -> None:
    compiled_read, compiled_write = os.pipe()
    os.set_blocking(compiled_write, False)
    wake_read, wake_write = os.pipe()
    os.set_blocking(wake_write, False)
    signal.set_wakeup_fd(wake_write)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    group_of: dict[int, int] = {}
    unread = b""
    while True:
        readable, _, _ = select.select([0, wake_read, compiled_read], [], [])
        if 0 in readable:
            chunk = os.read(0, 1 << 16)
            if not chunk:
                return
            *lines, unread = (unread + chunk).split(b"\n")
            for request in map(json.loads, lines):
                pid = os.fork()
                if pid == 0:
                    inherited = [EVENTS, wake_read, wake_write, compiled_read]
                    become_container(request, enter, inherited, compiled_write, trace)
                group_of[pid] = request["group"]
        elif compiled_read in readable:
            save_bytecode(os.read(compiled_read, 1 << 16), source)
        if wake_read in readable:
            os.read(wake_read, 1 << 10)
        while group_of and (ended := os.waitpid(-1, os.WNOHANG))[0]:
            code = os.waitstatus_to_exitcode(ended[1])
            emit(group=group_of.pop(ended[0]), code=code if code >= 0 else 128 - code)


if __name__ == "__main__":
    config = json.loads(sys.argv[1])
    trace_folder, warm = config.pop("trace"), config.pop("warm")
    confine: dict[str, Any] = {"__name__": "confine"}
    exec(sys.argv.pop(2), confine)
    preload(**config)
    emit(ready=True)
    warm_up(warm)
    serve(confine["enter"], config["source"], trace_folder)
