// Growing ID3, C4.5 and CART trees: rules 2 to 8. Each candidate is scored from scratch, which is
// easy to check, and too slow for `--deep`.
// A `setup` is {features, classes, options}, as in a `build` case.

const {
  TIE, atLeast, sum, max, weigh, shares, entropy, gini, count, leaf, emptyLeaf, route, divide,
} = require("./tree.js");

function grow(rows, setup, depth = 0) {
  const { options } = setup;
  const counts = count(rows, setup.classes.length);
  const size = sum(rows, (row) => row.weight / row.rootWeight);
  if (isPure(rows) || atLeast(options.min_split_rows, size) || depth === options.max_depth) {
    return leaf(counts); // rules 7.1 to 7.3
  }
  const best = choose(rows, setup);
  if (!best || best.gain < options.min_gain - TIE) return leaf(counts); // rules 7.4 and 7.6
  const children = divide(best.test, rows).map((branch) =>
    branch.length > 0 ? grow(branch, setup, depth + 1) : emptyLeaf(counts),
  );
  return { counts, test: best.test, children };
}

const isPure = (rows) => rows.every((row) => row.y === rows[0].y);

/** Rule 5: the winning candidate, if any competes. */
function choose(rows, setup) {
  const { criterion, average_gain_filter } = setup.options;
  const byFeature = setup.features.map((feature) => candidates(feature, rows, setup));
  const competes = (candidate) => !candidate.barred;
  if (criterion !== "gain_ratio") return firstBest(byFeature.flat().filter(competes), "gain");

  const offers = byFeature.flatMap((list) => firstBest(list, "gain") ?? []);
  const floor = average_gain_filter ? sum(offers, (o) => o.gain) / offers.length : -Infinity;
  return firstBest(offers.filter((o) => competes(o) && o.gain >= floor - TIE), "gain_ratio");
}

/** Rule 8.3. Find the highest first: a running best would let near ties drift. */
function firstBest(list, score) {
  const highest = max(list.map((candidate) => candidate[score]));
  return list.find((candidate) => candidate[score] >= highest - TIE);
}

/** One feature's tests with their figures, in the order that settles ties. */
function candidates(feature, rows, setup) {
  const known = rows.filter((row) => row.cells.get(feature.name) !== null);
  const barred = isPure(known); // rule 7.5
  const isHeavy = (branch) => atLeast(weigh(branch), setup.options.min_branch_weight);
  const tests = feature.kind === "continuous" ? thresholdTests : discreteTests;
  return tests(feature, known, setup)
    .filter((test) => route(test, known).known.filter(isHeavy).length >= 2) // rule 3.5
    .map((test) => ({ test, barred, ...figures(test, rows, setup) }));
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
function discreteTests({ name, values }, known, { classes, options }) {
  const rowsWith = (value) => known.filter((row) => row.cells.get(name) === value);
  const present = values.filter((value) => rowsWith(value).length > 0);
  const test = (groups) => ({ kind: "discrete", feature: name, values: groups });
  if (present.length < 2) return [];
  if (options.discrete === "multiway") return [test(values.map((value) => [value]))];
  if (options.discrete === "one_vs_rest") return present.map((value) => test([[value], null]));

  const shortcut = present.length > 8 && classes.length === 2 && options.min_branch_weight === 0;
  const groups = shortcut
    ? singlesAndPrefixes(present.map((value) => shares(count(rowsWith(value), 2))[0]))
    : allSubsets(present.length);
  return inOrder(groups, present.length).map((sides) =>
    test(sides.map((side) => side.map((position) => present[position]))),
  );
}

const range = (length) => Array.from({ length }, (_, i) => i);

/** Every group of positions that has the first and is not the whole. */
function allSubsets(n) {
  if (n > 20) throw new Error(`too many subsets of ${n} values (rule 3.4)`);
  return range(2 ** (n - 1) - 1).map((bits) => range(n).filter((i) => ((2 * bits + 1) >> i) & 1));
}

/** Rule 3.4, from each value's share of the first class. */
function singlesAndPrefixes(ps) {
  const sorted = range(ps.length).sort((i, j) => ps[i] - ps[j]);
  return range(ps.length - 1)
    .map((last) => sorted.slice(0, last + 1))
    .concat(sorted.map((i) => [i]));
}

/** Rule 3.3: each group and its complement, with sides and candidates in order. */
function inOrder(groups, n) {
  const compare = (a, b) => a.length - b.length || (a.map((x, i) => x - b[i]).find(Boolean) ?? 0);
  const sides = (group) =>
    [true, false].map((inside) => range(n).filter((i) => group.includes(i) === inside));
  return groups.map((group) => sides(group).sort(compare)).sort(([a], [b]) => compare(a, b));
}

/** Rules 4 and 5.2, under the names that the `scores` task gives them. */
function figures(test, rows, { classes, options }) {
  const { known, gaps } = route(test, rows);
  const branches = known.filter((branch) => branch.length > 0);
  const weights = branches.map(weigh);
  const sizes = shares(weights);
  const mixOf = (some) => shares(count(some, classes.length));
  const [whole, mixes] = [mixOf(branches.flat()), branches.map(mixOf)];
  const impurityOf = options.criterion === "gini" ? gini : entropy;

  const known_share = sum(weights) / weigh(rows);
  const impurity = impurityOf(whole);
  const remainder = sum(sizes, (size, v) => size * impurityOf(mixes[v]));
  const gain = known_share * (impurity - remainder);
  const intrinsic_value = splitEntropy(shares([...weights, weigh(gaps)]));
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
