// One notebook serves every run, so that notes on a red run are still there in the report of its rerun.
function showNotes() {
  byId("notes").value = storage.load("notes")?.text ?? "";
}

byId("notes").addEventListener("input", (event) => {
  const saved = storage.save("notes", { version: 1, text: event.target.value });
  byId("notes-status").textContent = saved ? "Saved in this browser." : "This browser will not keep them. Export them before you leave.";
});
byId("export").addEventListener("click", () => {
  const text = `# Notes on run ${run.id}\n\n${byId("notes").value}\n`;
  const href = URL.createObjectURL(new Blob([text], { type: "text/markdown" }));
  Object.assign(document.createElement("a"), { href, download: `kaos-acceptance-notes-${run.id}.md` }).click();
});
window.addEventListener("storage", showNotes); // another tab would otherwise be overwritten with older text
showNotes();
