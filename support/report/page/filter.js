function filterSpecs() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const show = byId("show").value;
  for (const spec of run.specs) {
    const row = rows.get(spec.text);
    const wanted = show === "changed" ? row.querySelector(".change") : !show || spec.verdict === show;
    const text = `${spec.text} ${spec.labels.join(" ")}`.toLowerCase();
    row.hidden = !wanted || !words.every((word) => text.includes(word));
  }
}

// The filter belongs to the history's entry, so that Back brings back the controls and the list together.
function keepFilter() {
  history.replaceState({ search: byId("search").value, show: byId("show").value }, "");
  filterSpecs();
}

async function followAddress() {
  byId("search").value = history.state?.search ?? "";
  byId("show").value = history.state?.show ?? "";
  filterSpecs();
  const row = rows.get(new URLSearchParams(location.hash.slice(1)).get("spec"));
  if (!row) return;
  if (document.fullscreenElement) await document.exitFullscreen();
  row.hidden = false;
  row.open = true;
  row.firstChild.focus();
  row.scrollIntoView();
}

byId("search").addEventListener("input", keepFilter);
byId("show").addEventListener("change", keepFilter);
window.addEventListener("popstate", followAddress);
window.addEventListener("pageshow", followAddress);
