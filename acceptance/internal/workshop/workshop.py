"""A custom agent that uses KAOS's Python libraries as its author might.

POST /steps takes calls such as 'create_session("app", "ada")', with literal arguments, and gives what each returned.
A call is to one of FUNCTIONS, or to a public method of the object that one of SUBJECTS last made.
It reaches no address but SITE, and no file but its own.
"""

import ast
import asyncio
import importlib
import inspect
import json
import os
import re
import tempfile
from collections.abc import Callable
from contextlib import chdir, suppress
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any
from unittest import mock

import httpx
import pais
import uvicorn
from pydantic_ai import Agent, RunContext

SITE = os.environ["SITE"]
FOLDER = Path(tempfile.mkdtemp())
FILE = FOLDER / "secret"
SETTINGS = "pais.serverutils.AgentServerSettings"
EXCHANGE = {"issuer": "https://issuer.invalid/", "token_endpoint": f"{SITE}/exchange", "audience": "partner"}


def exchange_for(target: str) -> tuple[str, str]:
    return "KAOS_TOKEN_EXCHANGE_CONFIG", json.dumps({**EXCHANGE, "targets": [target]})


VARIABLES = {
    "base": ("AGENT_AUTH_BASE_URL", f"{SITE}/broker/"),
    "issuer": ("AGENT_AUTH_ISSUER", f"{SITE}/issuer/"),
    "endpoint": ("AGENT_AUTH_TOKEN_ENDPOINT", f"{SITE}/token"),
    "id": ("AGENT_AUTH_CLIENT_ID", "workshop"),
    "secret": ("AGENT_AUTH_CLIENT_SECRET", "from-env"),
    "secret file": ("AGENT_AUTH_CLIENT_SECRET_FILE", str(FILE)),
    "token file": ("AGENT_AUTH_TOKEN_FILE", str(FILE)),
    "exchange": exchange_for(f"{SITE}/partner/"),
    "exchange for another scheme": exchange_for(f"{SITE}/partner/".replace("http:", "https:")),
    "exchange for another host": exchange_for(f"{SITE}/partner/".replace("//", "//www.")),
    "exchange for another port": exchange_for(f"{SITE}/partner/".replace(":8000", ":8443")),
    "broken exchange": ("KAOS_TOKEN_EXCHANGE_CONFIG", json.dumps(EXCHANGE)),
    "collector": ("OTEL_EXPORTER_OTLP_ENDPOINT", SITE),
}

agent = Agent(instructions="You run the workshop.")


@agent.tool_plain
def double(number: int) -> int:
    """Double a number."""
    return 2 * number


@agent.tool
def whoami(run: RunContext[Any]) -> dict[str, Any]:
    return {"session": run.deps.session_id, **run.deps.security_context}


@agent.tool_plain
async def fetch(wrap: bool) -> int:
    """Call a guarded service."""
    try:
        return await get_async("/guarded")
    except Exception as error:
        raise (RuntimeError("the tool gave up") if wrap else error) from (error if wrap else None)


def get(path: str, headers: dict[str, str] | None = None) -> int:
    return int(httpx.get(f"{SITE}/{path.lstrip('/')}", headers=headers).status_code)


async def get_async(path: str, headers: dict[str, str] | None = None) -> int:
    async with httpx.AsyncClient() as client:
        return int((await client.get(f"{SITE}/{path.lstrip('/')}", headers=headers)).status_code)


def library(name: str) -> Any:
    """Older runtimes lack some of these, so each is imported when a step asks for it."""
    module, _, attribute = name.rpartition(".")
    return getattr(importlib.import_module(module), attribute)


def lazy(name: str, *first: object) -> Callable[..., Any]:
    return lambda *args, **options: library(name)(*first, *args, **options)


def defaults(name: str, **required: str) -> Any:
    with mock.patch.dict(os.environ, clear=True):
        return library(name)(**required)


async def echo(text: str, _session: str) -> tuple[str, int]:
    return text, 1


async def stall(text: str, _session: str) -> tuple[str, int]:
    await asyncio.Event().wait()
    return text, 0


def run_pais(*words: str) -> list[Any]:
    """Give the command's status, its output, its complaints and how it would have served."""
    if any("/" in word for word in words):
        raise ValueError("not a file of the workshop")
    (FOLDER / "empty.py").write_text("number = 1\n")
    (FOLDER / "whole.py").write_text("import pydantic_ai\nagent = pydantic_ai.Agent()\n")
    with chdir(FOLDER), mock.patch("uvicorn.run") as serve:
        result = library("typer.testing.CliRunner")().invoke(library("pais.cli.app"), words)
    return [result.exit_code, result.stdout.strip(), result.stderr.strip(), *(c.kwargs for c in serve.call_args_list)]


def try_pais(*words: str) -> dict[str, Any]:
    status, output, complaints, *_ = run_pais(*words)
    return {"failed": status != 0, "said": output + complaints}


def start_with(model: str = "", url: bool = False, scope: str = "session") -> bool:
    given = {"model_name": model, "model_api_url": SITE if url else "", "memory_max_read_scope": scope}
    with mock.patch.dict(os.environ, clear=True):
        return bool(library("pais.server.create_app")(defaults(SETTINGS, agent_name="any", **given)))


def set_switch(name: str, value: str) -> None:
    if name not in ("LOG_LEVEL", "OTEL_SDK_DISABLED", "OTEL_SERVICE_NAME", "SWITCH"):
        raise ValueError(f"{name} is not for a step to set")
    os.environ[name] = value


def remint(path: str, way: str = "sync") -> Any:
    send = httpx.Client.send if way == "sync" else httpx.AsyncClient.send
    return library(f"kaos_identity.exchange.remint_request_{way}")(httpx.Request("GET", f"{SITE}/{path}"), send)


def interface(name: str) -> Any:
    """What code that uses a public class or function of KAOS relies on: its defaults, and what is abstract."""
    if not re.fullmatch(r"(pais|kaos_identity|kaos_memory)(\.[a-zA-Z]\w*)+", name):
        raise ValueError(f"{name} is not public in KAOS")
    return outline(library(name))


def outline(thing: Any) -> Any:
    if isinstance(thing, property | classmethod | staticmethod):
        return type(thing).__name__
    if not isinstance(thing, type):
        parameters = inspect.signature(thing).parameters.values()
        return {p.name: p.default for p in parameters if isinstance(p.default, int | float)}
    own = {name: member for name, member in vars(thing).items() if not name.startswith("_")}
    members = {name: outline(m) for name, m in own.items() if inspect.isroutine(m) or isinstance(m, property)}
    fields = {name: field.default for name, field in getattr(thing, "model_fields", {}).items()}
    values = fields or outline(inspect.getattr_static(thing, "__init__"))
    values |= {**own, **getattr(thing, "model_config", {})}
    abstract = sorted(getattr(thing, "__abstractmethods__", ()))
    return {**members, **{name: v for name, v in values.items() if isinstance(v, int | float)}, "abstract": abstract}


def write_file(text: str) -> None:
    FILE.write_text(text)


SUBJECTS: dict[str, Callable[..., Any]] = {
    "LocalMemory": lazy("pais.memory.LocalMemory"),
    "NullMemory": lazy("pais.memory.NullMemory"),
    "RemoteMemory": lambda: library("pais.memory.RemoteMemory")(f"{SITE}/store/"),
    "LocalTaskManager": lazy("pais.a2a.LocalTaskManager", echo),
    "StalledTaskManager": lazy("pais.a2a.LocalTaskManager", stall),
    "NullTaskManager": lazy("pais.a2a.NullTaskManager"),
    "Client": lambda: library("kaos_identity.Client")(),
    "AsyncClient": lambda: library("kaos_identity.AsyncClient")(),
    "Identity": lazy("kaos_identity.instrument_agent_identity"),
    "Context": lambda: library("kaos_identity.ctx"),
    "OtelConfig": lambda: library("pais.telemetry.OtelConfig")(),
    "Scope": lazy("kaos_memory.Scope"),
    "Attribution": lazy("kaos_memory.Attribution"),
    "StoreSettings": lambda **given: library("kaos_memory.config.MemorySettings")(**as_settings(given)),
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "using": lambda *names: os.environ.update(VARIABLES[name] for name in names),
    "write_file": write_file,
    "fetch": get,
    "fetch_async": get_async,
    "pais": run_pais,
    "try_pais": try_pais,
    "start_with": start_with,
    "set_switch": set_switch,
    "remint": remint,
    "interface": interface,
    "switch": lazy("pais.telemetry.getenv_bool", "SWITCH"),
    **{name: lazy(f"pais.telemetry.{name}") for name in ("get_log_level_int", "should_enable_otel", "init_otel")},
    "agent_defaults": lambda: defaults(SETTINGS, agent_name="any"),
    "store_defaults": lambda: defaults("kaos_memory.config.MemorySettings"),
    "window_defaults": lambda: defaults("kaos_memory.config.ShortTermTierConfig"),
    "budget_defaults": lambda: [defaults("pais.a2a.TaskBudgets"), defaults("pais.a2a.AutonomousConfig")],
    "event_from": lambda data: library("pais.memory.MemoryEvent").from_dict(data),
    **{
        name: lazy(f"kaos_identity.{name}")
        for name in ("current", "security_context", "to_headers", "actor_token", "actor_token_async")
    },
}
TWINS = {
    "Client": "AsyncClient",
    **{name: f"{name}_async" for name in ("fetch", "token", "actor_token", "force_refresh")},
}


def as_settings(given: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in given.items() if not name.startswith("_")}  # those name files to read


def argument(node: ast.expr, last: Any) -> Any:
    match node:
        case ast.Name("last_id"):
            return last.id
        case ast.Call(ast.Name("Scope" | "Attribution" as name)):
            return SUBJECTS[name](**{keyword.arg or "": ast.literal_eval(keyword.value) for keyword in node.keywords})
    return ast.literal_eval(node)


def shown(value: Any) -> Any:
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if isinstance(value, list):
        return [shown(item) for item in value]
    if is_dataclass(value) and hasattr(value, "is_empty"):
        return {"is_empty": value.is_empty, **{field.name: getattr(value, field.name) for field in fields(value)}}
    return json.loads(json.dumps(value, default=vars))


def forget_identity() -> None:
    """With no credentials this drops the process's token. A step that needs it fails on its own call of it."""
    with suppress(ImportError, AttributeError), mock.patch.dict(os.environ, clear=True):
        library("kaos_identity.instrument_agent_identity")()


async def take_steps(steps: list[str], awaited: bool = False) -> list[Any]:
    subject: Any = None
    task: Any = None
    results = []
    FILE.unlink(missing_ok=True)
    forget_identity()
    # The steps choose the credentials, whichever the operator gave the pod.
    ordinary = {name: value for name, value in os.environ.items() if not name.startswith("AGENT_AUTH_")}
    with mock.patch.dict(os.environ, ordinary, clear=True):
        for step in steps:
            call = ast.parse(step, mode="eval").body
            if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name) or call.func.id.startswith("_"):
                raise ValueError(f"{step} is no public call")
            name = TWINS.get(call.func.id, call.func.id) if awaited else call.func.id
            try:
                args = [argument(node, task) for node in call.args]
                options = {keyword.arg or "": argument(keyword.value, task) for keyword in call.keywords}
                found = SUBJECTS.get(name) or FUNCTIONS.get(name) or getattr(subject, name)
                result = found(*args, **options) if callable(found) else found
                result = await result if inspect.isawaitable(result) else result
                if name in SUBJECTS:
                    subject, result = result, result is not None
                task = result if hasattr(result, "history") else task
                results.append(json.loads(json.dumps(shown(result), default=vars)))
            except Exception as error:
                decision = shown(getattr(error, "decision", None))
                results.append({"raised": type(error).__name__, "message": str(error), "decision": decision})
    forget_identity()
    return results


app = pais.serve(agent)
app.post("/steps")(take_steps)
uvicorn.run(app, host="0.0.0.0", port=8000)
