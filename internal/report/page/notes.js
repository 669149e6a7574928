// One notebook serves every run, so that notes on a red run are still there in the report of its rerun.
let notedRuns = [];

function showNotes() {
  const stored = storage.load("notes");
  if (stored) byId("notes").value = stored.text ?? "";
  notedRuns = stored?.runs ?? [];
}

byId("notes").addEventListener("input", (event) => {
  notedRuns = event.target.value ? [...new Set([...notedRuns, run.id])] : [];
  const saved = storage.save("notes", { version: 1, text: event.target.value, runs: notedRuns });
  byId("notes-status").textContent = saved ? "Saved in this browser." : "This browser will not keep them. Export them before you leave.";
});
byId("export").addEventListener("click", () => {
  const subject = notedRuns.map((id) => `run ${id}`).join(" and ") || "an earlier run";
  const text = `# Notes on ${subject}\n\n${byId("notes").value}\n`;
  const href = URL.createObjectURL(new Blob([text], { type: "text/markdown" }));
  Object.assign(document.createElement("a"), { href, download: `kaos-acceptance-notes-${notedRuns[0] ?? "earlier"}.md` }).click();
});
window.addEventListener("storage", showNotes); // another tab would otherwise be overwritten with older text
showNotes();
window.addEventListener("pageshow", showNotes); // as would Back, which brings the box back as it was left
