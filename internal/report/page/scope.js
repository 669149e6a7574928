// What a reader must know before trusting the verdict: what the run left out, what stood in, and what to run next.
function filterWords() {
  const { labelFilter, focus = [], skip = [], focusFile = [], skipFile = [], only } = run.selection ?? {};
  const flags = (name, values) => values.filter(Boolean).map((value) => `--${name}=${value}`);
  return [
    ...flags("label-filter", [labelFilter]),
    ...flags("focus", focus),
    ...flags("skip", skip),
    ...flags("focus-file", focusFile),
    ...flags("skip-file", skipFile),
    ...flags("shard", [run.shard]),
    ...(only ? ["--failed"] : []),
  ];
}

function stubWords() {
  const byScenario = new Map(run.specs.filter((spec) => spec.stubs).map((spec) => [spec.group, spec.stubs]));
  return [...byScenario].map(([scenario, { servers = [], apis = [] }]) => {
    const names = [...servers.map((name) => `the server ${name}`), ...apis.map((name) => `the API ${name}`)];
    return element("div", "", `In ${scenario}: ${names.join(", ")}`);
  });
}

function showScope() {
  const add = (term, ...words) => words.flat().some(Boolean) && byId("scope").append(element("dt", "", term), element("dd", "", ...words));
  const counted = (verdict, specs, words) => specs.length > 0 && link(addressOfFilter(verdict), `${specs.length} of ${run.specs.length} ${words}`);

  const leftOut = counted("filtered", run.specs.filter((spec) => spec.verdict === "filtered"), "left out");
  const filters = filterWords().flatMap((words) => [element("code", "", words), " "]);
  if (filters.length > 0) add("Filter", filters, leftOut);
  add("Unfinished", counted("blocked", run.specs.filter((spec) => spec.verdict === "blocked" && !spec.failure), "did not run to their end"));
  add("Stubs", stubWords());
  add("Stand-ins", [...run.components, ...(run.parts ?? [])].filter((part) => !part.real).map((part) => part.name).join(", "));

  const notes = [...new Set(run.specs.flatMap((spec) => spec.notes ?? []))];
  if (notes.length > 0) add("Notes", folded(`Changes and remarks (${notes.length})`, element("ul", "", notes.map((note) => element("li", "", note)))));
  if (run.next) add("Next", `${run.next.purpose}:`, copyable(run.next.command));
}

showScope();
