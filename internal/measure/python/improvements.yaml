# Changes that the protocols allow or ask for, and that KAOS may make one day. No spec of the contract may turn red for one.
# Each edit names a text that its file has once. It puts code before that, or in its place. One that does not fit a runtime is left out.
- change: more events on a task, in its course and after its end
  edits:
    - file: pais/a2a.py
      at: "                    # Run one iteration\n"
      before: |2
                            task.add_event("autonomous.iteration.started", {"number": iteration + 1})
                            task.add_event(EVENT_TASK_WORKING, {"number": iteration + 1})
    - file: pais/a2a.py
      at: "                self._running_tasks.pop(task_id, None)\n                duration_ms"
      before: |2
                        task.add_event("task.archived")

- change: an autonomous task is submitted until it begins
  edits:
    - file: pais/a2a.py
      at: "        self._transition(task.id, TaskState.WORKING, \"Autonomous execution started\")\n"
      instead: ""
    - file: pais/a2a.py
      at: "                iteration = 0\n"
      before: |2
                        self._transition(task_id, TaskState.WORKING, "Autonomous execution started")

- change: a task's answer is an artifact too
  edits:
    - file: pais/a2a.py
      at: "                task.history.append(TaskMessage(role=\"agent\", text=response_content))\n"
      before: |2
                        part = {"type": "text", "kind": "text", "text": response_content}
                        task.artifacts.append({"artifactId": uuid.uuid4().hex, "parts": [part]})

- change: a stream has comments, and a first chunk with no text
  edits:
    - file: pais/server.py
      at: "                    async for chunk in self._process_message(\n"
      before: |2
                            yield ": connected\n\n"
                            yield _build_streaming_chunk(session_id, created_at, model_name, content="")
                            yield ": ping\r\n\r\n"

- change: a stream's answer comes in several chunks
  edits:
    - file: pais/server.py
      at: "                    yield full_response\n"
      instead: |2
                            size = len(full_response) // 4 + 1
                            for start in range(0, len(full_response), size):
                                yield full_response[start : start + size]

- change: a stream reports more kinds of progress
  edits:
    - file: pais/server.py
      at: "                        node = await run.next(node)\n"
      before: |2
                                yield json.dumps({"type": "progress", "step": step, "max_steps": 0, "action": "think", "target": "model"})

- change: a peer's card is read before the model is asked
  edits:
    - file: pais/tools.py
      at: "        tools: dict[str, ToolsetTool[\"AgentDeps\"]] = {}\n"
      before: |2
                import asyncio

                if unread := [asyncio.create_task(peer._init()) for peer in self._sub_agents.values() if not peer._active]:
                    await asyncio.wait(unread, timeout=0.5)

- change: a peer's card is read again for each delegation
  edits:
    - file: pais/serverutils.py
      at: "        last_user_msg = \"\"\n"
      before: |2
                await self._init()

- change: a delegated message has an id and the protocol's kinds
  edits:
    - file: pais/serverutils.py
      at: "                        \"parts\": [{\"type\": \"text\", \"text\": text}],\n"
      instead: |2
                                "kind": "message",
                                "messageId": os.urandom(16).hex(),
                                "parts": [{"type": "text", "kind": "text", "text": text}],

- change: the card names its transport, and declares no streaming
  edits:
    - file: pais/serverutils.py
      at: "    protocol_version: str = "
      before: |2
            preferred_transport: str = "JSONRPC"
    - file: pais/server.py
      at: "            streaming=True,\n"
      instead: |2
                    streaming=False,

- change: a task and its messages have the protocol's fields
  edits:
    - file: pais/a2a.py
      at: "            \"sessionId\": self.session_id,\n"
      before: |2
                    "kind": "task",
                    "contextId": self.session_id,
    - file: pais/a2a.py
      at: "        return {\"role\": self.role, \"parts\": [{\"type\": \"text\", \"text\": self.text}]}\n"
      instead: |2
                part = {"type": "text", "kind": "text", "text": self.text}
                return {"kind": "message", "messageId": f"message-{id(self)}", "role": self.role, "parts": [part]}

- change: a request that breaks a rule of A2A is refused
  edits:
    - file: pais/a2a.py
      at: "    # A2A RC v1.0 PascalCase methods + legacy aliases\n"
      before: |2
            def refusal(code: int) -> JSONResponse:
                return JSONResponse(JsonRpcResponse(id=rpc_id, error=JsonRpcError(code=code, message="Refused")).to_dict())

            given = params.get("message", {})
            if rpc_req.jsonrpc != "2.0":
                return refusal(JSONRPC_INVALID_REQUEST)
            if not isinstance(given, dict) or not all(isinstance(part, dict) for part in given.get("parts", [])):
                return refusal(JSONRPC_INVALID_PARAMS)
            if not isinstance(params.get("id", ""), str):
                return refusal(JSONRPC_INVALID_PARAMS)
            if "taskId" in given:
                return refusal(-32004 if await task_manager.get_task(given["taskId"]) else JSONRPC_TASK_NOT_FOUND)
            named = await task_manager.get_task(params.get("id", ""))
            if method in ("CancelTask", "tasks/cancel") and named and named.status.state in TERMINAL_STATES:
                return refusal(-32002)

- change: ListTasks keeps to a context, and has pages
  edits:
    - file: pais/a2a.py
      at: "        return await _jsonrpc_list_tasks(task_manager, rpc_id)\n"
      instead: |2
                tasks = [task for task in await task_manager.list_tasks() if params.get("contextId") in (None, task.session_id)]
                start = int(params.get("pageToken") or 0)
                end = start + params.get("pageSize", 50)
                page = [task.to_dict() for task in tasks[start:end]]
                listed = {"tasks": page, "count": len(page), "nextPageToken": str(end) if end < len(tasks) else ""}
                return JSONResponse(JsonRpcResponse(id=rpc_id, result=listed).to_dict())

- change: a chat is refused in the form of OpenAI's errors
  edits:
    - file: pais/server.py
      at: "            except HTTPException:\n                raise\n"
      instead: |2
                    except HTTPException as refused:
                        error = {"message": refused.detail, "type": "invalid_request_error"}
                        return JSONResponse({"error": error}, refused.status_code)

- change: the newest session is listed first
  edits:
    - file: pais/server.py
      at: "                    \"sessions\": sessions,\n"
      instead: |2
                            "sessions": sessions[::-1],
