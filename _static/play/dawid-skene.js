// Chapter 14: the two steps of Dawid-Skene on a grid of answers.
const DawidSkene = (() => {
  const { button, count, list } = Movable;
  const NAMES = ["not negative", "negative"];
  const RATES = { hit: "Hit rate", alarm: "False alarm rate" };
  const sentences = TOY.answers.map((_, row) => row);
  const cells = sentences.flatMap((y) => TOY.labelers.map((_, x) => ({ x, y })));
  const each = (items, html) => items.map(html).join("");

  const { part, say, allow, onClick, highlight } = Movable.mount("dawid-skene", {
    title: "alternate the two steps",
    intro: "Press <i>Next step</i>, and watch the labelers' records (below) and the sentences' labels (on the right) correct each other. Tap an answer, or use the arrow keys and Enter, to flip it.",
    body: `
      ${Movable.steps(["1. Labels to records", "2. Records to labels"])}
      <div class="ground">
        <table class="answers" data-part="grid" aria-label="The answers, with a row for each sentence and a column for each labeler">
          <thead><tr>
            <th scope="col"><span class="visually-hidden">Sentence</span></th>
            ${each(TOY.labelers, (name) => `<th scope="col">${name}</th>`)}
            <th scope="col" class="majority">Majority vote</th><th scope="col" class="chance">Chance of<br>negative</th>
          </tr></thead>
          <tbody>${each(sentences, (y) => `<tr>
            <th scope="row">${y + 1}</th>
            ${each(TOY.labelers, (_, x) => `<td>${button(`answer-${y}-${x}`, "")}</td>`)}
            <td data-part="majority-${y}"></td><td class="chance" data-part="p-${y}"></td>
          </tr>`)}</tbody>
          <tfoot>${each(Object.entries(RATES), ([rate, words]) => `<tr>
            <td></td>${each(TOY.labelers, (_, x) => `<td class="rate" data-part="${rate}-${x}"></td>`)}
            <th scope="row" colspan="2">${words}</th>
          </tr>`)}</tfoot>
        </table>
        ${Movable.key({ [NAMES[0]]: Movable.rowIcon(0), [NAMES[1]]: Movable.rowIcon(1), overruled: "<b>≠&nbsp;</b>" })}
      </div>
      <div class="controls">
        <div class="actions">${button("back", "Back")}${button("next", "Next step")}${button("end", "To the end")}${button("reset", "Start over")}</div>
      </div>`,
  });
  const buttonAt = ({ x, y }) => part(`answer-${y}-${x}`);
  let [answers, states, step, cursor] = [[], [], 0, cells[0]];

  const isOver = () => step === states.length - 1;
  // Rounding errors must not break a tie, which counts as "not negative".
  const label = (p) => +(p > 0.5 + 1e-9);
  const majority = (row) => label(Draw.mean(answers[row]));
  const overruled = () => sentences.filter((row) => label(states[step].p[row]) !== majority(row));
  const guess = (value) => `${Movable.rowIcon(value, true)}<span class="visually-hidden">${NAMES[value]}</span>`;
  const meter = (share) => `<span class="meter">${share.toFixed(2)}<span class="bar" style="--share: ${share}"></span></span>`;

  function recordsNews({ hit, alarm }) {
    if (hit[0] === null) return "No sentence counts as negative, so there are no hit rates.";
    if (alarm[0] === null) return "Every sentence counts as negative, so there are no false alarm rates.";
    const gaps = hit.map((rate, x) => Math.round(100 * Math.abs(rate - alarm[x])));
    const [widest, narrowest] = [Math.max(...gaps), Math.min(...gaps)];
    const withGap = (gap) => list(TOY.labelers.filter((_, x) => gaps[x] === gap));
    if (widest === narrowest) return "The gap between the two rates is the same for every labeler.";
    return `The gap between the two rates is widest for ${withGap(widest)}, whose answers tell the most, and narrowest for ${withGap(narrowest)}.`;
  }

  function news(cause) {
    const [{ p, record }, round] = [states[step], Math.ceil(step / 2)];
    if (step === 0) return `${cause} Each sentence starts with its share of negative votes, since nobody has a record yet.`;
    if (step % 2) return `${cause || `Round ${round} estimates the records.`} ${recordsNews(record)}`;
    const rows = overruled().map((row) => row + 1);
    const verdict = rows.length
      ? `The model overrules the majority on sentence${rows.length > 1 ? "s" : ""} ${list(rows)}.`
      : "The model agrees with the majority on every sentence.";
    if (isOver()) return `${cause} After ${count(round, "round")}, hardly anything changes. ${verdict}`;
    if (cause) return `${cause} ${verdict}`;
    const before = states[step - 1].p;
    const moved = Draw.best(sentences, (row) => Math.abs(p[row] - before[row]));
    const [from, to] = [before[moved].toFixed(2), p[moved].toFixed(2)];
    const change = from === to ? "None moves by as much as 0.01" : `Sentence ${moved + 1} moves most, from ${from} to ${to}`;
    return `Round ${round} estimates the labels. ${change}. ${verdict}`;
  }

  function show(number, cause = "") {
    step = number;
    const { p, record } = states[step];
    for (const cell of cells) {
      const answer = answers[cell.y][cell.x];
      buttonAt(cell).innerHTML = Movable.rowIcon(answer);
      buttonAt(cell).setAttribute("aria-label", `${TOY.labelers[cell.x]} calls sentence ${cell.y + 1} ${NAMES[answer]}`);
      buttonAt(cell).classList.toggle("flipped", answer !== TOY.answers[cell.y][cell.x]);
    }
    for (const row of sentences) {
      const differs = overruled().includes(row) ? `<b class="differs">≠</b>` : "";
      part(`majority-${row}`).innerHTML = guess(majority(row)) + differs;
      part(`p-${row}`).innerHTML = guess(label(p[row])) + meter(p[row]);
    }
    for (const rate of Object.keys(RATES)) {
      TOY.labelers.forEach((_, x) => {
        const value = record?.[rate][x] ?? null;
        part(`${rate}-${x}`).innerHTML = value === null ? "?" : meter(value);
      });
    }
    part("grid").dataset.changed = step === 0 ? "" : step % 2 ? "records" : "labels";
    highlight(step === 0 ? null : (step - 1) % 2);
    allow("back", step > 0);
    for (const name of ["next", "end"]) allow(name, !isOver());
    say(news(cause).trim());
  }

  // The grid is one stop for the Tab key.
  function pointAt(cell) {
    cursor = cell;
    for (const other of cells) buttonAt(other).tabIndex = other === cell ? 0 : -1;
  }

  // The reader stays at the same step, or at the end, to see what the flip does there.
  function flip({ x, y }) {
    const wasOver = isOver();
    answers[y][x] = 1 - answers[y][x];
    states = Crowd.run(answers);
    show(Math.min(wasOver ? Infinity : step, states.length - 1), "You flipped an answer.");
  }

  function reset() {
    answers = structuredClone(TOY.answers);
    states = Crowd.run(answers);
    show(0);
  }

  for (const cell of cells) {
    buttonAt(cell).addEventListener("click", () => flip(cell));
    buttonAt(cell).addEventListener("focus", () => pointAt(cell));
  }
  Maps.onKeys(part("grid"), (direction) => buttonAt(Maps.step(cells, cursor, direction)).focus());
  onClick("next", () => show(step + 1));
  onClick("back", () => show(step - 1));
  onClick("end", () => show(states.length - 1));
  onClick("reset", reset);
  pointAt(cursor);
  reset();

  return { state: () => states[step] };
})();
