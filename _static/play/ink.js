// Chapter 3: labels spread through a graph like ink.
const Ink = (() => {
  const { CLASSES, button, count, percent } = Movable;
  const slider = (name, words, range) =>
    `<label class="slider"><span>${words} <b data-part="${name}-shown"></b></span>
      <input type="range" data-part="${name}" ${range} autocomplete="off"></label>`;

  const { part, say, allow, onClick } = Movable.mount("ink", {
    title: "spread the ink yourself",
    intro: "Step forward and watch the ink fill each group, and then add the bridge. Tap a row, or use the arrow keys and Enter, to add, change or remove its label.",
    body: `
      <div class="ground">
        <div data-part="board" tabindex="0" role="application" aria-label="The graph. Arrow keys choose a row, and Enter changes its label.">
          <svg class="picture" data-part="picture" aria-hidden="true"></svg>
        </div>
        ${Movable.key({
          no: Movable.rowIcon(0),
          yes: Movable.rowIcon(1),
          guesses: Movable.rowIcon(0, true) + Movable.rowIcon(1, true),
          ink: Movable.icon((svg, center) => blot(svg, center, 9, 0.35)),
          leak: Movable.icon((svg, center) => Movable.cross(svg, center, 4, COLORS.wrong)),
        })}
      </div>
      <div class="controls">
        <div class="actions">${button("back", "Back")}${button("next", "Next step")}${button("reset", "Start over")}</div>
        <div class="choices"><label><input type="checkbox" data-part="bridge" autocomplete="off"> Bridge</label></div>
        <div class="sliders">
          ${slider("step", "Step", `min="0" max="${TOY.steps}"`)}
          ${slider("alpha", "Alpha (α)", `min="0.01" max="0.99" step="0.01"`)}
        </div>
      </div>`,
  });
  const [board, svg] = [part("board"), part("picture")];
  let [labels, points, cursor] = [[], [], null];

  const step = () => +part("step").value;
  const graph = () => TOY.graphs[part("bridge").checked ? "bridged" : "apart"];

  // F <- alpha S F + (1 - alpha) Y, starting from F = Y.
  function spread(steps) {
    const [S, alpha] = [graph(), +part("alpha").value];
    const Y = S.map((_, row) => [0, 1].map((label) => +(labels[row] === label)));
    let F = Y;
    for (let i = 0; i < steps; i++) {
      const inflow = (row, label) => S[row].reduce((sum, weight, other) => sum + weight * F[other][label], 0);
      F = Y.map((poured, row) => poured.map((y, label) => alpha * inflow(row, label) + (1 - alpha) * y));
    }
    return F;
  }

  // A row with a paid label keeps it, whatever ink arrives.
  function rows(steps = step()) {
    return spread(steps).map(([no, yes], row) => {
      const [amount, paid] = [no + yes, labels[row] >= 0];
      const yesShare = paid ? labels[row] : amount && yes / amount;
      return { row, amount, paid, yesShare, guess: amount ? +(yesShare > 0.5) : -1, group: TOY.groups[row] };
    });
  }

  // A guess has leaked in if its group has labels, and none of them is of that class.
  function leaks(all) {
    return all.filter(({ guess, group }) => {
      const paid = all.filter((other) => other.paid && other.group === group);
      return guess >= 0 && group !== "bridge" && paid.length > 0 && paid.every((other) => other.guess !== guess);
    });
  }

  // A pie of the two inks.
  function blot(parent, { x, y }, r, yesShare) {
    const disk = (label) => ({ fill: COLORS[CLASSES[label]], "fill-opacity": [0.5, 0.65][label] });
    if (yesShare < 0.001 || yesShare > 0.999) return Draw.marker(parent, "o", x, y, r, disk(Math.round(yesShare)));
    const [dx, dy] = [r * Math.cos(Math.PI * yesShare), r * Math.sin(Math.PI * yesShare)];
    for (const label of [0, 1]) {
      const large = +(yesShare > 0.5 === Boolean(label));
      Draw.add(parent, "path", { d: `M${x},${y}l${dx},${-dy}a${r},${r} 0 ${large} ${label} 0,${2 * dy}z`, ...disk(label) });
    }
  }

  function draw() {
    const frame = Movable.clear(svg);
    const zoom = Math.min(1.6, frame.width / 330);
    const place = Movable.fitInto(TOY.X, frame, 27 * zoom);
    points = rows().map((row) => ({ ...row, ...place(TOY.X[row.row]) }));
    for (const from of points) {
      for (const to of points.slice(0, from.row).filter(({ row }) => graph()[from.row][row])) {
        const ends = { x1: from.x, y1: from.y, x2: to.x, y2: to.y };
        Draw.add(svg, "line", { ...ends, stroke: COLORS.gray, "stroke-width": 1.5 });
      }
    }
    for (const point of points.filter(({ amount }) => amount)) {
      const r = (9 + 15 * Math.sqrt(Math.min(1, point.amount))) * zoom;
      Draw.marker(svg, "o", point.x, point.y, r, { fill: "white" });
      blot(svg, point, r, point.yesShare);
    }
    for (const point of points) Movable.row(svg, point, point.guess, (point.paid ? 8 : point.amount ? 6 : 9) * zoom, !point.paid);
    for (const { x, y } of leaks(points)) Movable.cross(svg, { x: x + 14 * zoom, y: y - 14 * zoom }, 4 * zoom, COLORS.wrong);
    if (cursor !== null) Movable.ring(svg, points[cursor], 20 * zoom, COLORS.ink);
  }

  function news(cause) {
    if (!points.some(({ paid }) => paid)) return `${cause} No row has a label, so there is no ink to spread.`;
    if (step() === 0) return `${cause} Only the labeled rows hold ink so far, and each step will pass some along the links.`;
    const guessing = (label) => points.filter(({ paid, guess }) => !paid && guess === label).length;
    const [dry, leaked] = [guessing(-1), leaks(points).length];
    const guesses = `the guess is no for ${count(guessing(0), "row")} and yes for ${guessing(1)}${dry ? `, with ${dry} still dry` : ""}`;
    const leak = leaked ? ` Ink from across the bridge decides ${leaked} of the guesses.` : "";
    return `${cause || progress()} Now ${guesses}.${leak}`;
  }

  function progress() {
    const before = rows(step() - 1);
    const reached = points.filter(({ row, amount }) => amount && !before[row].amount).length;
    const turned = points.filter(({ row, guess }) => guess !== before[row].guess).length;
    const isMoving = points.some(({ row, amount }) => Math.abs(amount - before[row].amount) > 0.001);
    if (reached) return `Step ${step()} brings ink to ${count(reached, "more row")}.`;
    if (turned) return `Step ${step()} changes the guess for ${count(turned, "row")}.`;
    return isMoving ? `Step ${step()} evens out the ink, and changes no guess.` : "The ink has nearly settled.";
  }

  function show(cause = "") {
    if (cursor >= graph().length) cursor = null;
    draw();
    part("step-shown").textContent = `${step()} of ${TOY.steps}`;
    part("alpha-shown").textContent = (+part("alpha").value).toFixed(2);
    allow("back", step() > 0);
    allow("next", step() < TOY.steps);
    say(news(cause).trim());
  }

  function goTo(number) {
    part("step").value = number;
    show();
  }

  function reset() {
    labels = [...TOY.labels];
    part("bridge").checked = false;
    part("alpha").value = TOY.alpha;
    goTo(0);
  }

  function relabel(row) {
    labels[row] = labels[row] === 1 ? -1 : labels[row] + 1;
    show(labels[row] < 0 ? "You removed a label." : `You labeled a row ${CLASSES[labels[row]]}.`);
  }

  function move(direction) {
    cursor = cursor === null ? 0 : Maps.step(points, points[cursor], direction).row;
    draw();
    const { paid, guess, amount, yesShare, group } = points[cursor];
    const holds = amount ? `holds ink that is ${percent(1 - yesShare)} no and ${percent(yesShare)} yes` : "has no ink yet";
    const where = group === "bridge" ? "on the bridge" : `in the ${group} group`;
    say(`Row ${cursor + 1}, ${where}, ${paid ? `has the label ${CLASSES[guess]}` : holds}. Press Enter to change its label.`);
  }

  board.addEventListener("click", (event) => {
    const point = Movable.pointUnder(event, svg, points);
    cursor = null;
    if (point) relabel(point.row);
  });
  board.addEventListener("blur", () => {
    cursor = null;
    draw();
  });
  Maps.onKeys(board, move, () => (cursor === null ? move() : relabel(cursor)));
  onClick("next", () => goTo(step() + 1));
  onClick("back", () => goTo(step() - 1));
  onClick("reset", reset);
  part("step").addEventListener("input", () => show());
  part("alpha").addEventListener("input", () => show(`A step passes on ${percent(part("alpha").value)} of the ink.`));
  part("bridge").addEventListener("change", () => show(part("bridge").checked ? "A bridge joins the groups." : "The bridge is gone."));
  reset();
  new ResizeObserver(draw).observe(svg);

  return { points: () => points };
})();
