"""A custom agent with tools of its own, for the specs in custom_agent.go."""

import os
import tempfile
from contextlib import chdir
from pathlib import Path
from typing import Any
from unittest import mock

import httpx
import pais
import uvicorn
from pydantic_ai import Agent, RunContext

SITE = os.environ["SITE"]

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
        async with httpx.AsyncClient() as client:
            response = await client.get(f"{SITE}/guarded")
    except Exception as error:
        if wrap:
            raise RuntimeError("the tool gave up") from error
        raise
    return int(response.status_code)


app = pais.serve(agent)


def pais_run(target: str) -> dict[str, Any]:
    # Imported here, so that a runtime without the command fails only the spec about it.
    from pais.cli import app as command
    from typer.testing import CliRunner

    with mock.patch("uvicorn.run"):  # a command that wrongly succeeds must return, and not serve
        result = CliRunner().invoke(command, ["run", target])
    return {"failed": result.exit_code != 0, "said": result.stdout + result.stderr}


@app.post("/pais/missing-targets")
async def run_missing_targets() -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("empty.py").write_text("number = 1\n")
        Path("whole.py").write_text("import pydantic_ai\nagent = pydantic_ai.Agent()\n")
        return {
            "no_file": pais_run("absent.py"),
            "no_agent": pais_run("empty.py"),
            "no_such_name": pais_run("whole.py:helper"),
        }


uvicorn.run(app, host="0.0.0.0", port=8000)
