// Pruning: rules 10, 12, 13 and 15.6. Every pruner returns a new tree.

const { losses } = require("./numeric.js");
const { arrivals, descend } = require("./predict.js");
const {
  TIE, atLeast, sum, max, shares, entropy, gini, count, leaf, emptyLeaf, divide,
} = require("./tree.js");

const cut = ({ test, children, ...asLeaf }) => asLeaf; // rule 10.2
const splits = (node) => (node.test ? [node, ...node.children.flatMap(splits)] : []);
const leaves = (node) => (node.test ? node.children.flatMap(leaves) : [node]);
const fullLeaves = (node) => leaves(node).filter(({ counts }) => sum(counts) > 0);
const errors = (counts) => sum(counts) - max(counts);

/** The split with `change(child, the child's rows)` in place of each child. */
const withChildren = (split, branches, change) => ({
  ...split,
  children: split.children.map((child, i) => change(child, branches[i])),
});

/** Whether one subtree scores more than another: by rule 10.1 or, with a criterion, by 15.6. */
function beats(one, other, rows, criterion) {
  const measure = criterion ? (y, m) => losses[criterion](y - m, y, m) : (y, m) => Number(y === m);
  const total = (node) =>
    sum(arrivals(node, rows), ({ leaf, row }) => row.weight * measure(row.y, leaf.label));
  return criterion ? !atLeast(total(one), total(other)) : !atLeast(total(other), total(one));
}

/** Rule 10.3. */
function prePrune(node, rows, criterion) {
  if (!node.test) return node;
  const stump = { ...node, children: node.children.map(cut) };
  if (!beats(stump, cut(node), rows, criterion)) return cut(node);
  const again = (child, branch) => prePrune(child, branch, criterion);
  return withChildren(node, descend(node, rows), again);
}

/** Rule 10.4. */
function reducedError(node, rows, criterion) {
  if (!node.test) return node;
  const again = (child, branch) => reducedError(child, branch, criterion);
  const pruned = withChildren(node, descend(node, rows), again);
  return beats(cut(node), pruned, rows, criterion) ? cut(node) : pruned;
}

/** The z that a standard normal exceeds with probability `tail`, by bisection. */
function upperQuantile(tail) {
  let [low, high] = [0, 8];
  while (high - low > 1e-15) {
    const z = (low + high) / 2;
    let series = 0; // z + z³/3 + z⁵/(3·5) + …, times the density, is the area from 0 to z
    for (let term = z, n = 3; series + term > series; term *= (z * z) / n, n += 2) series += term;
    if (0.5 - (series * Math.exp((-z * z) / 2)) / Math.sqrt(2 * Math.PI) > tail) low = z;
    else high = z;
  }
  return low;
}

/** Rule 12.2. */
function recount(node, rows, parent) {
  if (rows.length === 0) return emptyLeaf(parent);
  const fresh = leaf(count(rows, node.counts.length));
  if (!node.test) return fresh;
  const again = (child, branch) => recount(child, branch, fresh);
  return withChildren({ ...node, ...fresh }, divide(node.test, rows), again);
}

/** Rule 12. */
function errorBased(tree, trainingRows, confidence, raising) {
  const z = upperQuantile(confidence);
  function extra(n, e) {
    if (e === 0) return n * (1 - confidence ** (1 / n));
    if (e < 1) return extra(n, 0) + e * (extra(n, 1) - extra(n, 0));
    if (e + 0.5 >= n) return Math.max(n - e, 0);
    const f = (e + 0.5) / n;
    const spread = z * Math.sqrt((f * (1 - f)) / n + (z / (2 * n)) ** 2);
    return (n * (f + (z * z) / (2 * n) + spread)) / (1 + (z * z) / n) - e;
  }
  const estimate = (node) =>
    sum(fullLeaves(node), ({ counts }) => errors(counts) + extra(sum(counts), errors(counts)));

  function prune(node, rows) {
    if (!node.test) return node;
    const pruned = withChildren(node, divide(node.test, rows), prune);
    const weights = pruned.children.map((child) => sum(child.counts));
    const last = weights.findLastIndex((weight) => atLeast(weight, max(weights)));
    const raised = recount(pruned.children[last], rows);
    const L = estimate(cut(node));
    const T = estimate(pruned);
    const B = raising ? estimate(raised) : Infinity;
    if (atLeast(Math.min(T, B) + 0.1, L)) return cut(node);
    return atLeast(T + 0.1, B) ? prune(raised, rows) : pruned;
  }
  return prune(recount(tree, trainingRows), trainingRows);
}

/** Rules 13.1, 13.2 and 15.6: the cost that a split of `tree` saves for each leaf that it adds. */
function link(split, tree, cost) {
  const impurityOf = (node) =>
    node.impurity ?? { error: errors, entropy, gini }[cost](shares(node.counts));
  const costOf = (node) => impurityOf(node) * (sum(node.counts) / sum(tree.counts));
  const below = fullLeaves(split);
  return below.length < 2 ? 0 : (costOf(split) - sum(below, costOf)) / (below.length - 1);
}

/** Rule 13.2. */
function costComplexity(tree, alpha, cost) {
  const tie = TIE * (tree.impurity ?? 1); // rule 15.3
  function prune(node) {
    if (!node.test) return node;
    const pruned = { ...node, children: node.children.map(prune) };
    return link(pruned, tree, cost) <= alpha + tie ? cut(node) : pruned;
  }
  return prune(tree);
}

/** Rule 13.3. */
function alphaPath(tree, cost, alpha = 0) {
  const pruned = costComplexity(tree, alpha, cost);
  if (!pruned.test) return [alpha];
  const least = Math.min(...splits(pruned).map((split) => link(split, tree, cost)));
  return [alpha, ...alphaPath(pruned, cost, least)];
}

module.exports = { prePrune, reducedError, errorBased, costComplexity, alphaPath };
