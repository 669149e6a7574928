const shownRows = () => [...byId("specs").children].filter((row) => !row.hidden);
let tabStop = null;

// The list is one stop of Tab, and the arrow keys move within it.
function stopAt(row) {
  if (tabStop) tabStop.firstChild.tabIndex = -1;
  tabStop = row;
  if (row) row.firstChild.tabIndex = 0;
}

// A spec is found by its name, or by anything that its row shows, folded or not.
const indexes = new Map();
const holdsText = "pre, .facts, summary, .lines > li:not(.made), .made > div, .call > div, .trace > li:not(:has(details))";

function indexOf(spec) {
  if (!indexes.has(spec)) {
    const pieces = [...rows.get(spec.text).lastChild.querySelectorAll(holdsText)].map((node) => node.textContent);
    const details = [spec.location, ...pieces, ...(spec.files ?? []), ...(spec.used ?? [])].filter(Boolean).join(" · ").replace(/\s+/g, " ");
    indexes.set(spec, { name: [spec.text, ...spec.labels].join(" ").toLowerCase(), details, lowered: details.toLowerCase() });
  }
  return indexes.get(spec);
}

const excerptReach = 50;

function excerpt({ details, lowered }, word) {
  const at = lowered.indexOf(word);
  const [before, match, after] = [details.slice(Math.max(0, at - excerptReach), at), details.slice(at, at + word.length), details.slice(at + word.length)];
  return element("div", "excerpt faint", `…${before}`, element("mark", "", match), `${after.slice(0, excerptReach)}…`);
}

// It gives null for a spec that does not match, and else the words that only its details have.
function matcher(query) {
  if (query && run.specs.some((spec) => faultOf(spec) === query)) return (spec) => (faultOf(spec) === query ? [] : null); // as a fault's link asks
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const [labels, others] = [true, false].map((wanted) => words.filter((word) => word.startsWith("label:") === wanted));
  return (spec) => {
    const hasLabels = labels.every((word) => spec.labels.some((label) => `label:${label.toLowerCase()}` === word));
    const inDetails = others.filter((word) => !indexOf(spec).name.includes(word));
    return hasLabels && inDetails.every((word) => indexOf(spec).lowered.includes(word)) ? inDetails : null;
  };
}

function filterSpecs() {
  const [match, show] = [matcher(byId("search").value), byId("show").value];
  const [byName, byDetails] = [[], []];
  for (const spec of listed) {
    const row = rows.get(spec.text);
    const wanted = { "": true, changed: row.querySelector(".change"), "stand-in": spec.verdict === "passed" && spec.real === false }[show];
    const inDetails = wanted || spec.verdict === show ? match(spec) : null;
    row.hidden = inDetails === null;
    row.firstChild.querySelector(".excerpt")?.remove();
    if (inDetails?.length > 0) row.firstChild.append(excerpt(indexOf(spec), inDetails[0]));
    (inDetails?.length > 0 ? byDetails : byName).push(row);
  }
  const ordered = [...byName, ...byDetails];
  if (ordered.some((row, index) => byId("specs").children[index] !== row)) byId("specs").append(...ordered);
  const shown = shownRows();
  const some = `${shown.length} of ${rows.size} specs. The arrow keys move between them.`;
  byId("found").textContent = shown.length > 0 ? some : `None of ${rows.size} specs matches.`;
  if (!tabStop || tabStop.hidden) stopAt(shown[0]);
}

byId("specs").addEventListener("focusin", ({ target }) => stopAt(target.closest(".spec")));
byId("specs").addEventListener("keydown", (event) => {
  const shown = shownRows();
  const at = shown.indexOf(event.target.parentElement);
  const next = at >= 0 && shown[{ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: shown.length - 1 }[event.key]];
  if (!next) return;
  event.preventDefault();
  next.firstChild.focus();
});
