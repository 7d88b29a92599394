// The arithmetic of "Move the threshold". A tally lists [score, customers, subscribers], highest score first.
const Scores = (() => {
  const total = (tally, column) => tally.reduce((sum, group) => sum + group[column], 0);

  const aboveThreshold = (tally, threshold) => total(tally.filter(([score]) => score > threshold), 1);

  // Customers who tie for the last places share them, as in utils.metrics.f1_at_calls.
  function atCalls(tally, calls, value) {
    let [left, hits] = [calls, 0];
    for (const [, customers, subscribers] of tally) {
      const taken = Math.min(left, customers);
      hits += (subscribers * taken) / customers;
      left -= taken;
    }
    const all = total(tally, 2);
    return { calls, precision: hits / calls, recall: hits / all, f1: (2 * hits) / (calls + all), profit: value * hits - calls };
  }

  return { aboveThreshold, atCalls };
})();
