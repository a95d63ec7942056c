// Logistic regression for the labels 0 and 1, with weights and an L2 penalty, by Newton's method.
// An example for the conformance suite: it neither checks its input nor diagnoses separation.

const MOST_STEPS = 200;
const DEPENDENT = 1e-9; // Under FIT-15's 1e-7, and far above rounding.

export class NotConverged extends Error {}

function sigmoid(z) {
  const small = Math.exp(-Math.abs(z)); // exp(-z) would overflow. [NUM-1]
  return (z < 0 ? small : 1) / (1 + small);
}

function logSigmoid(z) {
  return Math.min(z, 0) - Math.log1p(Math.exp(-Math.abs(z)));
}

const sum = (a) => a.reduce((total, x) => total + x, 0);
const dot = (a, b) => sum(a.map((x, i) => x * b[i]));
const plus = (a, factor, b) => a.map((x, i) => x + factor * b[i]);
const largest = (a) => a.reduce((most, x) => Math.max(most, Math.abs(x)), 0);

// A point holds the parameters and the scores that they give, so both move together.
const moved = (point, factor, by) => ({
  theta: plus(point.theta, factor, by.theta),
  scores: plus(point.scores, factor, by.scores),
});

// Gram-Schmidt, in the inner product of the Hessian. Along directions that are orthogonal in it,
// Newton's step needs no linear solve. A direction with nothing left is dependent, and is dropped.
function orthogonal(directions, inner, threshold) {
  const basis = [];
  for (const direction of directions) {
    let rest = direction;
    for (const b of basis) rest = moved(rest, -inner(rest, b) / inner(b, b), b);
    if (inner(rest, rest) > threshold ** 2 * inner(direction, direction)) basis.push(rest);
  }
  return basis;
}

// Return the parameters that minimise the mean loss of these rows, whose first column is all 1.
function minimise(rows, signs, shares, l2) {
  const penalty = (a, b) => l2 * dot(a.theta.slice(1), b.theta.slice(1));
  const objective = (at) =>
    penalty(at, at) / 2 - sum(at.scores.map((z, i) => shares[i] * logSigmoid(signs[i] * z)));
  let point = { theta: rows[0].map(() => 0), scores: rows.map(() => 0) };
  let basis = rows[0].map((_, j) => ({
    theta: rows[0].map((_, k) => Number(j === k)),
    scores: rows.map((row) => row[j]),
  }));
  for (let steps = 0; steps < MOST_STEPS; steps++) {
    const slopes = point.scores.map((z, i) => -shares[i] * signs[i] * sigmoid(-signs[i] * z));
    const curvatures = point.scores.map((z, i) => shares[i] * sigmoid(z) * sigmoid(-z));
    const inner = (a, b) => penalty(a, b) + dot(curvatures, a.scores.map((z, i) => z * b.scores[i]));
    const before = basis.length;
    basis = orthogonal(basis, inner, steps || l2 ? 0 : DEPENDENT);
    if (steps && basis.length < before) break; // The curvature has underflowed.

    let step = moved(point, -1, point);
    for (const b of basis) {
      step = moved(step, -(dot(slopes, b.scores) + penalty(point, b)) / inner(b, b), b);
    }
    // Stop by the scores, which have no units: the gradient is tiny long before. [FIT-12]
    const move = largest(step.scores.map((z, i) => z / Math.max(1, Math.abs(point.scores[i]))));
    if (move < 1e-10) return moved(point, 1, step).theta;

    // A long step can overshoot. A short one cannot, and its gain may be lost in rounding.
    let length = 1;
    const rises = () => objective(moved(point, length, step)) > objective(point) * (1 + 1e-14);
    while (length * largest(step.scores) > 0.5 && rises()) length /= 2;
    point = moved(point, length, step);
  }
  throw new NotConverged("no optimum was found; if the classes are separated, set l2");
}

export function fit(X, y, { l2 = 0, weights = null } = {}) {
  const given = weights ?? y.map(() => 1);
  const used = (list) => list.filter((_, i) => given[i] > 0);
  const total = sum(given);
  // Columns are measured from their medians, so that a timestamp keeps its digits. [FIT-9]
  const centres = X[0].map((_, j) => {
    const column = used(X).map((row) => row[j]);
    return column.sort((a, b) => a - b)[column.length >> 1];
  });
  const centred = (row) => [1, ...plus(row, -1, centres)];
  const signs = used(y).map((label) => 2 * label - 1);
  const theta = minimise(used(X).map(centred), signs, used(given).map((s) => s / total), l2);
  return {
    coef: theta.slice(1),
    intercept: dot(theta, centred(centres.map(() => 0))),
    proba(row) {
      const z = dot(theta, centred(row));
      return [sigmoid(-z), sigmoid(z)];
    },
  };
}
