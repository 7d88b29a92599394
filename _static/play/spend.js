// The page "Spend the budget".
const Spend = (() => {
  const N_DEALS = 20;
  const LOOKS = { you: { color: "#000000", marker: "D", linestyle: "-" }, ...STYLES.methods };
  const SIZE = 500;
  const GRID = Maps.GRID.map(({ x, y }) => ({ features: Model.features(x, y) }));
  const { distance, nearest } = Maps;
  const root = document.getElementById("spend");
  const part = (name) => root.querySelector(`[data-part="${name}"]`);
  const board = part("you-map");
  const percent = (share) => `${(100 * share).toFixed(1)}%`;
  const chosenMap = () => root.querySelector("[name=map]:checked").value;
  const afterScroll = Answering.pause();
  let [seed, game, cursor] = [1, null, null];

  const over = () => game.players.you.spent === Game.BUDGET;
  const belief = (point) => `${Math.round(100 * game.players.you.probability(point))}% yes`;

  function start() {
    game = Game.deal(chosenMap(), seed);
    part("status").textContent = `Deal ${seed}. You start with two free labels. Pick a gray point to buy its label.`;
    part("many").textContent = "";
    part("repeat").disabled = false;
    pointAt(null);
    draw();
  }

  // The buttons are far below the map, which may be off the screen.
  function restart() {
    start();
    board.parentElement.scrollIntoView({ block: "nearest" });
    board.focus({ preventScroll: true });
    afterScroll.start();
  }

  // A player's map: the classifier's uncertainty as shading, its boundary, and the points.
  function drawMap(box, player, reveal) {
    const svg = box.querySelector("svg");
    const p = GRID.map((point) => player.probability(point));
    const zoom = Math.max(1, Math.sqrt(SIZE / box.clientWidth));
    const mark = ({ x, y, label }, r, look) =>
      Draw.marker(svg, "o^"[label], x * SIZE, y * SIZE, r * zoom, { fill: STYLES.classes[label], ...look });

    Maps.shade(box.querySelector("canvas"), p, STYLES.classes);
    svg.setAttribute("viewBox", `0 0 ${SIZE} ${SIZE}`);
    svg.replaceChildren();
    Draw.add(svg, "path", { d: Maps.outline(p, SIZE, SIZE), fill: "none", stroke: "black", "stroke-width": 1.6 * zoom });
    for (const point of player.unlabeled) {
      if (reveal) mark(point, 3.2, { stroke: "#444444", "stroke-width": 0.5 });
      else Draw.add(svg, "circle", { cx: point.x * SIZE, cy: point.y * SIZE, r: 3.4 * zoom, fill: "#6f6f6f" });
    }
    for (const point of player.labeled) mark(point, 8, { stroke: "black", "stroke-width": 1.2, class: "labeled" });
  }

  function draw() {
    root.classList.toggle("over", over()); // first, since it changes the size of the maps
    const left = Game.BUDGET - game.players.you.spent;
    Draw.purse(part("coins"), part("left"), left, Game.BUDGET);
    const lowest = Math.min(0.5, ...Object.values(game.players).flatMap((player) => player.accuracies));
    const chart = Draw.chart(part("curves"), {
      xTicks: [0, 0.25, 0.5, 0.75, 1].map((share) => share * Game.BUDGET),
      yTicks: [0, 0.25, 0.5, 0.75, 1].filter((tick) => tick > lowest - 0.25),
      xLabel: "USD spent",
      yFormat: (share) => `${100 * share}%`,
    });
    for (const [name, player] of Object.entries(game.players).reverse()) {
      drawMap(part(`${name}-map`), player, over());
      part(`${name}-score`).textContent = percent(player.accuracy);
      chart.line([...player.accuracies.entries()], LOOKS[name]);
      chart.dot(player.spent, player.accuracy, LOOKS[name]);
    }
  }

  function pointAt(point) {
    cursor = point;
    const ring = part("cursor");
    ring.hidden = !point;
    if (!point) return;
    Object.assign(ring.style, { left: `${100 * point.x}%`, top: `${100 * point.y}%` });
    ring.style.setProperty("--shift", `${-100 * point.x}%`);
    ring.classList.toggle("high", point.y < 0.15);
    ring.firstElementChild.textContent = belief(point);
  }

  function buy(point) {
    const { you } = game.players;
    const [expected, before] = [belief(point), you.accuracy];
    you.buy(point);
    game.moveRivals();
    const news = `The label is ${point.label ? "yes" : "no"}. Your classifier had predicted ${expected}.`;
    const change = `Its accuracy was ${percent(before)}, and is now ${percent(you.accuracy)}.`;
    part("status").textContent = over() ? verdict() : `${news} ${change}`;
    pointAt(null);
    draw();
    if (over()) part("status").scrollIntoView({ block: "nearest" });
    Object.assign(part("ripple").style, { left: `${100 * point.x}%`, top: `${100 * point.y}%` });
    if (!matchMedia("(prefers-reduced-motion)").matches) {
      part("ripple").animate({ opacity: [0.8, 0], scale: [0.5, 3] }, 450);
    }
  }

  function verdict() {
    const players = Object.entries(game.players);
    const scores = players.map(([name, player]) => `${name} ${percent(player.accuracy)}`).join(", ");
    const finders = players.filter(([, player]) => player.foundCluster).map(([name]) => name);
    const cluster = `A cluster of yes points was hiding at the bottom left. Players who found it: ${finders.join(", ") || "none"}.`;
    const lesson = game.map === "outpost" ? cluster : "The maps now show every point's label.";
    return `The money is gone. Final accuracy: ${scores}. ${lesson}`;
  }

  async function repeat() {
    const [startedIn, map, ends] = [game, game.map, []];
    part("repeat").disabled = true;
    while (ends.length < N_DEALS) {
      part("many").textContent = `Playing deal ${ends.length + 1} of ${N_DEALS}…`;
      await new Promise((resolve) => setTimeout(resolve));
      if (game !== startedIn) return;
      ends.push(Game.rivalsAlone(map, ends.length + 1));
    }
    const average = (name) => percent(Draw.mean(ends.map((end) => end[name].accuracy)));
    const found = (name) => ends.filter((end) => end[name].foundCluster).length;
    const wins = ends.filter((end) => end.uncertainty.accuracy > end.random.accuracy).length;
    const cluster = ` Random found the cluster in ${found("random")} of them, and uncertainty in ${found("uncertainty")}.`;
    part("many").textContent =
      `Mean accuracy: random ${average("random")}, uncertainty ${average("uncertainty")}. ` +
      `Uncertainty won ${wins} of ${N_DEALS} deals.${map === "outpost" ? cluster : ""}`;
  }

  function pointUnder(event) {
    const box = board.getBoundingClientRect();
    const place = { x: (event.clientX - box.left) / box.width, y: (event.clientY - box.top) / box.height };
    const point = nearest(game.pool, place);
    // A second click on a labeled point must not buy its neighbor.
    const forSale = !over() && !game.players.you.labeled.includes(point);
    return forSale && distance(point, place) * box.width < 30 ? point : null;
  }

  function move(direction) {
    if (over()) return;
    const { unlabeled } = game.players.you;
    pointAt(cursor ? Maps.step(unlabeled, cursor, direction) : nearest(unlabeled, { x: 0.5, y: 0.5 }));
    const [across, down] = [cursor.x, cursor.y].map((value) => Math.round(100 * value));
    part("status").textContent = `${across}% across and ${down}% down, your classifier predicts ${belief(cursor)}. Press Enter to buy this label.`;
  }

  function press() {
    if (over() || !cursor) return move();
    const bought = cursor;
    buy(bought);
    if (!over()) pointAt(nearest(game.players.you.unlabeled, bought));
  }

  board.addEventListener("pointermove", (event) => event.pointerType === "mouse" && pointAt(pointUnder(event)));
  board.addEventListener("pointerleave", () => pointAt(null));
  board.addEventListener("blur", () => pointAt(null));
  Maps.onKeys(board, move, press);
  board.addEventListener("click", (event) => {
    const point = pointUnder(event);
    if (point && afterScroll.isOver()) buy(point);
  });
  part("maps").addEventListener("change", start);
  part("again").addEventListener("click", restart);
  part("deal").addEventListener("click", () => {
    seed += 1;
    restart();
  });
  part("repeat").addEventListener("click", repeat);
  for (const name of ["you", "random", "uncertainty"]) Draw.key(part(`${name}-key`), LOOKS[name]);
  start();
  new ResizeObserver(draw).observe(board);

  return { game: () => game };
})();
