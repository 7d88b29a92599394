// Chapter 4: the active learning loop, one step at a time.
const Loop = (() => {
  const { CLASSES, button, count, percent } = Movable;
  const [FIT, SCORE, PICK, ASK] = [0, 1, 2, 3];
  const pool = TOY.X.map(([u, v], row) => ({ row, features: [1, u, v], label: TOY.y[row] }));
  const halo = (svg, { x, y }, r, opacity = 0.4) => Draw.marker(svg, "o", x, y, r, { fill: COLORS.chosen, opacity, class: "halo" });
  const size = (n) => `<label><input type="radio" name="batch" value="${n}" autocomplete="off" ${n === 1 ? "checked" : ""}> ${n}</label>`;

  const { part, say, allow, onClick, highlight } = Movable.mount("the-loop", {
    title: "run the loop step by step",
    intro: "Press <i>Next step</i>, and watch where the money goes and how the boundary moves. Then start over with batches of five.",
    body: `
      ${Movable.steps(["1. Fit", "2. Score", "3. Pick", "4. Ask"])}
      <div class="ground">
        <svg class="picture" data-part="picture" role="img" aria-label="The pool, its labels and the model's boundary"></svg>
        ${Movable.key({
          no: Movable.rowIcon(0),
          yes: Movable.rowIcon(1),
          unlabeled: Movable.rowIcon(-1),
          doubt: Movable.icon((svg, center) => halo(svg, center, 9)),
          picked: Movable.icon((svg, center) => Movable.ring(svg, center, 7.5)),
        })}
      </div>
      <div class="controls">
        <div class="actions">${button("back", "Back")}${button("next", "Next step")}${button("reset", "Start over")}</div>
        <div class="choices" data-part="sizes" role="radiogroup" aria-label="Batch size">Batch size ${size(1)}${size(5)}</div>
        ${Movable.PURSE}
      </div>`,
  });

  const START = { step: null, bought: TOY.start.map((row) => pool[row]), batch: [] };
  let history = [START];

  const left = ({ bought }) => TOY.budget - (bought.length - TOY.start.length);
  const isOver = (state) => state.step === FIT && left(state) === 0;
  const unlabeled = ({ bought }) => pool.filter((point) => !bought.includes(point));
  const doubt = (weights, point) => 0.5 - Math.abs(Model.probability(weights, point) - 0.5);
  const guess = (weights, point) => +(Model.probability(weights, point) > 0.5);

  function after(state) {
    const { bought, batch, weights } = state;
    if (state.step === FIT) return { ...state, step: SCORE };
    if (state.step === SCORE) {
      const ranking = unlabeled(state).sort((a, b) => doubt(weights, b) - doubt(weights, a));
      const batchSize = +part("sizes").querySelector(":checked").value;
      return { ...state, step: PICK, batch: ranking.slice(0, Math.min(batchSize, left(state))) };
    }
    if (state.step === PICK) return { ...state, step: ASK, bought: [...bought, ...batch] };
    return { step: FIT, bought, batch: [], weights: Model.fit(bought, TOY.C), before: weights };
  }

  function news(state) {
    const { step, bought, batch, weights, before } = state;
    const beliefs = batch.map((point) => Model.probability(weights, point));
    const right = (model) => pool.filter((point) => guess(model, point) === point.label).length;
    if (step === null) return `You start with ${bought.length} labels and USD ${TOY.budget}. Each new label costs USD 1. There is no model yet.`;
    if (isOver(state)) {
      return `The money is gone, and the new labels lie near the boundary. The last model gets ${right(weights)} of the ${pool.length} rows right, and the first got ${right(history[1].weights)}.`;
    }
    if (step === FIT && !before) return `The model is fitted to the ${bought.length} labels. The blue line is its boundary, where it gives both classes 50%.`;
    if (step === FIT) {
      const moved = pool.filter((point) => guess(weights, point) !== guess(before, point)).length;
      return `The model is fitted again, to ${bought.length} labels. The dashed line is the old boundary, and ${moved ? count(moved, "row") : "no row"} changed sides.`;
    }
    if (step === SCORE) return `The model scores the ${unlabeled(state).length} unlabeled rows, which is free. The nearer a row is to the boundary, the larger its doubt.`;
    if (step === PICK && batch.length === 1) return `The ring marks the most doubtful row. The model gives it a ${percent(beliefs[0])} probability of yes.`;
    if (step === PICK) {
      return `The rings mark the ${batch.length} most doubtful rows, with probabilities of yes from ${percent(Math.min(...beliefs))} to ${percent(Math.max(...beliefs))}. One model picked them all.`;
    }
    const yes = batch.filter((point) => point.label).length;
    const answer = batch.length === 1 ? CLASSES[yes] : `no for ${count(batch.length - yes, "row")} and yes for ${yes}`;
    return `You pay USD ${batch.length}, and the oracle says ${answer}. The boundary stays where it is until the next fit.`;
  }

  // The transform that lays the y axis on a model's boundary, with yes on its right.
  function pose([intercept, a, b], place) {
    const foot = [a, b].map((weight) => (-intercept * weight) / (a * a + b * b));
    const [from, to] = [place(foot), place([foot[0] + b, foot[1] - a])];
    return `translate(${from.x}px, ${from.y}px) rotate(${Math.atan2(from.x - to.x, to.y - from.y)}rad)`;
  }

  function draw(moving) {
    const state = history.at(-1);
    const svg = part("picture");
    const frame = Movable.clear(svg);
    const { zoom } = frame;
    const upright = ([u, v]) => [u, -v];
    const fitted = Movable.fitInto(TOY.X.map(upright), frame, 16 * zoom);
    const place = (features) => fitted(upright(features));
    const at = (point) => place(TOY.X[point.row]);
    const line = { d: "M0,-2000V2000", stroke: COLORS.model };

    if (state.weights) {
      const sides = Draw.add(svg, "g", { style: `transform: ${pose(state.weights, place)}`, class: "boundary" });
      CLASSES.forEach((name, label) => {
        Draw.add(sides, "path", { d: `M0,-2000h${label ? 2000 : -2000}V2000H0z`, fill: COLORS[`${name}-wash`], opacity: 0.45 });
      });
      Draw.add(sides, "path", { ...line, "stroke-width": 3 });
      if (state.step === FIT && state.before) {
        const from = pose(state.before, place);
        Draw.add(svg, "path", { ...line, "stroke-width": 1.5, "stroke-dasharray": "5 5", style: `transform: ${from}` });
        if (moving && !matchMedia("(prefers-reduced-motion)").matches) {
          sides.animate({ transform: [from, pose(state.weights, place)] }, { duration: 500, easing: "ease-in-out" });
        }
      }
    }
    if (state.step >= SCORE) {
      const opacity = state.step === SCORE ? 0.4 : 0.15; // later, the rings should stand out
      for (const point of unlabeled(state)) halo(svg, at(point), 28 * zoom * doubt(state.weights, point), opacity);
    }
    for (const { x, y } of state.batch.map(at)) Draw.marker(svg, "o", x, y, 12 * zoom, { fill: "white" });
    for (const point of unlabeled(state)) Movable.row(svg, at(point), -1, 6 * zoom);
    for (const point of state.bought) Movable.row(svg, at(point), point.label, 6 * zoom);
    for (const point of state.batch) Movable.ring(svg, at(point), 12 * zoom);
  }

  function show(states) {
    const forward = states.length > history.length;
    history = states;
    const state = history.at(-1);
    draw(forward);
    highlight(state.step);
    Draw.purse(part("coins"), part("left"), left(state), TOY.budget);
    allow("back", state !== START);
    allow("next", !isOver(state));
    say(news(state));
  }

  onClick("next", () => show([...history, after(history.at(-1))]));
  onClick("back", () => show(history.slice(0, -1)));
  onClick("reset", () => show([START]));
  part("sizes").addEventListener("change", () => {
    if (history.at(-1).step === PICK) show([...history.slice(0, -1), after(history.at(-2))]);
  });
  show(history);
  new ResizeObserver(() => draw(false)).observe(part("picture"));

  return {
    rows: () => history.at(-1).bought.map((point) => point.row),
    probabilities: () => pool.map((point) => Model.probability(history.at(-1).weights, point)),
  };
})();
