// An adapter for `ptree conform`: one JSON case a line in, one JSON answer a line out
// (docs/protocol.md). It needs Node 18 or later, and no packages.
//
//     ptree conform --algorithm c45 -- node examples/javascript/adapter.js
//     ptree conform --algorithm regression --also poisson -- node examples/javascript/adapter.js
//
// To test your own learner, copy this file, keep `build`, and translate to and from your types.

const readline = require("node:readline");
const { figures, grow } = require("./grow.js");
const { predict, predictNumber } = require("./predict.js");
const prune = require("./prune.js");
const { divide, heaviest } = require("./tree.js");

// The options that this learner has, and the value that each of the others must keep, if not null.
const OPTIONS = [
  "criterion", "discrete", "average_gain_filter", "max_depth",
  "min_branch_weight", "min_branch_rows", "min_gain", "min_split_rows",
];
const FIXED = { min_split_weight: 0, reuse_continuous: true, missing_policy: "divide" };

/** The name of something in the case that this learner does not have, if there is one. */
function unsupported({ task, algorithm, criterion, options = {}, tree = { nodes: [] } }) {
  if (!Object.hasOwn(tasks, task)) return task;
  if (criterion && task === "prune_error_based") return task; // rule 15.6
  const isSet = (name) => options[name] !== (FIXED[name] ?? null);
  const inTree = (key) => [tree, ...tree.nodes].some((part) => key in part);
  return (
    algorithm ??
    Object.keys(options).find((name) => !OPTIONS.includes(name) && isSet(name)) ??
    ["costs", "missing", "surrogates", "operator"].find(inTree)
  );
}

// Between labels and the learner's own. A numeric target has no classes, and its labels stay as
// they are. A class that the tree does not have becomes -1 (rule 10.1).
const readLabel = (label, classes) => (classes ? classes.indexOf(label) : label);
const writeLabel = (y, classes) => (classes ? classes[y] : y);

/** The table of a case, less its rows of weight 0 (rule 1.2). */
function readRows({ features, classes, rows, labels, weights }) {
  return rows
    .map((cells, id) => ({
      id,
      cells: byName(features, cells),
      y: readLabel(labels[id], classes),
      weight: weights[id],
      rootWeight: weights[id],
    }))
    .filter((row) => row.weight > 0);
}

/** A row's cells by feature name. An unlisted value counts as missing (rule 9.2), not one of "the rest". */
const byName = (features, cells) =>
  new Map(
    features.map(({ name, values }, i) => [
      name,
      values && !values.includes(cells[i]) ? null : cells[i],
    ]),
  );

/** From the flat list of rule 14 to nested nodes. */
function readTree({ nodes, classes }) {
  function nest({ counts, label, value, impurity, probabilities, children, ...test }) {
    if (!children) return { counts, label: readLabel(label, classes), impurity, probabilities };
    const below = children.map((position) => nest(nodes[position]));
    return { counts, label: value ?? heaviest(counts), impurity, test, children: below };
  }
  return nest(nodes[0]);
}

/** And back. */
function writeTree(root, classes) {
  const nodes = [];
  const add = ({ test, counts, label, impurity, children }) => {
    const node = test
      ? { ...test, counts, impurity, value: classes ? undefined : label } // JSON drops undefined
      : { kind: "leaf", counts, impurity, label: writeLabel(label, classes) };
    const position = nodes.push(node) - 1;
    if (test) node.children = children.map(add);
    return position;
  };
  add(root);
  return { nodes };
}

function predictions(tree, { features, classes, queries }) {
  const rows = queries.map((cells) => byName(features, cells));
  if (!classes) return { labels: rows.map((cells) => predictNumber(tree, cells)) };
  const results = rows.map((cells) => predict(tree, cells));
  return {
    labels: results.map(({ label }) => classes[label]),
    probabilities: results.map(({ probabilities }) => probabilities),
  };
}

const pruner = (apply) => (c) => ({ tree: writeTree(apply(readTree(c.tree), c), c.classes) });

// Each takes a case and returns its answer. A task that is not here is skipped.
const tasks = {
  build(c) {
    const tree = grow(readRows(c), { ...c, options: { min_branch_rows: 0, ...c.options } });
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
  pre_prune: pruner((tree, c) => prune.prePrune(tree, readRows(c), c.criterion)),
  prune_reduced_error: pruner((tree, c) => prune.reducedError(tree, readRows(c), c.criterion)),
  prune_error_based: pruner((tree, c) =>
    prune.errorBased(tree, readRows(c), c.confidence, c.subtree_raising),
  ),
  prune_cost_complexity: pruner((tree, c) => prune.costComplexity(tree, c.alpha, c.cost)),
  cost_complexity_path: (c) => ({ alphas: prune.alphaPath(readTree(c.tree), c.cost) }),
};

function answer(c) {
  const lacking = unsupported(c);
  if (lacking) return { skip: `unsupported: ${lacking}` };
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
