import { createInterface } from "node:readline";
import { fit, NotConverged } from "./logistic.mjs";

const operations = {
  hello: () => ({
    protocol: 1,
    name: "javascript",
    version: `on Node ${process.versions.node}`,
    capabilities: ["coefficients", "l2", "weights"],
  }),
  fit({ X, y, X_new, l2, sample_weight }) {
    const model = fit(X, y, { l2, weights: sample_weight });
    return { proba: X_new.map(model.proba), coef: [model.coef], intercept: [model.intercept] };
  },
};

function answer({ op, args }) {
  if (!Object.hasOwn(operations, op)) return { unsupported: `has no ${op}` };
  try {
    return { result: operations[op](args) };
  } catch (error) {
    if (!(error instanceof NotConverged)) return { error: String(error) };
    return { refused: { kind: "convergence", message: error.message } };
  }
}

// JSON cannot carry these four numbers, so the protocol spells them as text.
const SPELLED = ["NaN", "Infinity", "-Infinity", "-0"];
const decode = (_, x) => (SPELLED.includes(x) ? Number(x) : x);
const encode = (_, x) => SPELLED.find((word) => Object.is(x, Number(word))) ?? x;

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line, decode);
  console.log(JSON.stringify({ id: request.id, ...answer(request) }, encode));
}
