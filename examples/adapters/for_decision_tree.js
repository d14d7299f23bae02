// The ID3 of the npm package decision-tree.
const DecisionTree = require("decision-tree").default;

require("./serving")(({ features, rows, labels }) => {
  const names = features.map(({ name }) => name);
  const model = new DecisionTree("class", names);
  model.train(rows.map((row, i) => ({ ...Object.fromEntries(names.map((name, j) => [name, row[j]])), class: labels[i] })));
  const read = (node) => {
    if (node.type === "result") return node.val;
    return { [node.name]: Object.fromEntries(node.vals.map(({ name, child }) => [name, read(child)])) };
  };
  return { tree: read(model.toJSON().model) };
});
