// What the maps and charts are drawn with.
const Draw = (() => {
  const DASHES = { "-": "none", "--": "7 4" };

  function add(parent, tag, attributes = {}, text = "") {
    const shape = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
    shape.textContent = text;
    return parent.appendChild(shape);
  }

  // Matplotlib's markers, under its names for them.
  function marker(parent, shape, x, y, r, attributes) {
    const a = (2 * r) / 3;
    const d = {
      o: `m${-r},0a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0`,
      s: `m${-r},${-r}h${2 * r}v${2 * r}h${-2 * r}z`,
      "^": `m0,${-1.3 * r}l${1.25 * r},${2.2 * r}h${-2.5 * r}z`,
      D: `m0,${-1.3 * r}l${1.3 * r},${1.3 * r}l${-1.3 * r},${1.3 * r}l${-1.3 * r},${-1.3 * r}z`,
      P: `m${-a / 2},${-r}h${a}v${a}h${a}v${a}h${-a}v${a}h${-a}v${-a}h${-a}v${-a}h${a}z`,
    }[shape];
    return add(parent, "path", { d: `M${x},${y}${d}`, ...attributes });
  }

  function key(svg, { color, marker: shape, linestyle }) {
    svg.setAttribute("viewBox", "0 0 34 18");
    add(svg, "path", { d: "M2,9H32", stroke: color, "stroke-width": 2.5, "stroke-dasharray": DASHES[linestyle] });
    marker(svg, shape, 17, 9, 5, { fill: color });
  }

  // Drawn at the size that it has on the screen, so that its text stays legible on a phone.
  function chart(svg, { xTicks, yTicks, xLabel, yLabel, yFormat = String }) {
    const { width, height } = svg.getBoundingClientRect();
    const [left, right, top, bottom] = [yLabel ? 66 : 48, width - 20, 14, height - 44];
    const scale = (ticks, from, to) => (v) => from + ((to - from) * (v - ticks[0])) / (ticks.at(-1) - ticks[0]);
    const [x, y] = [scale(xTicks, left, right), scale(yTicks, bottom, top)];
    svg.replaceChildren();
    for (const tick of yTicks) {
      add(svg, "path", { d: `M${left},${y(tick)}H${right}`, stroke: "#e2e2e2" });
      add(svg, "text", { x: left - 8, y: y(tick) + 4, "text-anchor": "end" }, yFormat(tick));
    }
    for (const tick of xTicks) add(svg, "text", { x: x(tick), y: bottom + 18, "text-anchor": "middle" }, tick);
    add(svg, "text", { x: (left + right) / 2, y: bottom + 36, "text-anchor": "middle" }, xLabel);
    add(svg, "text", { transform: `translate(18,${(top + bottom) / 2}) rotate(-90)`, "text-anchor": "middle" }, yLabel);
    return {
      x, y, top, bottom,
      valueAt: (pixel) => xTicks[0] + ((pixel - left) / (right - left)) * (xTicks.at(-1) - xTicks[0]),
      line(points, { color, linestyle }) {
        const shown = points.filter(([, v]) => !Number.isNaN(v)).map(([u, v]) => `${x(u)},${y(v)}`);
        const look = { fill: "none", stroke: color, "stroke-width": 2.5, "stroke-dasharray": DASHES[linestyle] };
        add(svg, "polyline", { points: shown.join(" "), "stroke-linejoin": "round", ...look });
      },
      dot(u, v, look) {
        if (!Number.isNaN(v)) marker(svg, look.marker, x(u), y(v), 6, { fill: look.color, stroke: "white" });
      },
    };
  }

  function purse(coins, words, left, budget) {
    const coin = (_, i) => element("i", { className: i < left ? "" : "spent" });
    coins.replaceChildren(...Array.from({ length: budget }, coin));
    words.textContent = `USD ${left} left`;
  }

  const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

  const best = (items, score) => {
    const scores = items.map(score);
    return items[scores.indexOf(Math.max(...scores))];
  };

  return { add, best, chart, key, marker, mean, purse };
})();
