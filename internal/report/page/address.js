// The address holds the filter or the open spec, so that it can be shared, and Back brings back the list with its controls.
function keepFilter() {
  history.replaceState(null, "", addressOfFilter(byId("show").value, byId("search").value));
  filterSpecs();
  stopAt(shownRows()[0]);
}

// Back gives the focus back to what led away.
const leftFrom = new Map();

function visit(address, control) {
  if (new URL(address, location).hash === location.hash) return followAddress();
  leftFrom.set(location.hash, control);
  history.replaceState({ left: true }, "");
  location.assign(address);
}

async function followAddress(backTo) {
  const address = new URLSearchParams(location.hash.slice(1));
  byId("search").value = address.get("find") ?? "";
  byId("show").value = address.get("show") ?? "";
  byId("show").selectedIndex = Math.max(0, byId("show").selectedIndex);
  filterSpecs();
  if (backTo?.isConnected) return backTo.focus();
  if (address.has("show") || address.has("find")) reveal(byId("specs-title"));
  const row = rows.get(address.get("spec"));
  if (!row) return;
  if (document.fullscreenElement) await document.exitFullscreen();
  row.open = true;
  reveal(row.firstChild);
}

function reveal(node) {
  node.focus();
  node.scrollIntoView();
}

document.addEventListener("click", (event) => {
  const clicked = event.target.closest('a[href^="#"]');
  if (!clicked || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (clicked.closest(".skip")) byId(clicked.hash.slice(1)).focus(); // the filter stays
  else visit(clicked.hash, clicked);
});
byId("search").addEventListener("input", keepFilter);
byId("show").addEventListener("change", keepFilter);
for (const arrival of ["popstate", "pageshow"]) window.addEventListener(arrival, () => followAddress(history.state?.left ? leftFrom.get(location.hash) : null));
