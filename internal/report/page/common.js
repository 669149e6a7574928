const verdicts = ["failed", "blocked", "known-failure", "passed", "unsupported", "filtered"];
const isRed = (verdict) => verdict === "failed" || verdict === "blocked";
const byId = (id) => document.getElementById(id);
const addressOf = (spec) => `#spec=${encodeURIComponent(spec.text)}`;
const addressOfFilter = (show, find = "") => `#${new URLSearchParams({ show, find })}`;
const link = (href, text) => Object.assign(element("a", "", text), { href });
const seconds = (value) => `${value.toFixed(1)} s`;

// Children that are strings become text nodes, so nothing from the system under test is ever parsed as HTML.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.flat(Infinity).filter((child) => child));
  return node;
}

const badge = (verdict) => element("span", `badge ${verdict}`, verdict);
const faultOf = (spec) => [spec.component, spec.reason].filter(Boolean).join(": ");
const specLink = (spec) => link(addressOf(spec), spec.text);
const titled = (title, text) => (text ? element("div", "", element("h3", "", title), element("pre", "", text)) : undefined);
const folded = (title, ...children) => element("details", "", element("summary", "", title), ...children);

function copyable(command) {
  const [text, button] = [element("pre", "", command), element("button", "copy", "Copy")];
  button.addEventListener("click", async () => {
    getSelection().selectAllChildren(text);
    try {
      await navigator.clipboard.writeText(command);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected: copy it with the keyboard";
    }
  });
  return element("div", "command", text, button);
}

// A browser may forbid storage for a local file. Then load gives null and save gives false.
const storage = {
  load(key) {
    try {
      return JSON.parse(localStorage.getItem(`kaos-acceptance/${key}`));
    } catch {
      return null;
    }
  },
  save(key, value) {
    try {
      if (value === null) localStorage.removeItem(`kaos-acceptance/${key}`);
      else localStorage.setItem(`kaos-acceptance/${key}`, JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  },
  loadAll(prefix) {
    try {
      return Object.keys(localStorage).filter((key) => key.startsWith(`kaos-acceptance/${prefix}`)).sort().map((key) => JSON.parse(localStorage[key]));
    } catch {
      return [];
    }
  },
};
