// Chapter 5: a committee votes on a row, and learns from its label.
const Votes = (() => {
  const { CLASSES, button, count, list } = Movable;
  const { MEMBERS, voteEntropy } = Committee;
  const pool = TOY.X.map(([x, y], row) => ({ row, x, y, label: TOY.y[row] }));
  const stroke = ({ dashes }) => ({ fill: "none", stroke: COLORS.model, "stroke-width": 2, "stroke-dasharray": dashes });
  const sample = (member) =>
    Movable.icon((svg) => {
      svg.setAttribute("viewBox", "0 -4 40 8");
      Draw.add(svg, "path", { d: "M0,0H40", ...stroke(member) });
    });

  const { part, say, allow, onClick } = Movable.mount("votes", {
    title: "let the committee vote",
    intro: "Four kinds of classifier have learned the same labels, and disagree in the blue region. Tap a row or use the arrow keys to see their votes, and then buy its label and watch the region change.",
    body: `
      <div class="ground">
        <div data-part="board" tabindex="0" role="application" aria-label="The pool. Arrow keys choose a row, and Enter buys its label.">
          <svg class="picture" data-part="picture" aria-hidden="true"></svg>
        </div>
        ${Movable.key({
          no: Movable.rowIcon(0),
          yes: Movable.rowIcon(1),
          agreed: Movable.rowIcon(-1),
          disputed: Movable.icon((svg, center) => Movable.cross(svg, center, 4, COLORS.model)),
          chosen: Movable.icon((svg, center) => Movable.ring(svg, center, 7.5)),
        })}
        <div class="ballots">
          ${MEMBERS.map((member, i) => `<div>${sample(member)}<span>${member.name}</span><b data-part="vote-${i}"></b></div>`).join("")}
          <div><span class="bar" data-part="bar"></span><span>Entropy</span><b data-part="bits"></b></div>
        </div>
      </div>
      <div class="controls">
        <div class="actions">${button("top", "Most disputed")}${button("buy", "Buy label")}${button("reset", "Start over")}</div>
        ${Movable.PURSE}
      </div>`,
  });
  const [board, svg] = [part("board"), part("picture")];
  let labeled, models, fields, chosen, points;

  const left = () => TOY.budget - (labeled.length - TOY.start.length);
  const votesOn = (point) => models.map((model) => +(model(point) > 0.5));
  const bits = (point) => voteEntropy(votesOn(point));
  const unlabeled = () => pool.filter((point) => !labeled.includes(point));
  const disputed = () => unlabeled().filter((point) => bits(point) > 0);
  const canBuy = () => left() > 0 && !labeled.includes(chosen);

  function fit(rows) {
    labeled = rows;
    models = MEMBERS.map((member) => member.fit(labeled, TOY.C));
    fields = models.map((model) => Maps.GRID.map(model));
  }

  function draw() {
    const { width, height, zoom } = Movable.clear(svg);
    const outline = (p) => Maps.outline(p, width, height);
    points = pool.map(({ row, x, y }) => ({ row, x: x * width, y: y * height }));

    // The vote is split between the outlines of the lowest and the highest p, and even between the middle two.
    const ranked = Maps.GRID.map((_, i) => fields.map((p) => p[i]).sort((a, b) => a - b));
    for (const ranks of [[0, 3], [1, 2]]) {
      const d = ranks.map((rank) => outline(ranked.map((p) => p[rank]))).join("");
      Draw.add(svg, "path", { d, fill: COLORS.model, opacity: 0.18, "fill-rule": "evenodd", class: "region" });
    }
    MEMBERS.forEach((member, i) => Draw.add(svg, "path", { d: outline(fields[i]), ...stroke(member), class: "boundary" }));
    for (const point of unlabeled()) {
      if (bits(point) === 0) Movable.row(svg, points[point.row], -1, 6.5 * zoom);
      else {
        Draw.marker(svg, "o", points[point.row].x, points[point.row].y, 7.5 * zoom, { fill: "white", opacity: 0.85 });
        Movable.cross(svg, points[point.row], 3.5 * zoom, COLORS.model);
      }
    }
    for (const point of labeled) Movable.row(svg, points[point.row], point.label, 7 * zoom);
    Movable.ring(svg, points[chosen.row], 13 * zoom);
  }

  function show(words) {
    draw();
    votesOn(chosen).forEach((vote, i) => (part(`vote-${i}`).innerHTML = Movable.rowIcon(vote, true) + CLASSES[vote]));
    part("bits").textContent = `${bits(chosen).toFixed(2)} bits`;
    part("bar").style.setProperty("--share", bits(chosen));
    Draw.purse(part("coins"), part("left"), left(), TOY.budget);
    allow("buy", canBuy());
    allow("top", disputed().length > 0);
    say(words);
  }

  function choose(point) {
    chosen = point;
    const yes = votesOn(point).filter(Boolean).length;
    const no = MEMBERS.length - yes;
    const tally = yes && no ? `The vote on this row is ${no} for no and ${yes} for yes` : `All ${MEMBERS.length} members vote ${yes ? "yes" : "no"} on this row`;
    let outlook = yes && no ? `Whatever its label is, it will contradict at least ${count(Math.min(yes, no), "member")}.` : "Its label will probably teach them little.";
    if (left() === 0) outlook = "The money is gone.";
    if (labeled.includes(point)) outlook = `You already have its label, which is ${CLASSES[point.label]}.`;
    show(`${tally}, so the vote entropy is ${bits(point).toFixed(2)} bits. ${outlook}`);
  }

  function buy() {
    if (!canBuy()) return;
    const [votes, before] = [votesOn(chosen), disputed().length];
    const wrong = MEMBERS.filter((_, i) => votes[i] !== chosen.label).map((member) => member.name);
    fit([...labeled, chosen]);
    const now = disputed().length;
    const verdict = wrong.length ? `${list(wrong)} had voted ${CLASSES[1 - chosen.label]}` : "every member had voted for it";
    const change = now === before ? `stayed at ${now}` : `${now < before ? "fell" : "rose"} from ${before} to ${now}`;
    show(`The label is ${CLASSES[chosen.label]}, ${wrong.length ? "but" : "and"} ${verdict}. All were fitted again, and the number of disputed rows ${change}.${left() ? "" : " The money is gone."}`);
  }

  const chooseTop = () => choose(Draw.best(unlabeled(), bits));

  function reset() {
    fit(TOY.start.map((row) => pool[row]));
    chooseTop();
  }

  board.addEventListener("click", (event) => {
    const point = Movable.pointUnder(event, svg, points);
    if (point) choose(pool[point.row]);
  });
  Maps.onKeys(board, (direction) => choose(pool[Maps.step(points, points[chosen.row], direction).row]), buy);
  onClick("top", chooseTop);
  onClick("buy", buy);
  onClick("reset", reset);
  reset();
  new ResizeObserver(draw).observe(svg);

  return {
    rows: () => labeled.map((point) => point.row),
    points: () => pool.map((point) => ({ ...points[point.row], votes: votesOn(point), bits: bits(point), p: models.map((model) => model(point)) })),
  };
})();
