// Numeric targets: rule 15. Targets may be large and close together, like 2⁴⁰ + 1 and 2⁴⁰ + 2, so
// sums are taken over their distances from a centre, which lose no digits.

const { atLeast, sum, weightOf } = require("./tree.js");

/** The weighted mean of `of(y)`. */
function average(rows, of) {
  const total = weightOf(rows);
  return sum(rows, (row) => (row.weight / total) * of(row.y));
}

/** Rule 15.2. */
function median(rows) {
  const half = weightOf(rows) / 2;
  const sorted = [...rows].sort((a, b) => a.y - b.y);
  function reachingHalf(inOrder) {
    let soFar = 0;
    return inOrder.find((row) => atLeast((soFar += row.weight), half)).y;
  }
  return (reachingHalf(sorted) + reachingHalf(sorted.reverse())) / 2;
}

/** y ln(y/m) − y + m. Near m its terms cancel, so it is m (r²/2 − r³/6 + …) with r = (y − m)/m. */
function poisson(error, y, m) {
  if (y === 0) return m;
  const r = error / m;
  if (Math.abs(r) > 0.25) return y * Math.log(y / m) - error;
  let series = 0;
  for (let k = 30; k >= 2; k--) series = 1 / (k * (k - 1)) - r * series;
  return error * r * series;
}

/** The loss of saying m for y, given `error`, which is y − m to full precision. */
const losses = { squared_error: (error) => error * error, absolute_error: Math.abs, poisson };

/** Rule 15.2: the leaf for some rows. */
function numericLeaf(rows, criterion) {
  const centre = median(rows);
  const offset = criterion === "absolute_error" ? 0 : average(rows, (y) => y - centre);
  const label = centre + offset;
  const impurity = average(rows, (y) => losses[criterion](y - centre - offset, y, label));
  return { counts: [weightOf(rows)], label, impurity };
}

/** Rule 3.6: the mean of each group of a node's rows, in standard deviations from its centre. */
function standardMeans(groups, rows) {
  const centre = median(rows);
  const deviation = Math.sqrt(numericLeaf(rows, "squared_error").impurity);
  return groups.map((group) => average(group, (y) => y - centre) / deviation);
}

/** Rule 3.7: from the rows of each value, the positions in the first branch of each extra candidate. */
function extraGroups(groups, rows, criterion) {
  const positions = [...groups.keys()];
  let firsts = [];
  if (criterion === "poisson") {
    const isZero = (i) => groups[i].every((row) => row.y === 0);
    const withZeros = (other) => positions.filter((i) => i === other || isZero(i));
    if (positions.some(isZero)) firsts = positions.filter((i) => !isZero(i)).map(withZeros);
  }
  if (criterion === "absolute_error" && groups.length > 2) {
    const tie = 1e-12 * weightOf(rows) * numericLeaf(rows, criterion).impurity;
    const targets = [...new Set(groups.flat().map((row) => row.y))].sort((a, b) => a - b);
    const against = (m) => groups.map((group) => sum(group, (row) => row.weight * Math.abs(row.y - m)));
    const pairs = targets.map(against).flatMap((a, i, all) => all.slice(i).map((b) => [a, b]));
    const totals = pairs.map(([a, b]) => sum(positions, (i) => Math.min(a[i], b[i])));
    const least = totals.reduce((x, y) => Math.min(x, y));
    const [a, b] = pairs[totals.findIndex((total) => total <= least + tie)];
    firsts = [positions.filter((i) => a[i] <= b[i] + tie)];
  }
  return firsts.filter((first) => first.length > 0 && first.length < groups.length);
}

module.exports = { extraGroups, losses, numericLeaf, standardMeans };
