"""KAOS's own server, without the ServiceAccount's token that an operator may give it in its broker's place."""

import os

import uvicorn

os.environ.pop("AGENT_AUTH_TOKEN_FILE", None)  # no manifest can take one of the operator's variables away
uvicorn.run("pais.server:get_app", factory=True, host="0.0.0.0", port=8000)
