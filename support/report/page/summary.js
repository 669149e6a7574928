function showSummary() {
  const count = (verdict, shard) => run.specs.filter((s) => s.verdict === verdict && (!shard || s.labels.includes(shard))).length;
  const green = !run.problem && count("passed") > 0 && !run.specs.some((spec) => isRed(spec.verdict));
  byId("outcome").append(green ? "green" : "red");
  byId("outcome").classList.add(green ? "passed" : "failed");
  byId("target").append(
    `Run ${run.id} on ${run.target || "no target"}, started ${new Date(run.started).toLocaleString()}, ` +
      `${seconds(run.seconds)} in ${run.processes} ${run.processes === 1 ? "process" : "processes"}.`,
  );
  const passes = (real) => run.specs.filter((spec) => spec.verdict === "passed" && spec.real === real).length;
  if (passes(true) + passes(false) > 0) byId("target").append(` Of the passes, ${passes(true)} tested real parts and ${passes(false)} only a stand-in.`);
  if (run.retries) byId("target").append(` Retries: ${run.retries}.`);
  for (const note of run.notes ?? []) byId("target").append(element("br"), note);
  if (run.problem) Object.assign(byId("problem"), { hidden: false, textContent: run.problem });
  if (run.defect) {
    const fate = {
      caught: `was caught by: ${run.defect.caught_by.join("; ")}`,
      escaped: "ESCAPED: no spec about that behaviour failed.",
      "not-triggered": "was not triggered by the specs that ran.",
    }[run.defect.verdict];
    Object.assign(byId("defect"), { hidden: false, textContent: `The injected defect ${run.defect.name} ${fate}` });
  }

  const shown = verdicts.filter((verdict) => count(verdict) > 0 || verdict === "passed");
  byId("counts").append(
    element("tr", "", element("th", "", "shard"), shown.map((verdict) => element("th", "", verdict))),
    ...["core", "mcp", "multi-agent", ""].map((shard) =>
      element("tr", "", element("th", "", shard || "all"), shown.map((verdict) => element("td", "", String(count(verdict, shard))))),
    ),
  );

  for (const part of run.components) {
    const kind = element("span", `badge ${part.real ? "passed" : "unsupported"}`, part.real ? "real" : "stand-in");
    const name = part.real ? ` ${part.name} ${part.version} ` : ` ${part.name} `;
    byId("components").append(element("li", "", kind, name, element("span", "faint", part.note)));
  }
}

showSummary();
