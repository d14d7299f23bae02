// What growing, predicting and pruning share. Rule numbers are those of docs/specification.md.
//
// A row is {cells, y, weight, rootWeight}: `cells` maps feature names to values, null for a missing value.
// A leaf is {counts, label}, and if it is empty, {probabilities} too.
// A split is the leaf that it would be if cut, with {test, children} too. A test is as in rule 14.
// `y` and `label` are positions in the list of classes. For a numeric target they are numbers,
// `counts` holds just the weight, and each node has an {impurity}.

const TIE = 1e-12; // rule 8.1
const atLeast = (x, y) => x >= y * (1 - TIE); // rule 8.2

const sum = (items, of = (x) => x) => items.reduce((total, item, i) => total + of(item, i), 0);
const max = (numbers) => numbers.reduce((a, b) => Math.max(a, b), -Infinity);
const weightOf = (rows) => sum(rows, (row) => row.weight);
const countRows = (rows) => sum(rows, (row) => row.weight / row.rootWeight); // rule 7.2

function shares(weights) {
  const total = sum(weights);
  return weights.map((weight) => weight / total);
}

/** Rule 4.1, of class shares. */
const entropy = (ps) => sum(ps, (p) => (p > 0 ? -p * Math.log2(p) : 0));
const gini = (ps) => 1 - sum(ps, (p) => p * p);

function count(rows, classCount) {
  const counts = Array(classCount).fill(0);
  for (const row of rows) counts[row.y] += row.weight;
  return counts;
}

/** Rule 8.4: the first position that is tied with the largest. */
const heaviest = (weights) => weights.findIndex((weight) => atLeast(weight, max(weights)));

/** Rules 7.7, 7.8 and 15.2. */
const leaf = (counts) => ({ counts, label: heaviest(counts) });
const emptyLeaf = ({ counts, label, impurity }) => ({
  counts: counts.map(() => 0),
  label,
  ...(impurity === undefined ? { probabilities: shares(counts) } : { impurity: 0 }),
});

/** The branch that a row takes, or -1 for a missing value or a value that belongs to no branch. */
function branchOf(test, row) {
  const value = row.cells.get(test.feature);
  if (value === null) return -1;
  if (test.kind === "threshold") return value <= test.threshold ? 0 : 1;
  const branch = test.values.findIndex((group) => group?.includes(value));
  return branch >= 0 ? branch : test.values.indexOf(null);
}

/** The known rows of each branch, and the others. */
function route(test, rows) {
  const known = Array.from({ length: test.values?.length ?? 2 }, () => []);
  const unknown = [];
  for (const row of rows) (known[branchOf(test, row)] ?? unknown).push(row);
  return { known, unknown };
}

/** The rows of each branch. Rows with a missing value are shared out by `weights`, or else by rules 6.2 and 12.2. */
function divide(test, rows, weights) {
  const { known, unknown } = route(test, rows);
  weights ??= unknown.length < rows.length ? known.map(weightOf) : known.map(() => 1);
  return shares(weights).map((share, branch) => {
    const fragments = unknown.map((row) => ({ ...row, weight: row.weight * share }));
    return known[branch].concat(fragments.filter((row) => row.weight > 0));
  });
}

module.exports = {
  TIE, atLeast, sum, max, weightOf, countRows, shares, entropy, gini,
  count, heaviest, leaf, emptyLeaf, route, divide,
};
