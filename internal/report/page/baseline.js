// These rules for verdicts and durations are those of the compare command.
function describeChange(old, spec) {
  if (spec.verdict === "filtered" || (old?.verdict === "filtered" && !isRed(spec.verdict))) return null;
  if (!old) return { text: "new", regression: isRed(spec.verdict) };
  if (old.verdict !== spec.verdict) {
    const stoppedPassing = old.verdict === "passed" && ["known-failure", "unsupported"].includes(spec.verdict);
    return { text: `was ${old.verdict}`, regression: stoppedPassing || (isRed(spec.verdict) && !isRed(old.verdict)) };
  }
  const [shorter, longer] = [old.seconds, spec.seconds].sort((a, b) => a - b);
  if (longer - shorter < 1 || longer < shorter * 1.5) return null;
  return { text: `${spec.seconds > old.seconds ? "slower" : "faster"}: was ${seconds(old.seconds)}` };
}

// "baseline" is the one in use. Each captured run also stays under "baselines/", so that a capture in another tab loses none.
const isBaseline = (stored) => Array.isArray(stored?.specs);
const nameOf = ({ id, started }) => `run ${id}${started ? ` of ${new Date(started).toLocaleString()}` : ""}`;
let baseline = null;

function showBaseline() {
  const kept = storage.loadAll("baselines/").filter(isBaseline);
  byId("baselines").replaceChildren(new Option("none", ""), ...kept.map((old) => new Option(nameOf(old), old.id, false, old.id === baseline?.id)));
  byId("choose").hidden = kept.length === 0;
  byId("gone").replaceChildren();
  byId("gone-fold").hidden = true;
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
    // A run that lists no spec, as one that was refused, says nothing of what is gone.
    const gone = baseline.specs.filter((spec) => rows.size > 0 && !rows.has(spec.text) && (spec.isCase || spec.verdict !== "filtered"));
    const regressions = changes.filter(([, change]) => change.regression).length + gone.filter((spec) => spec.isCase).length;
    byId("gone").append(...gone.map((spec) => element("li", "", `Gone, and was ${spec.verdict}: ${spec.text}`)));
    byId("gone-fold").hidden = gone.length === 0;
    byId("gone-fold").firstChild.textContent = `Gone: ${gone.length}`;
    const apart = run.specs.filter((spec) => old.has(spec.text) && (spec.verdict === "filtered") !== (old.get(spec.text).verdict === "filtered")).length;
    byId("baseline").textContent = `Against ${nameOf(baseline)}: ${changes.length} changed, ${regressions} regressed, ${gone.length} gone.`;
    if (apart > 0) byId("baseline").append(` Not compared, since only one run had them: ${apart}.`);
  }
  filterSpecs();
}

function setBaseline(chosen) {
  baseline = chosen;
  const saved = storage.save("baseline", chosen) && (!chosen || storage.save(`baselines/${chosen.id}`, chosen));
  showBaseline();
  if (!saved) byId("baseline").append(" This browser will not keep it.");
}

function loadBaseline() {
  const stored = storage.load("baseline");
  baseline = isBaseline(stored) ? stored : null;
  if (baseline && !storage.load(`baselines/${baseline.id}`)) storage.save(`baselines/${baseline.id}`, baseline);
  showBaseline();
}

byId("capture").addEventListener("click", () => {
  const specs = run.specs.map(({ text, verdict, seconds, labels }) => ({ text, verdict, seconds, isCase: labels.includes("scenario") }));
  setBaseline({ version: 1, id: run.id, started: run.started, specs });
});
byId("clear").addEventListener("click", () => {
  byId("capture").focus(); // the focus would be lost with the disabled button
  const { id } = baseline;
  setBaseline(null);
  storage.save(`baselines/${id}`, null);
  showBaseline();
});
byId("baselines").addEventListener("change", (event) => setBaseline(storage.load(`baselines/${event.target.value}`)));
window.addEventListener("storage", (event) => event.key === "kaos-acceptance/notes" || loadBaseline());
loadBaseline();
