// Gomega's message has the observed value after the word "Expected", and then what was expected of it.
const gomegaWords = /^(.*?)\n?^Expected\n(.*?)\n((?:not )?to .*)$/ms;

// An assertion inside a polled function leaves only Gomega's message, so its two values are taken from that.
function valuesOf(failure) {
  const [, , observed, expected] = failure.observed?.match(gomegaWords) ?? [];
  if (expected && (!failure.expected || failure.expected === "no error")) return { expected, observed: observed.trim() };
  return { expected: failure.expected ?? "", observed: failure.observed ?? "" };
}

const sideBySide = ({ expected, observed }) => element("div", "columns", titled("Expected", expected), titled("Observed", observed || "(nothing)"));

function diffBlock(diff) {
  const kindOf = (line) => (/^(---|\+\+\+|@@) /.test(line) ? "faint" : { "+": "added", "-": "removed" }[line[0]]);
  return element("pre", "diff", diff.trimEnd().split("\n").map((line) => element("span", kindOf(line), `${line}\n`)));
}

// A contract's two objects, or a lock's diff, take the place of a failure's two values.
function difference({ failure, comparisons = [], lock }) {
  const pretty = (value) => JSON.stringify(value, null, 2);
  const pairs = comparisons.map((c) => ({ expected: pretty(c.expected), observed: pretty(c.observed) }));
  if (lock?.diff) return [element("h3", "", `From ${lock.path} to what this run saw`), diffBlock(lock.diff)];
  const values = failure && valuesOf(failure);
  if (values?.expected && pairs.every((pair) => pair.expected === pair.observed)) pairs.unshift(values);
  return pairs.map(sideBySide);
}

function failureParts(spec) {
  const { failure } = spec;
  const shown = difference(spec);
  if (!failure) return shown;
  if (shown.length === 0) return [titled("Message", failure.message), !failure.message.includes(failure.hint) && titled("Hint", failure.hint)];
  const leadIn = failure.message.match(gomegaWords)?.[1].trim();
  const cause = failure.cause || (failure.expected && failure.observed.includes(leadIn) ? "" : leadIn);
  return [titled("Cause", cause), ...shown, titled("Hint", failure.hint)];
}

// It is folded away where the page has said the same in better order.
const wholeMessage = (spec) => spec.failure && difference(spec).length > 0 && folded("The whole message", element("pre", "", spec.failure.message));
