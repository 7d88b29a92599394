// Logistic regression. It minimizes the same loss as scikit-learn's LogisticRegression, by Newton's method.
const Model = (() => {
  const GAMMA = 20;
  const COORDINATE_SCALE = 2;
  const TICKS = [0, 1, 2, 3, 4, 5, 6].map((i) => i / 6);
  const KNOTS = TICKS.flatMap((x) => TICKS.map((y) => [x, y]));

  // A point's two coordinates and its nearness to each knot of a grid. The leading 1 carries the intercept.
  const features = (x, y) =>
    Float64Array.from([
      1,
      COORDINATE_SCALE * x,
      COORDINATE_SCALE * y,
      ...KNOTS.map(([u, v]) => Math.exp(-GAMMA * ((x - u) ** 2 + (y - v) ** 2))),
    ]);

  function dot(a, b, length = a.length) {
    let sum = 0;
    for (let i = 0; i < length; i++) sum += a[i] * b[i];
    return sum;
  }

  const probability = (weights, point) => 1 / (1 + Math.exp(-dot(weights, point.features)));

  // Cholesky's method. It reads only the lower triangle, and overwrites it.
  function solve(matrix, vector) {
    const x = vector.slice();
    matrix.forEach((row, i) => {
      for (let j = 0; j < i; j++) row[j] = (row[j] - dot(row, matrix[j], j)) / matrix[j][j];
      row[i] = Math.sqrt(row[i] - dot(row, row, i));
      x[i] = (x[i] - dot(row, x, i)) / row[i];
    });
    for (let i = x.length - 1; i >= 0; i--) {
      x[i] /= matrix[i][i];
      for (let j = 0; j < i; j++) x[j] -= matrix[i][j] * x[i];
    }
    return x;
  }

  function fit(points, C) {
    const size = points[0].features.length;
    const weights = new Float64Array(size);
    for (let iteration = 0; iteration < 50; iteration++) {
      const gradient = weights.map((w, i) => (i ? w / C : 0)); // the intercept is not penalized
      const hessian = Array.from(weights, () => new Float64Array(size));
      for (let i = 1; i < size; i++) hessian[i][i] = 1 / C;
      for (const point of points) {
        const p = probability(weights, point);
        const f = point.features;
        for (let i = 0; i < size; i++) {
          const curvature = p * (1 - p) * f[i];
          const row = hessian[i];
          gradient[i] += (p - point.label) * f[i];
          for (let j = 0; j <= i; j++) row[j] += curvature * f[j];
        }
      }
      const step = solve(hessian, gradient);
      step.forEach((change, i) => (weights[i] -= change));
      if (dot(step, step) < 1e-10) break;
    }
    return weights;
  }

  return { features, fit, probability };
})();
