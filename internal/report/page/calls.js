// A sequence diagram of a scenario's case: a column for each agent, tool and API, and an arrow for each call.
function callDiagram(calls) {
  if (calls.length === 0) return [];
  // An agent, a tool and an API may have one name, so a party is its kind and its name.
  const kinds = ["agent", "tool", "api"];
  const from = (call) => `${call.caller ? "tool" : "agent"} ${callerOf(call)}`;
  const to = (call) => (call.delegate ? `agent ${call.delegate}` : call.http ? `api ${call.http}` : `tool ${call.tool}`);
  const met = [...new Set(calls.flatMap((call) => [from(call), to(call)]))];
  const parties = kinds.flatMap((kind) => met.filter((party) => party.startsWith(`${kind} `)).map((party) => ({ party, kind })));
  const columnOf = (party) => parties.findIndex((other) => other.party === party);
  const placed = (node, column, row) => {
    Object.assign(node.style, { gridColumn: column, gridRow: row });
    return node;
  };
  // Each party has two columns, so that its line and its arrows stand at its middle.
  const heads = parties.flatMap(({ party, kind }, index) => [
    placed(element("div", `party ${kind}`, party.slice(kind.length + 1)), `${2 * index + 1} / span 2`, "1"),
    placed(element("div", "lifeline"), `${2 * index + 1}`, `2 / span ${calls.length}`),
  ]);
  const arrows = calls.map((call, index) => {
    const [start, end] = [columnOf(from(call)), columnOf(to(call))];
    const { act, outcome } = callWords(call);
    const title = element("div", "", `${index + 1}. ${callerOf(call)} ${act}`);
    const arrow = element("div", `call${end < start ? " back" : ""}${call.failed ? " failed" : ""}`, title, element("div", "faint", outcome));
    return placed(arrow, `${2 * Math.min(start, end) + 2} / ${2 * Math.max(start, end) + 2}`, `${index + 2}`);
  });
  const diagram = element("div", "calls", heads, arrows);
  diagram.style.setProperty("--parties", parties.length);
  return [element("h3", "", "Who called whom"), diagram];
}
