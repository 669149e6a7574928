// These rules are those of compare.go.
function describeChange(old, spec) {
  if (!old) return { text: "new", regression: isRed(spec.verdict) };
  if (old.verdict !== spec.verdict) {
    const stoppedPassing = old.verdict === "passed" && ["known-failure", "unsupported"].includes(spec.verdict);
    return { text: `was ${old.verdict}`, regression: stoppedPassing || (isRed(spec.verdict) && !isRed(old.verdict)) };
  }
  const [shorter, longer] = [old.seconds, spec.seconds].sort((a, b) => a - b);
  if (longer - shorter < 1 || longer < shorter * 1.5) return null;
  return { text: `${spec.seconds > old.seconds ? "slower" : "faster"}: was ${seconds(old.seconds)}` };
}

function showBaseline(baseline) {
  for (const mark of document.querySelectorAll(".change")) mark.remove();
  byId("capture").textContent = baseline ? "Replace baseline" : "Capture baseline";
  byId("clear").disabled = !baseline;
  byId("baseline").textContent = "No baseline. Capture this run, and later reports in this browser mark what changed.";
  if (baseline) {
    const old = new Map(baseline.specs.map((spec) => [spec.text, spec]));
    const changes = run.specs.map((spec) => [spec, describeChange(old.get(spec.text), spec)]).filter(([, change]) => change);
    for (const [spec, change] of changes) {
      rows.get(spec.text).firstChild.append(element("span", change.regression ? "change regression" : "change", change.text));
    }
    const regressions = changes.filter(([, change]) => change.regression).length;
    const gone = baseline.specs.filter((spec) => !rows.has(spec.text)).length;
    byId("baseline").textContent = `Against run ${baseline.id}: ${changes.length} changed, ${regressions} regressed, ${gone} gone.`;
  }
  filterSpecs();
}

function setBaseline(baseline) {
  showBaseline(baseline);
  if (!storage.save("baseline", baseline)) byId("baseline").append(" This browser will not keep it.");
}

byId("capture").addEventListener("click", () =>
  setBaseline({ version: 1, id: run.id, specs: run.specs.map((s) => ({ text: s.text, verdict: s.verdict, seconds: s.seconds })) }),
);
byId("clear").addEventListener("click", () => {
  byId("capture").focus(); // the focus would be lost with the disabled button
  setBaseline(null);
});
const storedBaseline = storage.load("baseline");
showBaseline(Array.isArray(storedBaseline?.specs) ? storedBaseline : null);
