const shownRows = () => [...rows.values()].filter((row) => !row.hidden);
let tabStop = null;

// The list is one stop of Tab, and the arrow keys move within it.
function stopAt(row) {
  if (tabStop) tabStop.firstChild.tabIndex = -1;
  tabStop = row;
  if (row) row.firstChild.tabIndex = 0;
}

function filterSpecs() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const show = byId("show").value;
  for (const spec of run.specs) {
    const row = rows.get(spec.text);
    const wanted = { "": true, changed: row.querySelector(".change"), "stand-in": spec.verdict === "passed" && spec.real === false }[show];
    const text = [spec.text, ...spec.labels, spec.reason, spec.failure?.message, spec.failure?.cause].join(" ").toLowerCase();
    const has = (word) => (word.startsWith("label:") ? spec.labels.includes(word.slice("label:".length)) : text.includes(word));
    row.hidden = !(wanted || spec.verdict === show) || !words.every(has);
  }
  const shown = shownRows();
  byId("found").textContent = shown.length > 0 ? `${shown.length} of ${rows.size} specs. The arrow keys move between them.` : `None of ${rows.size} specs matches.`;
  if (!tabStop || tabStop.hidden) stopAt(shown[0]);
}

// The filter belongs to the history's entry, so that Back brings back the controls and the list together.
function keepFilter() {
  history.replaceState({ search: byId("search").value, show: byId("show").value }, "");
  filterSpecs();
}

// Back gives the focus back to what led away.
const leftFrom = new Map();

function noteLeaving({ target }) {
  const control = target.closest('a[href^="#"], .bar');
  if (!control || control.hash === location.hash) return;
  leftFrom.set(location.hash, control);
  history.replaceState({ search: byId("search").value, show: byId("show").value, left: true }, "");
}

async function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  byId("search").value = history.state?.search ?? address.get("find") ?? "";
  byId("show").value = history.state?.show ?? address.get("show") ?? "";
  filterSpecs();
  const [row, left] = [rows.get(address.get("spec")), leftFrom.get(location.hash)];
  if (left?.isConnected && history.state?.left) return left.focus();
  if (address.has("show")) byId("specs-title").focus();
  if (!row) return;
  if (document.fullscreenElement) await document.exitFullscreen();
  row.hidden = false;
  row.open = true;
  row.firstChild.focus();
  row.scrollIntoView();
}

document.addEventListener("click", noteLeaving, { capture: true });
byId("specs").addEventListener("focusin", ({ target }) => stopAt(target.closest(".spec")));
byId("specs").addEventListener("keydown", (event) => {
  const shown = shownRows();
  const at = shown.indexOf(event.target.parentElement);
  const next = at >= 0 && shown[{ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: shown.length - 1 }[event.key]];
  if (!next) return;
  event.preventDefault();
  next.firstChild.focus();
});
for (const skip of document.querySelectorAll(".skip a, a.skip")) {
  skip.addEventListener("click", (event) => {
    event.preventDefault(); // the filter stays
    byId(skip.hash.slice(1)).focus();
  });
}
byId("search").addEventListener("input", keepFilter);
byId("show").addEventListener("change", keepFilter);
window.addEventListener("popstate", followAddress);
window.addEventListener("pageshow", followAddress);
