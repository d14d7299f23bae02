// ml-cart's DecisionTreeClassifier.
const { DecisionTreeClassifier } = require("ml-cart");

require("./serving")(({ features, classes, rows, labels }) => {
  const model = new DecisionTreeClassifier({ minNumSamples: 1, gainThreshold: 0 });
  model.train(rows, labels.map((label) => classes.indexOf(label)));
  const read = ({ distribution, splitColumn, splitValue, left, right }) => {
    if (!left) return classes[distribution.maxRowIndex(0)[1]];
    return { feature: features[splitColumn].name, operator: "<", threshold: splitValue, left: read(left), right: read(right) };
  };
  return { tree: read(model.root) };
});
