// What the movable pictures in the chapters share: their frame, and the schematics' way to draw a row.
// tools/book/movable.py supplies TOY and COLORS.
const Movable = (() => {
  const CLASSES = ["no", "yes"];
  const PURSE = `<span class="purse"><span class="coins" data-part="coins" aria-hidden="true"></span><b data-part="left"></b></span>`;

  const button = (name, words) => `<button type="button" data-part="${name}">${words}</button>`;
  const steps = (names) => `<ol class="steps">${names.map((name) => `<li>${name}</li>`).join("")}</ol>`;
  const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;
  const list = (items) => new Intl.ListFormat("en-US").format(items.map(String));
  const percent = (share) => `${Math.round(100 * share)}%`;

  function mount(name, { title, intro, body }) {
    const root = document.createElement("div");
    Object.assign(root, { id: `movable-${name}`, className: "play movable" });
    root.setAttribute("role", "group");
    root.setAttribute("aria-labelledby", `${root.id}-title`);
    for (const [key, color] of Object.entries(COLORS)) root.style.setProperty(`--${key}`, color);
    root.innerHTML = `
      <p class="name" id="${root.id}-title"><b>Try it: ${title}</b></p>
      <p class="intro">${intro}</p>
      ${body}
      <p class="status" data-part="status" role="status" aria-live="polite"></p>`;
    const still = document.getElementById(`schematic-${name}`);
    (still.closest("p") ?? still.closest("a") ?? still).after(root);

    const part = (key) => root.querySelector(`[data-part="${key}"]`);
    return {
      part,
      say: (words) => (part("status").textContent = words),
      // A button that is `disabled` would drop the keyboard's focus.
      allow: (key, allowed) => part(key).setAttribute("aria-disabled", !allowed),
      onClick: (key, act) =>
        part(key).addEventListener("click", () => part(key).getAttribute("aria-disabled") === "true" || act()),
      highlight: (step) =>
        root.querySelectorAll(".steps li").forEach((item, i) => item.setAttribute("aria-current", i === step && "step")),
    };
  }

  // Clears a picture. It is drawn at the size that it has on the screen, so that its marks stay legible.
  function clear(svg) {
    svg.replaceChildren();
    const { width, height } = svg.getBoundingClientRect();
    return { width, height, zoom: Math.min(1.3, Math.max(1, Math.sqrt(width / 340))) };
  }

  // Returns the function that places a row's features in a picture, with a margin around all of X.
  function fitInto(X, { width, height }, margin) {
    const [x, y] = [width, height].map((size, axis) => {
      const values = X.map((features) => features[axis]);
      const [low, high] = [Math.min(...values), Math.max(...values)];
      return (value) => margin + ((size - 2 * margin) * (value - low)) / (high - low);
    });
    return ([u, v]) => ({ x: x(u), y: y(v) });
  }

  // A circle for no, a triangle for yes and a gray dot for no label (-1). A guess is pale.
  function row(svg, { x, y }, label, r, guessed = false) {
    if (label < 0) return Draw.marker(svg, "o", x, y, 0.55 * r, { fill: COLORS.gray });
    const look = { fill: COLORS[CLASSES[label] + (guessed ? "-wash" : "")], stroke: COLORS.ink };
    return Draw.marker(svg, "o^"[label], x, y, r, { ...look, class: `${guessed ? "guess" : "label"} ${CLASSES[label]}` });
  }

  const ring = (svg, { x, y }, r, color = COLORS.chosen) =>
    Draw.marker(svg, "o", x, y, r, { fill: "none", stroke: color, "stroke-width": 2.5, class: "ring" });

  const cross = (svg, { x, y }, r, color) =>
    Draw.add(svg, "path", {
      d: `M${x - r},${y - r}l${2 * r},${2 * r}m0,${-2 * r}l${-2 * r},${2 * r}`,
      stroke: color, "stroke-width": 2.5, "stroke-linecap": "round", class: "cross",
    });

  // A mark as HTML, for a key or a table. `draw` gets an svg and its center.
  function icon(draw) {
    const svg = Draw.add(document.createElement("div"), "svg", { class: "icon", viewBox: "-10 -10 20 20", "aria-hidden": true });
    draw(svg, { x: 0, y: 0 });
    return svg.outerHTML;
  }

  const rowIcon = (label, guessed) => icon((svg, center) => row(svg, center, label, 7, guessed));
  const key = (entries) =>
    `<p class="legend">${Object.entries(entries).map(([words, mark]) => `<span>${mark}${words}</span>`).join("")}</p>`;

  // The point that a click or a tap was meant for, if any is close.
  function pointUnder(event, svg, points) {
    const box = svg.getBoundingClientRect();
    const place = { x: event.clientX - box.left, y: event.clientY - box.top };
    const point = Maps.nearest(points, place);
    return Maps.distance(point, place) < 36 ? point : null;
  }

  return { CLASSES, PURSE, button, clear, count, cross, fitInto, icon, key, list, mount, percent, pointUnder, ring, row, rowIcon, steps };
})();
