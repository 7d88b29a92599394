// The page "Move the threshold".
(() => {
  const root = document.getElementById("threshold");
  const part = (name) => root.querySelector(`[data-part="${name}"]`);
  const field = (name) => root.elements[name];
  const FORMATS = {
    calls: (v) => v.toFixed(0),
    precision: (v) => (Number.isNaN(v) ? "–" : v.toFixed(2)),
    recall: (v) => v.toFixed(2),
    f1: (v) => v.toFixed(2),
    profit: (v) => String(Math.round(v)),
  };
  const AXES = {
    threshold: { xTicks: [0, 0.25, 0.5, 0.75, 1], xLabel: "Threshold" },
    calls: { xTicks: [0, 500, 1000, 1500, 2000], xLabel: "Number of calls" },
  };
  let chart;

  const rule = () => field("rule").value;
  const slider = () => field(rule());
  const chosen = () => [...root.querySelectorAll("[name=strategy]:checked")].map((box) => box.value);

  function tallies(name) {
    const all = PREDICTIONS[name][field("spent").value];
    return field("seed").value === "all" ? all : [all[field("seed").value]];
  }

  const callsFor = (tally, cut) => (rule() === "calls" ? cut : Scores.aboveThreshold(tally, cut));
  const bySeed = (name, cut) =>
    tallies(name).map((tally) => Scores.atCalls(tally, callsFor(tally, cut), field("value").valueAsNumber));
  const average = (name, cut, metric) => Draw.mean(bySeed(name, cut).map((scores) => scores[metric]));

  function ticksAround(values) {
    const [low, high] = [Math.min(0, ...values), Math.max(0.1, ...values)];
    const power = 10 ** Math.floor(Math.log10((high - low) / 5));
    const step = [1, 2, 5, 10].map((m) => m * power).find((size) => (high - low) / size <= 6);
    const [first, last] = [Math.floor(low / step), Math.ceil(high / step)];
    return Array.from({ length: last - first + 1 }, (_, i) => +((first + i) * step).toPrecision(6));
  }

  function drawCurves(cut) {
    const [metric, svg] = [field("metric").value, part("curves")];
    const stops = Array.from({ length: 101 }, (_, i) => (i * slider().max) / 100);
    const curves = chosen().map((name) => [name, stops.map((stop) => [stop, average(name, stop, metric)])]);
    const heights = curves.flatMap(([, points]) => points.map(([, v]) => v)).filter(Number.isFinite);
    const yLabel = field("metric").selectedOptions[0].text;
    chart = Draw.chart(svg, { ...AXES[rule()], yLabel, yTicks: ticksAround(heights) });
    Draw.add(svg, "path", { d: `M${chart.x(cut)},${chart.top}V${chart.bottom}`, stroke: "black", "stroke-width": 1.5 });
    Draw.add(svg, "rect", { x: chart.x(cut) - 14, y: 2, width: 28, height: 17, rx: 8, fill: "black" });
    Draw.add(svg, "path", { d: `M${chart.x(cut) - 3},6v9l-6,-4.5zm6,0v9l6,-4.5z`, fill: "white" });
    for (const [name, points] of curves) chart.line(points, STYLES.methods[name]);
    for (const name of chosen()) chart.dot(cut, average(name, cut, metric), STYLES.methods[name]);
  }

  // The subscribers by score. The solid part of each bar is on the call list.
  function drawSubscribers(name, cut) {
    const [svg, bins] = [part(`${name}-bars`), Array.from({ length: 20 }, () => ({ all: 0, called: 0 }))];
    for (const tally of tallies(name)) {
      let left = callsFor(tally, cut);
      for (const [score, customers, subscribers] of tally) {
        const bin = bins[Math.max(0, Math.ceil(score * bins.length - 1e-9) - 1)];
        const taken = Math.min(left, customers);
        bin.all += subscribers;
        bin.called += (subscribers * taken) / customers;
        left -= taken;
      }
    }
    const { width, height } = svg.getBoundingClientRect();
    const [floor, barWidth] = [height - 20, (width - 20) / bins.length];
    const unit = (floor - 6) / Math.max(...bins.map((bin) => bin.all));
    svg.replaceChildren();
    bins.forEach((bin, i) => {
      for (const [count, opacity] of [[bin.all, 0.25], [bin.called, 1]]) {
        const bar = { x: 10 + i * barWidth, y: floor - count * unit, width: barWidth - 1, height: count * unit };
        Draw.add(svg, "rect", { ...bar, opacity, fill: STYLES.methods[name].color });
      }
    });
    for (const tick of [0, 0.5, 1]) {
      Draw.add(svg, "text", { x: 10 + tick * (width - 20), y: height - 5, "text-anchor": "middle" }, tick);
    }
  }

  function describeGap(name, cut) {
    const baseline = bySeed("random", cut);
    const gaps = bySeed(name, cut).map((scores, seed) => scores.f1 - baseline[seed].f1);
    const signed = (v) => (Math.abs(v) < 0.005 ? "0.00" : `${v < 0 ? "−" : "+"}${Math.abs(v).toFixed(2)}`);
    const range = ` (single seeds: ${signed(Math.min(...gaps))} to ${signed(Math.max(...gaps))})`;
    return `${name} ${signed(Draw.mean(gaps))}${gaps.length > 1 ? range : ""}`;
  }

  function draw() {
    const cut = slider().valueAsNumber;
    for (const name of Object.keys(AXES)) part(`${name}-slider`).hidden = name !== rule();
    for (const name of ["threshold", "calls", "spent", "value"]) part(`${name}-shown`).textContent = field(name).value;
    for (const name of Object.keys(PREDICTIONS)) {
      const shown = chosen().includes(name);
      part(`${name}-row`).hidden = part(`${name}-panel`).hidden = !shown;
      Object.entries(FORMATS).forEach(([metric, format], i) => {
        part(`${name}-row`).cells[i + 1].textContent = format(average(name, cut, metric));
      });
    }
    for (const name of chosen()) drawSubscribers(name, cut);
    drawCurves(cut);
    const gaps = chosen().filter((name) => name !== "random").map((name) => describeGap(name, cut));
    part("status").textContent = gaps.length
      ? `F1 against random: ${gaps.join("; ")}.`
      : "Tick another strategy to compare it with random.";
  }

  function set(name, cut) {
    field("rule").value = name;
    field(name).value = cut;
    draw();
  }

  function preset(metric, name, cut) {
    field("metric").value = metric;
    set(name, cut);
  }

  const drag = (event) => set(rule(), chart.valueAt(event.clientX - part("curves").getBoundingClientRect().left));

  for (const name of Object.keys(PREDICTIONS)) Draw.key(part(`${name}-key`), STYLES.methods[name]);
  Object.values(PREDICTIONS.random)[0].forEach((_, seed) => field("seed").add(new Option(`Seed ${seed}`, seed)));
  root.addEventListener("input", draw);
  root.addEventListener("submit", (event) => event.preventDefault());
  part("half").addEventListener("click", () => preset("f1", "threshold", 0.5));
  part("equal").addEventListener("click", () => preset("f1", "calls", 240));
  part("costs").addEventListener("click", () => preset("profit", "threshold", 1 / field("value").value));
  part("curves").addEventListener("pointerdown", (event) => {
    part("curves").setPointerCapture(event.pointerId);
    if (event.pointerType === "mouse") drag(event); // a finger may only be scrolling past
  });
  part("curves").addEventListener("pointermove", (event) => part("curves").hasPointerCapture(event.pointerId) && drag(event));
  part("curves").addEventListener("click", drag);
  new ResizeObserver(draw).observe(part("curves"));
  draw();
})();
