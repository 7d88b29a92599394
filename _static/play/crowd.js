// The Dawid-Skene model for two classes, with chapter 14's formulas.
const Crowd = (() => {
  const MAX_ROUNDS = 1000;
  const TOLERANCE = 0.0001;
  const sum = (values) => values.reduce((total, value) => total + value, 0);

  // A rate is null if no sentence counts toward its class.
  function records(answers, p) {
    const rates = (weights) =>
      answers[0].map((_, labeler) =>
        sum(weights) ? sum(weights.map((weight, row) => weight * answers[row][labeler])) / sum(weights) : null,
      );
    return { hit: rates(p), alarm: rates(p.map((value) => 1 - value)) };
  }

  function chanceNegative(answers, { hit, alarm }, share) {
    return answers.map((said) => {
      const likelihood = (rates) => rates.reduce((product, rate, i) => product * (said[i] ? rate : 1 - rate), 1);
      const negative = share && share * likelihood(hit);
      const harmless = 1 - share && (1 - share) * likelihood(alarm);
      return negative / (negative + harmless);
    });
  }

  // The shares of the votes, and then the state after each step, until hardly anything changes.
  function run(answers) {
    const states = [{ p: answers.map(Draw.mean), record: null }];
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const before = states.at(-1).p;
      const record = records(answers, before);
      const p = chanceNegative(answers, record, Draw.mean(before));
      states.push({ p: before, record }, { p, record });
      if (p.every((value, row) => Math.abs(value - before[row]) < TOLERANCE)) break;
    }
    return states;
  }

  return { run };
})();
