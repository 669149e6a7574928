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

function evidence(spec) {
  const item = (file) => element("li", "", link(`./${file.split("/").map(encodeURIComponent).join("/")}`, file.split("/").slice(3).join("/") || file));
  return spec.files && [element("h3", "", "Evidence"), element("ul", "trace", spec.files.map(item))];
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
  const pretty = (value) => JSON.stringify(value, null, 2);
  const comparisons = (spec.comparisons ?? []).map((c) => sideBySide(pretty(c.expected), pretty(c.observed)));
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
    titled("Cause", failure.cause),
    titled(spec.verdict === "known-failure" ? "Why it is known" : "Reason", spec.reason),
    spec.failure && sideBySide(failure.expected, failure.observed),
    titled("Hint", failure.hint),
    comparisons,
    callDiagram(spec.calls),
    titled("Notes", spec.notes?.join("\n")),
    titled("Where", [failure.layer && `layer: ${failure.layer}`, failure.location, failure.evidence].filter(Boolean).join("\n")),
    evidence(spec),
    rerun(failure.rerun),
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
    " ",
  );
  const row = element("details", "spec", summary, specBody(spec));
  row.open = isRed(spec.verdict) && Boolean(spec.failure);
  return row;
}


for (const verdict of verdicts) {
  byId("show").append(new Option(verdict));
  for (const spec of run.specs.filter((candidate) => candidate.verdict === verdict)) rows.set(spec.text, specRow(spec));
}
byId("specs").append(...rows.values());
