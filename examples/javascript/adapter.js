// An adapter for `ptree conform`: one JSON case a line in, one JSON answer a line out
// (docs/protocol.md). It needs Node 18 or later, and no packages.
//
//     ptree conform --algorithm c45 -- node examples/javascript/adapter.js
//
// To test your own learner, copy this file, keep `build`, and translate to and from your types.

const readline = require("node:readline");
const { figures, grow } = require("./grow.js");
const { predict } = require("./predict.js");
const prune = require("./prune.js");
const { divide } = require("./tree.js");

/** The table of a case, less its rows of weight 0 (rule 1.2). */
function readRows({ features, classes, rows, labels, weights }) {
  return rows
    .map((cells, id) => ({
      id,
      cells: byName(features, cells),
      y: classes.indexOf(labels[id]), // -1 for a class that the tree does not have (rule 10.1)
      weight: weights[id],
      rootWeight: weights[id],
    }))
    .filter((row) => row.weight > 0);
}

/** A row's cells by feature name. An unknown value is a gap (rule 9.2), not one of "the rest". */
const byName = (features, cells) =>
  new Map(
    features.map(({ name, values }, i) => [
      name,
      values && !values.includes(cells[i]) ? null : cells[i],
    ]),
  );

/** From the flat list of rule 14 to nested nodes. */
function readTree({ nodes, classes }) {
  const nest = ({ counts, label, probabilities, children, ...test }) =>
    children
      ? { test, counts, children: children.map((position) => nest(nodes[position])) }
      : { counts, label: classes.indexOf(label), probabilities };
  return nest(nodes[0]);
}

/** And back. */
function writeTree(root, classes) {
  const nodes = [];
  const add = ({ test, counts, label, children }) => {
    const node = test ? { ...test, counts } : { kind: "leaf", label: classes[label], counts };
    const position = nodes.push(node) - 1;
    if (test) node.children = children.map(add);
    return position;
  };
  add(root);
  return { nodes };
}

function predictions(tree, { features, classes, queries }) {
  const results = queries.map((cells) => predict(tree, byName(features, cells)));
  return {
    labels: results.map(({ label }) => classes[label]),
    probabilities: results.map(({ probabilities }) => probabilities),
  };
}

const pruner = (apply) => (c) => ({ tree: writeTree(apply(readTree(c.tree), c), c.classes) });

// Each takes a case and returns its answer. A task that is not here is skipped.
const tasks = {
  build(c) {
    if (c.algorithm) return { skip: `does not imitate ${c.algorithm}` };
    const tree = grow(readRows(c), c);
    return { tree: writeTree(tree, c.classes), ...predictions(tree, c) };
  },
  scores: (c) => ({ scores: figures(c.test, readRows(c), c) }),
  partition: (c) => ({
    branches: divide(c.test, readRows(c)).map((branch) => {
      const weights = c.rows.map(() => 0);
      for (const row of branch) weights[row.id] = row.weight;
      return weights;
    }),
  }),
  predict: (c) => predictions(readTree(c.tree), c),
  pre_prune: pruner((tree, c) => prune.prePrune(tree, readRows(c))),
  prune_reduced_error: pruner((tree, c) => prune.reducedError(tree, readRows(c))),
  prune_error_based: pruner((tree, c) =>
    prune.errorBased(tree, readRows(c), c.confidence, c.subtree_raising),
  ),
  prune_cost_complexity: pruner((tree, c) => prune.costComplexity(tree, c.alpha, c.cost)),
  cost_complexity_path: (c) => ({ alphas: prune.alphaPath(readTree(c.tree), c.cost) }),
};

function answer(c) {
  if (!Object.hasOwn(tasks, c.task)) return { skip: `no task ${c.task}` };
  try {
    return tasks[c.task](c);
  } catch (error) {
    return { error: String(error) };
  }
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const c = JSON.parse(line);
  // Node flushes by itself. In most languages you must, after every answer.
  console.log(JSON.stringify({ id: c.id, ...answer(c) }));
});
