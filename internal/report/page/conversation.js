const callerOf = (call) => call.caller || call.agent || "the case";

// What a call asks for, and what came of it. The conversation and the diagram use the same words.
function callWords(call) {
  const args = call.args === undefined ? "" : ` ${JSON.stringify(call.args)}`;
  const act = call.delegate ? `delegates to ${call.delegate}` : call.http ? `asks ${call.http} for ${call.request}` : `calls ${call.tool}`;
  const result = [call.status, call.failed && !call.status && "error:", call.result].filter(Boolean).join(" ");
  return { act: `${act}${args}`, outcome: call.notOffered || `→ ${result || "no result"}` };
}

// A peer's lines go inside their delegation, and a tool's requests inside its call, unless two calls could be the one.
function nest(lines) {
  const top = [];
  let running = [];
  for (const line of lines) {
    const node = { line, inner: [] };
    const { caller, agent } = line.call ?? line;
    const isInside = ({ line: { call } }) => (caller ? call.agent === agent && [call.tool, call.server].includes(caller) : agent && call.delegate === agent);
    const outer = ["reply", "call"].includes(line.kind) ? running.filter(isInside) : [];
    (outer.length === 1 ? outer[0].inner : top).push(node);
    if (line.kind === "reply") running = running.filter((other) => other.line.call.agent !== agent); // its calls have ended
    if (line.call) running.push(node);
  }
  return top;
}

function callItem(call, inner, stubs) {
  const { act, outcome } = callWords(call);
  const isStub = stubs.servers?.includes(call.server) || stubs.apis?.includes(call.http);
  const where = [call.server && `on ${call.server}`, isStub && "stub"].filter(Boolean).join(", ");
  return element(
    "li",
    `made${call.failed ? " wrong" : ""}`,
    element("div", "", element("b", "", callerOf(call)), ` ${act}`, where && element("span", "faint", ` (${where})`)),
    inner.length > 0 && lineList(inner, stubs),
    element("div", "result", outcome),
  );
}

function lineItem({ line, inner }, stubs) {
  if (line.call) return callItem(line.call, inner, stubs);
  if (line.kind === "reply" && !line.text && !line.failed) return undefined; // it only asks for the calls that follow
  const who = {
    question: `${line.user} asks ${line.agent}:`,
    reply: `the model of ${line.agent} ${line.failed ? "fails" : "replies"}${line.status ? ` with ${line.status}` : ""}:`,
    answer: `${line.agent} ${line.failed ? "fails, and answers" : "answers"}:`,
    unfinished: "no answer:",
  }[line.kind];
  return element("li", `${line.kind}${line.failed ? " wrong" : ""}`, who && [element("b", "", who), " "], line.text || "(nothing)");
}

function lineList(nodes, stubs) {
  return element("ul", "lines", nodes.map((node) => lineItem(node, stubs)));
}

function tryTitle({ try: number, times, cause }) {
  const more = times > 1 ? `, as did ${times - 1} more` : "";
  return cause ? `Try ${number} failed${more}: ${cause}` : `Try ${number} passed${more}`;
}

function tryBody({ turns = [] }, stubs) {
  const calls = turns.flat().flatMap((line) => line.call ?? []);
  const items = turns.map((lines) => element("li", "", lineList(nest(lines), stubs)));
  return [element("ol", "conversation", items), ...callDiagram(calls)];
}

// A run of an earlier release has only the calls, and a failure's own text.
function conversations(spec) {
  const tries = (spec.conversations ?? []).filter((one) => one.turns || spec.rate);
  if (tries.length === 0) return [titled("The conversation so far", spec.failure?.conversation), ...callDiagram(spec.calls ?? [])];
  const heading = element("h3", "", "Conversation");
  if (!spec.rate) return [heading, ...tryBody(tries[0], spec.stubs ?? {})];
  const shownFirst = tries.find((one) => one.cause) ?? tries[0];
  const fold = (one) => Object.assign(folded(tryTitle(one), tryBody(one, spec.stubs ?? {})), { className: "try", open: one === shownFirst });
  return [heading, ...tries.map(fold)];
}
