const rows = new Map(); // a spec's text to its element

const titled = (title, text) => (text ? element("div", "", element("h3", "", title), element("pre", "", text)) : undefined);
const sideBySide = (expected, observed) => element("div", "columns", titled("Expected", expected), titled("Observed", observed));

function exchangeItem(exchange) {
  const repeats = exchange.repeats ? ` (${exchange.repeats + 1} times)` : "";
  const title = `${exchange.method} ${exchange.path} → ${exchange.status || exchange.error}${repeats}`;
  return element("details", "", element("summary", "", title), titled("Request", exchange.request), titled("Response", exchange.response));
}

function decisionTrace(spec) {
  const entries = [
    ...(spec.steps ?? []).map((step) => ({ at: step.at, item: `Step: ${step.text}` })),
    ...(spec.exchanges ?? []).map((exchange) => ({ at: exchange.at, item: exchangeItem(exchange) })),
  ].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  if (entries.length === 0) return undefined;
  return [element("h3", "", "Decision trace"), element("ol", "trace", entries.map((entry) => element("li", "", entry.item)))];
}

function evidence({ files }) {
  const list = (some) =>
    element("ul", "trace", some.map((file) => element("li", "", link(`./${file.split("/").map(encodeURIComponent).join("/")}`, file.split("/").slice(3).join("/") || file))));
  const [logs, others] = [true, false].map((wanted) => (files ?? []).filter((file) => /log[^/]*$/.test(file) === wanted));
  return [
    logs.length > 0 && element("div", "", element("h3", "", "Logs"), list(logs)),
    others.length > 0 && element("details", "", element("summary", "", `Objects and other evidence (${others.length})`), list(others)),
  ];
}

// What the message says is not shown again, and a contract's two objects take the place of its two values.
function values({ failure, comparisons = [] }) {
  const pretty = (value) => JSON.stringify(value, null, 2);
  const squeezed = (text) => (text ?? "").replace(/\s+/g, "");
  const unsaid = (text) => (squeezed(failure.message).includes(squeezed(text)) ? undefined : text);
  const pairs = comparisons.map((c) => sideBySide(pretty(c.expected), pretty(c.observed)));
  if (!failure) return pairs;
  const isSaid = pairs.length > 0 || !unsaid(failure.observed?.split("\n(")[0]);
  return [titled("Cause", unsaid(failure.cause)), titled("Message", failure.message), !isSaid && sideBySide(failure.expected, failure.observed), titled("Hint", unsaid(failure.hint)), ...pairs];
}

function rerun(command) {
  if (!command) return undefined;
  const [block, button] = [titled("Rerun", command), element("button", "copy", "Copy the command")];
  button.addEventListener("click", async () => {
    getSelection().selectAllChildren(block.querySelector("pre"));
    try {
      await navigator.clipboard.writeText(command);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected: copy it with the keyboard";
    }
  });
  return [block, button];
}

function specBody(spec) {
  const failure = spec.failure ?? {};
  return element(
    "div",
    "",
    element(
      "p",
      "faint",
      `Labels: ${spec.labels.join(", ")}. `,
      spec.namespace && `Process ${spec.process}, namespace ${spec.namespace}. `,
      spec.real === false && "Its subject is a stand-in. ",
      link(addressOf(spec), "Link to this spec"),
    ),
    titled(spec.verdict === "known-failure" ? "Why it is known" : "Reason", spec.reason),
    values(spec),
    titled("Where", [failure.layer && `layer: ${failure.layer}`, failure.location ?? spec.location].filter(Boolean).join("\n")),
    rerun(failure.rerun),
    titled("Warnings in the pods' logs", failure.warnings),
    evidence(spec),
    titled("The conversation so far", failure.conversation),
    callDiagram(spec.calls),
    titled("Could not be seen", spec.unchecked?.join("\n")),
    titled("The judge's reasons", spec.reasons?.join("\n")),
    titled("Notes", spec.notes?.join("\n")),
    decisionTrace(spec),
  );
}

function specRow(spec) {
  const observed = ["passed", "failed", "known-failure"].includes(spec.verdict);
  const summary = element(
    "summary",
    "",
    element("span", `badge ${spec.verdict}`, spec.verdict),
    ` ${spec.text} `,
    element("span", "faint", observed ? seconds(spec.seconds) : "no observation"),
    spec.rate && ` passed ${spec.rate.passed} of ${spec.rate.tries}`,
    spec.unchecked && ` with ${spec.unchecked.length} unchecked`,
    " ",
  );
  summary.tabIndex = -1; // filter.js makes the list one stop of Tab
  const row = element("details", "spec", summary, specBody(spec));
  row.open = isRed(spec.verdict) && Boolean(spec.failure);
  return row;
}

for (const verdict of verdicts) {
  byId("show").append(new Option(verdict));
  for (const spec of run.specs.filter((candidate) => candidate.verdict === verdict)) rows.set(spec.text, specRow(spec));
}
byId("specs").append(...rows.values());
