// Prediction: rules 9 and 15.5.

const { sum, shares, heaviest, divide } = require("./tree.js");

/** Rule 9.2: the rows of each child, with missing values shared out by the children's training weights. */
const descend = (split, rows) =>
  divide(split.test, rows, split.children.map((child) => sum(child.counts)));

/** Each leaf that the rows reach, with the row or fragment that reaches it. */
function arrivals(node, rows) {
  if (!node.test || rows.length === 0) return rows.map((row) => ({ leaf: node, row }));
  return descend(node, rows).flatMap((branch, i) => arrivals(node.children[i], branch));
}

/** Rules 9.1 and 9.3. */
function predict(tree, cells) {
  const reached = arrivals(tree, [{ cells, weight: 1 }]);
  const probabilities = tree.counts.map((_, y) =>
    sum(reached, ({ leaf, row }) => row.weight * (leaf.probabilities ?? shares(leaf.counts))[y]),
  );
  const label = reached.length === 1 ? reached[0].leaf.label : heaviest(probabilities);
  return { label, probabilities };
}

/** Rule 15.5. */
const predictNumber = (tree, cells) =>
  sum(arrivals(tree, [{ cells, weight: 1 }]), ({ leaf, row }) => row.weight * leaf.label);

module.exports = { arrivals, descend, predict, predictNumber };
