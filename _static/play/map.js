// What the maps of points share: a classifier's shading and boundary, and a cursor for the keyboard.
const Maps = (() => {
  const CELLS = 60;
  const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

  // The places in the unit square at which `shade` and `outline` need a probability.
  const GRID = Array.from({ length: (CELLS + 1) ** 2 }, (_, i) => ({
    x: (i % (CELLS + 1)) / CELLS,
    y: Math.floor(i / (CELLS + 1)) / CELLS,
  }));

  function shade(canvas, p, colors) {
    const tints = colors.map((hex) => [1, 3, 5].map((i) => parseInt(hex.slice(i, i + 2), 16)));
    const image = new ImageData(CELLS + 1, CELLS + 1);
    p.forEach((value, i) => {
      const strength = Math.abs(2 * value - 1) * (value > 0.5 ? 0.5 : 0.33);
      image.data.set([...tints[+(value > 0.5)].map((c) => 255 + strength * (c - 255)), 255], 4 * i);
    });
    canvas.width = canvas.height = CELLS + 1;
    canvas.getContext("2d").putImageData(image, 0, 0);
  }

  // The outline of the region where p is above one half, by marching squares. It closes just outside
  // the map, so that it can be filled or dashed.
  function outline(p, width, height) {
    const outside = (i, j) => Math.min(i, j) < 0 || Math.max(i, j) > CELLS;
    const excess = (i, j) => (outside(i, j) ? -1e-12 : p[j * (CELLS + 1) + i] - 0.5);
    const pieces = new Map();
    for (let j = -1; j <= CELLS; j++) {
      for (let i = -1; i <= CELLS; i++) {
        const nAbove = (excess(i, j) > 0) + (excess(i + 1, j) > 0) + (excess(i + 1, j + 1) > 0) + (excess(i, j + 1) > 0);
        if (nAbove % 4 === 0) continue; // most cells, and skipping them early keeps the keys quick
        const corners = [[i, j], [i + 1, j], [i + 1, j + 1], [i, j + 1]];
        const crossings = corners.flatMap(([x0, y0], k) => {
          const [x1, y1] = corners[(k + 1) % 4];
          const [a, b] = [excess(x0, y0), excess(x1, y1)];
          if (a > 0 === b > 0) return [];
          const t = a / (a - b);
          const place = [((x0 + t * (x1 - x0)) * width) / CELLS, ((y0 + t * (y1 - y0)) * height) / CELLS];
          return [{ edge: `${x0 + x1},${y0 + y1}`, enters: b > 0, place }];
        });
        crossings.forEach(({ edge, enters, place }, k) => {
          if (enters) pieces.set(edge, { place, next: crossings[(k + 1) % crossings.length].edge });
        });
      }
    }
    let path = "";
    for (let [edge] of pieces) {
      const loop = [];
      while (pieces.has(edge)) {
        const { place, next } = pieces.get(edge);
        pieces.delete(edge);
        loop.push(place);
        edge = next;
      }
      path += `M${loop.join("L")}Z`;
    }
    return path;
  }

  const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
  const nearest = (points, place) => Draw.best(points, (point) => -distance(point, place));

  // The next point in a direction, where a step sideways counts double.
  function step(points, from, [dx, dy]) {
    const ahead = (point) => (point.x - from.x) * dx + (point.y - from.y) * dy;
    const aside = (point) => Math.abs((point.x - from.x) * dy - (point.y - from.y) * dx);
    const candidates = points.filter((point) => ahead(point) > 0);
    return Draw.best(candidates, (point) => -ahead(point) - 2 * aside(point)) ?? from;
  }

  // An arrow key calls `move`. Enter and the space bar call `press`, if there is one.
  function onKeys(element, move, press) {
    element.addEventListener("keydown", (event) => {
      const [direction, pressing] = [ARROWS[event.key], press && ["Enter", " "].includes(event.key)];
      if (!direction && !pressing) return;
      event.preventDefault();
      event.stopPropagation(); // the theme turns the page on an arrow key
      if (direction) move(direction);
      else if (!event.repeat) press(); // a held key presses once
    });
  }

  return { GRID, distance, nearest, onKeys, outline, shade, step };
})();
