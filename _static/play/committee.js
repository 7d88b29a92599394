// Four classifiers that learn different boundaries from the same labels, and their disagreement.
const Committee = (() => {
  function logistic(features) {
    const withFeatures = (point) => ({ ...point, features: features(point.x, point.y) });
    return (labeled, C) => {
      const weights = Model.fit(labeled.map(withFeatures), C);
      return (point) => Model.probability(weights, withFeatures(point));
    };
  }

  // The coordinates are centered and stretched, so that the higher powers count too.
  const polynomial = (degree) => (x, y) => {
    const [u, v] = [4 * x - 2, 4 * y - 2];
    const terms = [];
    for (let power = 0; power <= degree; power++) {
      for (let i = 0; i <= power; i++) terms.push(u ** (power - i) * v ** i);
    }
    return terms;
  };

  // Above one half where the nearest label is a yes. It changes smoothly, which draws a clean boundary.
  const nearestLabel = (labeled) => (point) => {
    const [toNo, toYes] = [0, 1].map((label) =>
      Math.min(...labeled.filter((other) => other.label === label).map((other) => Maps.distance(point, other))),
    );
    return toNo / (toNo + toYes);
  };

  // A member's `fit` returns a function of a point, which is above one half for a vote of yes.
  const MEMBERS = [
    { name: "Line", dashes: "none", fit: logistic(polynomial(1)) },
    { name: "Cubic", dashes: "10 5", fit: logistic(polynomial(3)) },
    { name: "Kernel", dashes: "2 4", fit: logistic(Model.features) },
    { name: "Nearest", dashes: "10 4 2 4", fit: nearestLabel },
  ];

  function voteEntropy(votes) {
    const shares = [Draw.mean(votes), 1 - Draw.mean(votes)].filter((share) => share > 0);
    return shares.reduce((bits, share) => bits + share * Math.log2(1 / share), 0);
  }

  return { MEMBERS, voteEntropy };
})();
