"""A custom agent whose routes use kaos_identity as its author might, for the specs in library_*.go.

A spec scripts SITE, which plays the broker and every other service. It then posts to one route here, and checks
what the route returns and what the site received. With awaited=true a route uses the library's asynchronous calls.
"""

import inspect
import json
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

import httpx
import kaos_identity
import pais
import uvicorn
from fastapi.responses import PlainTextResponse
from pydantic_ai import Agent

SITE = os.environ["SITE"]
PARTNER = f"{SITE}/partner/"
FILE = Path(tempfile.mkdtemp()) / "secret"

BROKER = {"AGENT_AUTH_BASE_URL": f"{SITE}/broker/"}
ISSUER = {"AGENT_AUTH_ISSUER": f"{SITE}/issuer/"}
ENDPOINT = {"AGENT_AUTH_TOKEN_ENDPOINT": f"{SITE}/token"}
CLIENT_ID = {"AGENT_AUTH_CLIENT_ID": "workshop"}
SECRET = {"AGENT_AUTH_CLIENT_SECRET": "from-env"}
SECRET_FILE = {"AGENT_AUTH_CLIENT_SECRET_FILE": str(FILE)}
TOKEN_FILE = {"AGENT_AUTH_TOKEN_FILE": str(FILE)}
CREDENTIALS = ENDPOINT | CLIENT_ID | SECRET

app = pais.serve(Agent())


@app.exception_handler(Exception)
async def tell_the_spec(_request: Any, error: Exception) -> Any:
    return PlainTextResponse(repr(error), status_code=500)


@contextmanager
def environment(variables: dict[str, str]) -> Iterator[None]:
    """Start afresh with these credentials, whichever the operator gave the pod or an earlier route left."""
    ordinary = {name: value for name, value in os.environ.items() if not name.startswith("AGENT_AUTH_")}
    with mock.patch.dict(os.environ, ordinary, clear=True):
        FILE.unlink(missing_ok=True)
        kaos_identity.instrument_agent_identity()  # with no credentials, this drops the process's token
        os.environ.update(variables)
        yield


async def call(function: Callable[..., Any], *args: Any, **options: Any) -> Any:
    """Call a blocking or an asynchronous function."""
    result = function(*args, **options)
    return await result if inspect.isawaitable(result) else result


async def attempt(function: Callable[..., Any], *args: Any) -> Any:
    """Like call, but describe an exception in place of raising it."""
    try:
        return await call(function, *args)
    except Exception as error:
        return {"raised": type(error).__name__, "message": str(error), "decision": getattr(error, "decision", None)}


async def get(path: str, awaited: bool, headers: dict[str, str] | None = None) -> int:
    """Make a request to the site, and give its status."""
    if awaited:
        async with httpx.AsyncClient() as client:
            response = await client.get(SITE + path, headers=headers)
    else:
        response = httpx.get(SITE + path, headers=headers)
    return int(response.status_code)


# The agent's own token


async def actor_token(awaited: bool) -> Any:
    return await kaos_identity.actor_token_async() if awaited else kaos_identity.actor_token()


async def token(manager: Any, awaited: bool) -> Any:
    return await manager.token_async() if awaited else manager.token()


async def force_refresh(manager: Any, awaited: bool) -> Any:
    return await manager.force_refresh_async() if awaited else manager.force_refresh()


@app.post("/token/incomplete-credentials")
async def token_with_incomplete_credentials(awaited: bool) -> dict[str, Any]:
    incomplete = {
        "no_endpoint": CLIENT_ID | SECRET,
        "no_id": ENDPOINT | SECRET,
        "no_secret": ENDPOINT | CLIENT_ID,
        "missing_secret_file": ENDPOINT | CLIENT_ID | SECRET_FILE,
    }
    results = {}
    for flaw, variables in incomplete.items():
        with environment(variables):
            manager = kaos_identity.instrument_agent_identity()
            results[flaw] = {"managed": manager is not None, "token": await actor_token(awaited)}
    return results


@app.post("/token/refresh-on-demand")
async def refresh_on_demand(awaited: bool) -> dict[str, Any]:
    with environment(ISSUER | CLIENT_ID | SECRET):
        manager = kaos_identity.instrument_agent_identity(scope="read")
        return {
            "fetched": await actor_token(awaited),
            "kept": await token(manager, awaited),
            "refreshed": await force_refresh(manager, awaited),
            "kept_again": await token(manager, awaited),
        }


@app.post("/token/read-twice")
async def read_token_twice(awaited: bool, always_due: bool = False) -> list[Any]:
    with environment(CREDENTIALS):
        if always_due:
            manager = kaos_identity.instrument_agent_identity(refresh_fraction=1.0)
        else:
            manager = kaos_identity.instrument_agent_identity()
        return [await attempt(token, manager, awaited), await attempt(token, manager, awaited)]


@app.post("/token/rotate-secret")
async def rotate_secret(awaited: bool) -> Any:
    with environment(CREDENTIALS | SECRET_FILE):
        manager = kaos_identity.instrument_agent_identity()
        before_the_file = await token(manager, awaited)
        FILE.write_text(" old\n")
        await force_refresh(manager, awaited)
        FILE.write_text("new")
        await force_refresh(manager, awaited)
        return before_the_file


@app.post("/token/from-file")
async def token_from_file(awaited: bool) -> dict[str, Any]:
    with environment(CREDENTIALS | TOKEN_FILE):
        manager = kaos_identity.instrument_agent_identity()
        configured = manager.configured
        missing = await attempt(token, manager, awaited)
        FILE.write_text("\n")
        empty = await attempt(token, manager, awaited)
        FILE.write_text("projected\n")
        written = await force_refresh(manager, awaited)
        FILE.write_text("rotated\n")
        rotated = await force_refresh(manager, awaited)
        return {"configured": configured, "missing": missing, "empty": empty, "written": written, "rotated": rotated}


@app.post("/token/send")
async def send_token(awaited: bool) -> dict[str, Any]:
    own_header = {"x-agent-authorization": "mine"}
    with environment({}):
        unmanaged = [await get("/service", awaited), await get("/service", awaited, own_header)]
    with environment(CREDENTIALS):
        kaos_identity.instrument_agent_identity()
        managed = [
            await get("/service", awaited),
            await get("/service", awaited),
            await get("/service", awaited, own_header),
            await get("/service", awaited),
            await get("/service", awaited),
        ]
    return {"unmanaged": unmanaged, "managed": managed}


@app.post("/context/send-own-headers")
async def send_own_headers(awaited: bool) -> None:
    with environment({}):
        kaos_identity.ctx.update({"principal": "ada", "scopes": "read", "subject_token": "of-ada"})
        await get("/service", awaited, {"x-principal": "mine", "authorization": "Bearer not-needed"})
        await get("/service", awaited, {"authorization": "Basic mine"})


@app.post("/context/read-and-change")
async def read_and_change_context() -> dict[str, Any]:
    context = kaos_identity.ctx
    context.clear()
    context.update({"principal": "ada", "actor_token": "own", "scopes": ""})
    return {
        "principal": context.get("principal"),
        "default": context.get("absent", "fallback"),
        "current": kaos_identity.current(),
        "security_context": kaos_identity.security_context(),
        "headers": kaos_identity.to_headers(),
        "popped": context.pop("principal"),
        "after_pop": context.get("principal"),
    }


# An identity broker


def broker_client(awaited: bool) -> Any:
    return kaos_identity.AsyncClient() if awaited else kaos_identity.Client()


@app.post("/broker/check-access")
async def check_access(awaited: bool) -> dict[str, Any]:
    with environment(BROKER):
        anonymous = await call(broker_client(awaited).require_access, "crm", "read")

        kaos_identity.ctx.update({"principal": "ada", "request_id": "r1", "actor_token": "in-context"})
        from_context = await call(broker_client(awaited).check_access, "crm", "")

        os.environ.update(CREDENTIALS)
        kaos_identity.instrument_agent_identity()
        client = broker_client(awaited)
        await call(client.check_access, "crm")
        await call(client.check_access, "crm", actor_token="given", principal="bea", request_id="r2")
        return {"anonymous": anonymous, "from_context": from_context}


@app.post("/broker/get-refused")
async def get_refused(awaited: bool) -> dict[str, Any]:
    with environment(BROKER):
        client = broker_client(awaited)
        return {
            "required": [await attempt(client.require_access, "crm") for _ in range(4)],
            "checked": [await attempt(client.check_access, "crm") for _ in range(2)],
        }


@app.post("/broker/exchange-token")
async def exchange_token(awaited: bool) -> dict[str, Any]:
    results = {}
    with environment(BROKER):
        kaos_identity.ctx.pop("subject_token", None)
        results["no_caller"] = await attempt(broker_client(awaited).get_token, "crm")

        kaos_identity.ctx.update({"subject_token": "of-ada"})
        client = broker_client(awaited)
        results["callers_token"] = await attempt(client.get_token, "crm", "read")
        results["given_token"] = await attempt(client.exchange_token, "given")
        results["empty_answer"] = await attempt(client.exchange_token, "given")
    with environment(BROKER | ENDPOINT):
        results["refused"] = await attempt(broker_client(awaited).exchange_token, "given")
    return results


# A third party, which is called as the user


def exchange_for(target: str | None) -> dict[str, str]:
    """Declare a third party. With no target the setting is broken."""
    config: dict[str, Any] = {
        "issuer": "https://issuer.invalid/",
        "token_endpoint": f"{SITE}/exchange",
        "audience": "partner",
    }
    if target:
        config["targets"] = [target]
    return {"KAOS_TOKEN_EXCHANGE_CONFIG": json.dumps(config)}


@app.post("/partner/call")
async def call_partner(
    user_token: str,
    awaited: bool = False,
    path: str = "/partner/data",
    secret_in_file: bool = False,
    user_is_the_agent: bool = False,
) -> Any:
    with environment(exchange_for(PARTNER) | CLIENT_ID | SECRET):
        kaos_identity.ctx.update({"principal": "ada", "subject_token": user_token})
        if secret_in_file:
            os.environ.update(SECRET_FILE)
            FILE.write_text("from-file\n")
        if user_is_the_agent:
            kaos_identity.ctx.update({"actor": "ada"})
        return await attempt(get, path, awaited)


@app.post("/partner/declare-lookalikes")
async def declare_lookalikes(user_token: str) -> None:
    """Call the partner while another scheme, host or port is declared, and last while it is itself."""
    kaos_identity.ctx.update({"principal": "ada", "subject_token": user_token})
    lookalikes = [
        PARTNER.replace("http:", "https:"),
        PARTNER.replace("//", "//www."),
        PARTNER.replace(":8000", ":8443"),
    ]
    for declared in [*lookalikes, PARTNER]:
        with environment(exchange_for(declared) | CLIENT_ID | SECRET):
            await get("/partner/data", awaited=False)


@app.post("/partner/incomplete-settings")
async def call_partner_with_incomplete_settings(user_token: str) -> dict[str, Any]:
    incomplete = {
        "no_secret": exchange_for(PARTNER) | CLIENT_ID,
        "no_id": exchange_for(PARTNER) | SECRET,
        "no_target": exchange_for(None) | CLIENT_ID | SECRET,
    }
    kaos_identity.ctx.update({"subject_token": user_token})
    results = {}
    for flaw, variables in incomplete.items():
        with environment(variables):
            results[flaw] = await attempt(get, "/partner/data", False)
    return results


@app.post("/partner/call-without-user")
async def call_partner_without_user(awaited: bool) -> dict[str, Any]:
    with environment(exchange_for(PARTNER)):
        kaos_identity.ctx.pop("subject_token", None)
        return {
            "undeclared": await attempt(get, "/partnership", awaited),
            "declared": [await attempt(get, "/partner/data", awaited) for _ in range(5)],
        }


uvicorn.run(app, host="0.0.0.0", port=8000)
