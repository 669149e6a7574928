"""Closes the calling process in, for good. The rules are confine.Rules as JSON.

Go cannot do this for a child: only a process with one thread may join a user namespace.
As a program, it takes a file with a confine.Launch and then the command to run.
"""

import ctypes
import json
import os
import signal
import struct
import sys
import warnings  # noqa: F401  # os.execvpe imports it, by when an image's files have taken the place of Python's

LANDLOCK_CREATE_RULESET, LANDLOCK_ADD_RULE, LANDLOCK_RESTRICT_SELF = 444, 445, 446
LANDLOCK_RULE_PATH, LANDLOCK_RULE_PORT = 1, 2
PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 1, 22, 38
SECCOMP_MODE_FILTER = 2
BPF_INSTRUCTION_BYTES = 8
CANNOT_RUN = 127

libc = ctypes.CDLL(None, use_errno=True)

TYPE_CHECKING = False  # importing typing would slow each container's start
if TYPE_CHECKING:
    from typing import Any


def enter(rules: "dict[str, Any]") -> None:
    if rules.get("namespaces"):
        join(rules["namespaces"])
    if rules.get("landlock"):
        restrict(rules["landlock"])
    if rules.get("seatbelt"):
        buckle(rules["seatbelt"])


def join(paths: list[str]) -> None:
    """Join namespaces in their order. All are opened first, since one of them may bring another /proc."""
    descriptors = [os.open(path, os.O_RDONLY) for path in paths]
    own_user_namespace = os.stat("/proc/self/ns/user")
    for descriptor in descriptors:
        if not os.path.samestat(os.fstat(descriptor), own_user_namespace):
            os.setns(descriptor)
        os.close(descriptor)
    if any(path.endswith("/pid") for path in paths):
        continue_in_a_child()


def continue_in_a_child() -> None:
    """Only a new process is in the PID namespace. Its parent stays, to pass its exit status on."""
    child = os.fork()
    if child == 0:
        libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        return
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())  # the child gets its group's signals itself
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    os._exit(code if code >= 0 else 128 - code)


def call(function: "Any", *arguments: "int | bytes") -> int:
    result: int = function(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def restrict(landlock: "dict[str, Any]") -> None:
    handled = struct.pack("QQQ", landlock["files"], landlock["network"], landlock["scopes"])
    ruleset = call(libc.syscall, LANDLOCK_CREATE_RULESET, handled, len(handled), 0)
    for path, access in landlock["paths"].items():
        opened = os.open(path, os.O_PATH)
        call(libc.syscall, LANDLOCK_ADD_RULE, ruleset, LANDLOCK_RULE_PATH, struct.pack("=Qi", access, opened), 0)
        os.close(opened)
    for port in landlock["ports"]:
        rule = struct.pack("QQ", landlock["network"], port)
        call(libc.syscall, LANDLOCK_ADD_RULE, ruleset, LANDLOCK_RULE_PORT, rule, 0)
    call(libc.prctl, PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    call(libc.syscall, LANDLOCK_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)

    instructions = ctypes.create_string_buffer(bytes.fromhex(landlock["seccomp"]))
    program = struct.pack("HP", len(instructions) // BPF_INSTRUCTION_BYTES, ctypes.addressof(instructions))
    call(libc.prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, program, 0, 0)


def buckle(profile: str) -> None:
    """Do what macOS's sandbox-exec does before it runs its command, since a forked interpreter runs none."""
    problem = ctypes.c_char_p()
    if libc.sandbox_init(profile.encode(), ctypes.c_uint64(0), ctypes.byref(problem)) != 0:
        raise OSError(f"macOS refuses the pod's sandbox profile: {problem.value!r}")


def launch(file: str, command: list[str]) -> None:
    with open(file, "rb") as text:
        how = json.load(text)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    env = ({"TERM": "xterm"} if os.isatty(0) else {}) | (how["env"] or {})
    try:
        enter(how["rules"])
        os.chdir(how["dir"])
        os.execvpe(command[0], command, env)
    except OSError as error:
        print(f"{command[0]} cannot be run: {error}", file=sys.stderr)
        sys.exit(CANNOT_RUN)


if __name__ == "__main__":
    launch(sys.argv[1], sys.argv[2:])
