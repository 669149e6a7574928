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

function specBody(spec) {
  const failure = spec.failure ?? {};
  const pretty = (value) => JSON.stringify(value, null, 2);
  const comparisons = (spec.comparisons ?? []).map((c) => sideBySide(pretty(c.expected), pretty(c.observed)));
  return element(
    "div",
    "",
    element("p", "faint", `Labels: ${spec.labels.join(", ")}.`, spec.namespace ? ` Process ${spec.process}, namespace ${spec.namespace}.` : ""),
    titled("Reason", spec.reason),
    comparisons.length > 0 ? comparisons : spec.failure && sideBySide(failure.expected, failure.observed),
    titled("Where", [failure.layer && `layer: ${failure.layer}`, failure.location, failure.evidence].filter(Boolean).join("\n")),
    titled("Rerun", failure.rerun),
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
    " ",
  );
  const row = element("details", "spec", summary, specBody(spec));
  row.open = isRed(spec.verdict) && Boolean(spec.failure);
  return row;
}

function filterSpecs() {
  const words = byId("search").value.toLowerCase();
  const show = byId("show").value;
  for (const spec of run.specs) {
    const row = rows.get(spec.text);
    const wanted = show === "changed" ? row.querySelector(".change") : !show || spec.verdict === show;
    row.hidden = !wanted || !`${spec.text} ${spec.labels.join(" ")}`.toLowerCase().includes(words);
  }
}

function revealSpec(text) {
  if (document.fullscreenElement) document.exitFullscreen();
  byId("search").value = byId("show").value = "";
  filterSpecs();
  rows.get(text).open = true;
  rows.get(text).querySelector("summary").focus();
}

for (const verdict of verdicts) {
  byId("show").append(new Option(verdict));
  for (const spec of run.specs.filter((candidate) => candidate.verdict === verdict)) rows.set(spec.text, specRow(spec));
}
byId("specs").append(...rows.values());
byId("search").addEventListener("input", filterSpecs);
byId("show").addEventListener("change", filterSpecs);
