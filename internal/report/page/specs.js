const rows = new Map(); // a spec's text to its element

function exchangeItem(exchange) {
  const repeats = exchange.repeats ? ` (${exchange.repeats + 1} times)` : "";
  const title = `${exchange.method} ${exchange.path} → ${exchange.status || exchange.error}${repeats}`;
  return folded(title, titled("Request", exchange.request), titled("Response", exchange.response));
}

function decisionTrace(spec) {
  const entries = [
    ...(spec.steps ?? []).map((step) => ({ at: step.at, item: `Step: ${step.text}` })),
    ...(spec.exchanges ?? []).map((exchange) => ({ at: exchange.at, item: exchangeItem(exchange) })),
  ].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  if (entries.length === 0) return undefined;
  const list = element("ol", "trace", entries.map((entry) => element("li", "", entry.item)));
  // A case's conversation says the same in fewer words.
  return spec.conversations ? folded(`The suite's own HTTP requests (${spec.exchanges?.length ?? 0})`, list) : [element("h3", "", "Decision trace"), list];
}

function evidence({ files }) {
  const linkTo = (file) => link(`./${file.split("/").map(encodeURIComponent).join("/")}`, file.split("/").slice(3).join("/") || file);
  const list = (some) => element("ul", "trace", some.map((file) => element("li", "", linkTo(file))));
  const [logs, others] = [true, false].map((wanted) => (files ?? []).filter((file) => file.endsWith(".log") === wanted));
  return [
    logs.length > 0 && element("div", "", element("h3", "", "Logs"), list(logs)),
    others.length > 0 && folded(`Objects and other evidence (${others.length})`, list(others)),
  ];
}

// A judge may say the same in many tries.
function judgesReasons({ reasons = [] }) {
  const counted = [...Map.groupBy(reasons, (reason) => reason)].map(([reason, same]) => (same.length > 1 ? `${reason} (${same.length} times)` : reason));
  return titled("The judge's reasons", counted.join("\n"));
}

function facts(spec) {
  return element(
    "span",
    "facts",
    `Labels: ${spec.labels.join(", ")}. `,
    spec.namespace && `Process ${spec.process}, namespace ${spec.namespace}. `,
    spec.deploymentSeconds && `Deploying its scenario took ${seconds(spec.deploymentSeconds)} before it. `,
    spec.component && `The fault is in ${spec.component}. `,
    spec.real === false && "Its subject is a stand-in. ",
  );
}

function specBody(spec) {
  const failure = spec.failure ?? {};
  return element(
    "div",
    "",
    element("p", "faint", facts(spec), link(addressOf(spec), "Link to this spec")),
    titled(spec.verdict === "known-failure" ? "Why it is known" : "Reason", spec.reason),
    failureParts(spec),
    judgesReasons(spec),
    titled("Could not be seen", spec.unchecked?.join("\n")),
    conversations(spec),
    titled("Warnings in the pods' logs", failure.warnings),
    titled("Where", [failure.layer && `layer: ${failure.layer}`, failure.location ?? spec.location].filter(Boolean).join("\n")),
    failure.rerun && [element("h3", "", "Rerun"), copyable(failure.rerun)],
    titled("Notes", spec.notes?.join("\n")),
    evidence(spec),
    wholeMessage(spec),
    spec.lock && folded("What the agents can do", element("pre", "", spec.lock.text)),
    decisionTrace(spec),
  );
}

function specRow(spec) {
  const observed = ["passed", "failed", "known-failure"].includes(spec.verdict);
  const summary = element(
    "summary",
    "",
    badge(spec.verdict),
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

const listed = verdicts.flatMap((verdict) => run.specs.filter((spec) => spec.verdict === verdict));
for (const spec of listed) rows.set(spec.text, specRow(spec));
byId("show").append(...verdicts.map((verdict) => new Option(verdict)));
byId("specs").append(...rows.values());
