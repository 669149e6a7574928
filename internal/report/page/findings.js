// The sections that only some runs have. Each stays hidden while it has nothing.
function fill(section, ...children) {
  const content = children.flat().filter(Boolean);
  byId(section).hidden = content.length === 0;
  byId(section).append(...content);
}

function tableOf(headings, body) {
  const row = (tag, cells) => element("tr", "", cells.map((cell) => element(tag, "", cell)));
  return body.length > 0 && element("table", "", row("th", headings), body.map((cells) => row("td", cells)));
}

// Specs that were blocked without a failure of their own share the run's problem, and are only counted.
function showFailures() {
  const failures = run.specs.filter((spec) => isRed(spec.verdict) && spec.failure);
  byId("failures").hidden = failures.length === 0;
  for (const spec of failures) {
    const { expected, observed } = valuesOf(spec.failure);
    const values = expected && !spec.lock?.diff && [element("span", "", `Expected: ${expected}`), element("span", "", `Observed: ${observed}`)];
    const gist = [spec.failure.cause || (!values && spec.failure.message), values].filter(Boolean);
    byId("failure-list").append(element("li", "", specLink(spec), gist.map((line) => element("p", "faint", line))));
  }
}

function showLocks() {
  const locks = new Map(run.specs.filter((spec) => spec.lock?.diff).map(({ lock }) => [lock.path + lock.diff, lock]));
  fill("locks", [...locks.values()].flatMap((lock) => [element("h3", "", `From ${lock.path} to what this run saw`), diffBlock(lock.diff)]));
}

const leastRatesShown = 10;

function showRates() {
  const share = ({ rate }) => rate.passed / Math.max(1, rate.tries);
  const row = (spec) => {
    const { passed, tries } = spec.rate;
    const causes = (spec.conversations ?? []).filter((one) => one.cause).map((one) => element("div", "faint", `${one.times} × ${one.cause}`));
    const meter = Object.assign(element("meter"), { value: share(spec), ariaHidden: true });
    return [[badge(spec.verdict), " ", specLink(spec), ...causes], [`${passed} of ${tries} (${Math.floor((100 * passed) / Math.max(1, tries))}%) `, meter]];
  };
  const table = (specs) => tableOf(["case", "passed"], specs.map(row));
  const worstFirst = run.specs.filter((spec) => spec.rate).sort((a, b) => share(a) - share(b));
  const shown = Math.max(leastRatesShown, worstFirst.findLastIndex((spec) => share(spec) < 1) + 1);
  const steady = worstFirst.slice(shown);
  fill("rates", table(worstFirst.slice(0, shown)), steady.length > 0 && folded(`More that passed every try (${steady.length})`, table(steady)));
}

function showMutants() {
  if (!run.mutants) return;
  const all = run.mutants.mutants ?? [];
  const [caught, escaped] = ["caught", "escaped"].map((verdict) => all.filter((mutant) => mutant.verdict === verdict));
  const item = ({ file, line, change }, more) => element("li", "", element("code", "", line ? `${file}:${line}` : file), ` ${change}`, more);
  const catchers = (mutant) => (mutant.caught_by ?? []).map((text) => element("div", "faint", "Caught by ", specLink({ text })));
  const score = `The cases caught ${caught.length} of ${caught.length + escaped.length}, with seed ${run.mutants.seed}.`;
  fill(
    "mutants",
    element("p", "", score, escaped.length > 0 && " These stayed green:"),
    element("ul", "", escaped.map((mutant) => item(mutant, titled("This would catch it", mutant.suggestion)))),
    caught.length > 0 && folded(`Caught (${caught.length})`, element("ul", "", caught.map((mutant) => item(mutant, catchers(mutant))))),
  );
}

function showCosts() {
  const milliseconds = (value) => `${value.toFixed(1)} ms`;
  const row = (spec, cost) => [link(addressOf(spec), cost.name), milliseconds(cost.medianMs), milliseconds(cost.p99Ms), String(cost.count)];
  fill("costs", tableOf(["turn", "median", "99th percentile", "turns"], run.specs.flatMap((spec) => (spec.costs ?? []).map((cost) => row(spec, cost)))));
}

function showFaults() {
  const standIns = run.components.filter((part) => !part.real).map((part) => part.name);
  const onAStandIn = (spec) => spec.real === false || standIns.includes(spec.component);
  const fault = ([reason, specs]) => {
    const counted = link(addressOfFilter("known-failure", faultOf(specs[0])), specs.length === 1 ? "1 spec" : `${specs.length} specs`);
    return element("li", "", `${reason} `, counted, specs.every(onAStandIn) && [" ", element("span", "badge unsupported", "only on a stand-in")]);
  };
  const byComponent = Map.groupBy(run.specs.filter((spec) => spec.verdict === "known-failure"), (spec) => spec.component ?? "");
  byId("faults").hidden = byComponent.size === 0;
  for (const name of [...byComponent.keys()].sort()) {
    const faults = [...Map.groupBy(byComponent.get(name), (spec) => spec.reason ?? "")].map(fault);
    byId("fault-list").append(element("div", "", name && element("h3", "", `${name} (${faults.length})`), element("ul", "", faults)));
  }
}

showFailures();
showLocks();
showRates();
showMutants();
showCosts();
showFaults();
