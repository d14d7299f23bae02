// Growing ID3, C4.5 and CART trees: rules 2 to 8 and 15. Each candidate is scored from scratch,
// which is easy to check, and too slow for `--deep`.
// A `setup` is {features, classes, options}, as in a `build` case. For a numeric target, it has a
// `criterion` in place of `classes`.

const { extraGroups, numericLeaf, standardMeans } = require("./numeric.js");
const {
  TIE, atLeast, sum, max, weightOf, countRows, shares, entropy, gini,
  count, leaf, emptyLeaf, route, divide,
} = require("./tree.js");

function grow(rows, setup, depth = 0) {
  const { classes, criterion, options } = setup;
  const node = criterion ? numericLeaf(rows, criterion) : leaf(count(rows, classes.length));
  const isSmall = atLeast(options.min_split_rows, countRows(rows));
  if (isPure(rows) || isSmall || depth === options.max_depth) return node; // rules 7.1 to 7.3
  const tie = TIE * (node.impurity ?? 1); // rule 15.3
  const best = choose(rows, setup, tie);
  if (!best || best.gain < options.min_gain - tie) return node; // rules 7.4 and 7.6
  const children = divide(best.test, rows).map((branch) =>
    branch.length > 0 ? grow(branch, setup, depth + 1) : emptyLeaf(node),
  );
  return { ...node, test: best.test, children };
}

const isPure = (rows) => rows.every((row) => row.y === rows[0].y);

/** Rule 5: the winning candidate, if any competes. */
function choose(rows, setup, tie) {
  const { criterion, average_gain_filter } = setup.options;
  const byFeature = setup.features.map((feature) => candidates(feature, rows, setup));
  const competes = (candidate) => !candidate.barred;
  if (criterion !== "gain_ratio") return firstBest(byFeature.flat().filter(competes), "gain", tie);

  const offers = byFeature.flatMap((list) => firstBest(list, "gain") ?? []);
  const floor = average_gain_filter ? sum(offers, (o) => o.gain) / offers.length : -Infinity;
  return firstBest(offers.filter((o) => competes(o) && o.gain >= floor - TIE), "gain_ratio");
}

/** Rule 8.3. Find the highest first: a running best would let near ties drift. */
function firstBest(list, score, tie = TIE) {
  const highest = max(list.map((candidate) => candidate[score]));
  return list.find((candidate) => candidate[score] >= highest - tie);
}

/** One feature's tests with their figures, in the order that settles ties. */
function candidates(feature, rows, setup) {
  const known = rows.filter((row) => row.cells.get(feature.name) !== null);
  const barred = isPure(known); // rule 7.5
  const tests = feature.kind === "continuous" ? thresholdTests : discreteTests;
  return tests(feature, known, rows, setup)
    .filter((test) => isAllowed(route(test, known).known, setup))
    .map((test) => ({ test, barred, ...figures(test, rows, setup) }));
}

/** Rules 3.5 and 15.4, from the known rows of each branch. */
function isAllowed(known, { criterion, options }) {
  const branches = known.filter((branch) => branch.length > 0);
  const isLarge = (branch) =>
    atLeast(weightOf(branch), options.min_branch_weight) &&
    atLeast(countRows(branch), options.min_branch_rows);
  const isAllZero = (branch) => branch.every((row) => row.y === 0);
  if (criterion === "poisson" && branches.some(isAllZero)) return false;
  return branches.filter(isLarge).length >= 2;
}

/** Rule 2. */
function thresholdTests({ name }, known) {
  const values = [...new Set(known.map((row) => row.cells.get(name)))].sort((a, b) => a - b);
  return values.slice(1).map((b, i) => {
    const a = values[i];
    const middle = Number.isFinite(a + b) ? (a + b) / 2 : a / 2 + b / 2;
    return { kind: "threshold", feature: name, threshold: middle < b ? middle : a };
  });
}

/** Rule 3. */
function discreteTests({ name, values }, known, rows, setup) {
  const { classes, criterion, options } = setup;
  const rowsWith = (value) => known.filter((row) => row.cells.get(name) === value);
  const present = values.filter((value) => rowsWith(value).length > 0);
  const test = (groups) => ({ kind: "discrete", feature: name, values: groups });
  if (present.length < 2) return [];
  if (options.discrete === "multiway") return [test(values.map((value) => [value]))];
  if (options.discrete === "one_vs_rest") return present.map((value) => test([[value], null]));

  const n = present.length;
  const testOf = (pair) => test(pair.map((side) => side.map((position) => present[position])));
  const prefixes = rankings(present.map(rowsWith), rows, setup).flatMap(sortedPrefixes);
  if (options.discrete === "ordered_subset") {
    const extra = extraGroups(present.map(rowsWith), rows, criterion); // rule 3.7
    return [...prefixes, ...extra].map((each) => testOf(sides(each, n)));
  }

  const canSort = criterion ? criterion === "squared_error" : classes.length === 2;
  const shortcut = n > 8 && canSort && !options.min_branch_weight && !options.min_branch_rows;
  const groups = shortcut ? [...prefixes, ...range(n).map((i) => [i])] : allSubsets(n); // rule 3.4
  return inOrder(groups, n).map(testOf);
}

const range = (length) => Array.from({ length }, (_, i) => i);

/** Every group of positions that has the first and is not the whole. */
function allSubsets(n) {
  if (n > 20) throw new Error(`too many subsets of ${n} values (rule 3.4)`);
  return range(2 ** (n - 1) - 1).map((bits) => range(n).filter((i) => ((2 * bits + 1) >> i) & 1));
}

/** Rule 3.6: from the rows of each value, one list of figures for each way to sort them. */
function rankings(groups, rows, { classes, criterion }) {
  if (criterion) return [standardMeans(groups, rows)];
  const mixes = groups.map((group) => shares(count(group, classes.length)));
  return classes.map((_, y) => mixes.map((mix) => mix[y])).filter((ps) => max(ps) > 0);
}

/** Rule 3.6: each prefix of the positions, sorted by their figures with near ones left in order. */
function sortedPrefixes(figures) {
  const runs = [];
  let previous = -Infinity;
  for (const i of range(figures.length).sort((i, j) => figures[i] - figures[j])) {
    if (figures[i] - previous > TIE * Math.max(1, Math.abs(figures[i]))) runs.push([]);
    runs.at(-1).push(i);
    previous = figures[i];
  }
  const sorted = runs.flatMap((run) => run.sort((i, j) => i - j));
  return range(sorted.length - 1).map((last) => sorted.slice(0, last + 1));
}

/** A group of positions and its complement, each in order. */
const sides = (group, n) =>
  [true, false].map((inside) => range(n).filter((i) => group.includes(i) === inside));

/** Rule 3.3: each group and its complement, with sides and candidates in order. */
function inOrder(groups, n) {
  const compare = (a, b) => a.length - b.length || (a.map((x, i) => x - b[i]).find(Boolean) ?? 0);
  return groups.map((group) => sides(group, n).sort(compare)).sort(([a], [b]) => compare(a, b));
}

/** Rules 4 and 5.2, under the names that the `scores` task gives them. */
function figures(test, rows, { classes, criterion, options }) {
  const { known, unknown } = route(test, rows);
  const branches = known.filter((branch) => branch.length > 0);
  const weights = branches.map(weightOf);
  const sizes = shares(weights);
  const mixOf = (some) => shares(count(some, classes.length));
  const impurityOf = criterion
    ? (some) => numericLeaf(some, criterion).impurity
    : (some) => (options.criterion === "gini" ? gini : entropy)(mixOf(some));

  const known_share = sum(weights) / weightOf(rows);
  const impurity = impurityOf(branches.flat());
  const remainder = sum(sizes, (size, v) => size * impurityOf(branches[v]));
  const gain = known_share * (impurity - remainder);
  if (criterion) return { known_share, impurity, remainder, gain };

  const [whole, mixes] = [mixOf(branches.flat()), branches.map(mixOf)];
  const intrinsic_value = splitEntropy(shares([...weights, weightOf(unknown)]));
  const gain_ratio = (known_share * information(sizes, mixes, whole)) / intrinsic_value;
  return { known_share, impurity, remainder, gain, intrinsic_value, gain_ratio };
}

// Where one branch has nearly all the weight, the gain ratio divides one tiny number by another
// (rule 5.2). So both are worked out below without subtracting nearly equal numbers.

/** log₂(q / p), given q − p to full precision. */
const logRatio = (q, p, excess) =>
  Math.abs(excess) < p / 2 ? Math.log1p(excess / p) / Math.LN2 : Math.log2(q) - Math.log2(p);

/** The entropy of the shares, taking 1 − p as the sum of the others. */
const splitEntropy = (ps) =>
  sum(ps, (p, v) => (p > 0 ? -p * logRatio(p, 1, -sum(ps, (o, u) => (u === v ? 0 : o))) : 0));

/** Entropy less remainder, as the mean divergence of the branches' class shares from the whole. */
function information(sizes, mixes, whole) {
  const excess = (q, y) => sum(sizes, (size, u) => size * (q - mixes[u][y]));
  const term = (q, y) => (q > 0 ? q * logRatio(q, whole[y], excess(q, y)) : 0);
  return sum(sizes, (size, v) => size * sum(mixes[v], term));
}

module.exports = { figures, grow };
