// A sequence diagram of a scenario's case: a column for each agent and tool, and an arrow for each call.
function callDiagram(calls) {
  if (!calls) return undefined;
  const agents = [...new Set(calls.flatMap((call) => [call.agent || "the case", call.delegate].filter(Boolean)))];
  const tools = [...new Set(calls.map((call) => call.tool ?? call.http).filter(Boolean))];
  const placed = (node, column, row) => {
    Object.assign(node.style, { gridColumn: column, gridRow: row });
    return node;
  };
  // Each party has two columns, so that its line and its arrows stand at its middle.
  const parties = [...agents, ...tools].flatMap((name, index) => [
    placed(element("div", index < agents.length ? "party agent" : "party", name), `${2 * index + 1} / span 2`, "1"),
    placed(element("div", "lifeline"), `${2 * index + 1}`, `2 / span ${calls.length}`),
  ]);
  const arrows = calls.map((call, index) => {
    const from = agents.indexOf(call.agent || "the case");
    const to = call.delegate ? agents.indexOf(call.delegate) : agents.length + tools.indexOf(call.tool ?? call.http);
    const act = call.delegate ? `delegates to ${call.delegate}` : call.http ? `asks ${call.http} for ${call.request}` : `calls ${call.tool}`;
    const title = `${index + 1}. ${agents[from]} ${act} ${JSON.stringify(call.args ?? {})}`;
    const outcome = call.notOffered || (call.failed ? `error: ${call.result}` : `→ ${call.result}`);
    const arrow = element("div", `call${to < from ? " back" : ""}${call.failed ? " failed" : ""}`, element("div", "", title), element("div", "faint", outcome));
    return placed(arrow, `${2 * Math.min(from, to) + 2} / ${2 * Math.max(from, to) + 2}`, `${index + 2}`);
  });
  const diagram = element("div", "calls", parties, arrows);
  diagram.style.setProperty("--parties", agents.length + tools.length);
  return [element("h3", "", "Who called whom"), diagram];
}
