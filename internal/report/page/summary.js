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
  if (passes(false) > 0) {
    byId("target").append(` Of the passes, ${passes(true)} tested real parts and `, link(addressOfFilter("stand-in"), `${passes(false)} only a stand-in`), ".");
  }
  const notes = (run.notes ?? []).filter((note) => !run.next || !note.includes(run.next.command)); // that one is at the top
  const remarks = [...run.specs.filter((spec) => spec.mended).map((spec) => `Known fault mended: ${spec.text}`), ...notes];
  if (run.unchecked) remarks.push(`Expectations that could not be seen: ${run.unchecked}`);
  if (run.untouched) remarks.push(`No case used: ${run.untouched.join(", ")}`);
  if (run.retries) remarks.push(`Retries: ${run.retries}, of requests that are safe to repeat`);
  byId("remarks").append(...remarks.map((remark) => element("li", "", remark)));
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
  const shards = [...["core", "mcp", "multi-agent"].filter((shard) => run.specs.some((spec) => spec.labels.includes(shard))), ""];
  const cell = (verdict, shard) => (count(verdict, shard) ? link(addressOfFilter(verdict, shard && `label:${shard}`), String(count(verdict, shard))) : "0");
  byId("counts").append(
    element("tr", "", element("th", "", "verdict"), shards.map((shard) => element("th", "", shard || "all"))),
    ...shown.map((verdict) => element("tr", "", element("th", "", badge(verdict)), shards.map((shard) => element("td", "", cell(verdict, shard))))),
  );
  byId("legend").append(...[...shown, "running", "later"].map(badge));

  for (const part of [...run.components, ...(run.parts ?? [])]) {
    const kind = element("span", `badge ${part.real ? "passed" : "unsupported"}`, part.real ? "real" : "stand-in");
    const name = part.real ? ` ${part.name} ${part.version} ` : ` ${part.name} `;
    byId("components").append(element("li", "", kind, name, element("span", "faint", part.note)));
  }
}

showSummary();
