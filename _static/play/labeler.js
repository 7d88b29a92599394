// The page "Be the labeler".
(() => {
  const root = document.getElementById("labeler");
  const part = (name) => root.querySelector(`[data-part="${name}"]`);
  const memory = Answering.memory("sessionStorage", `labeler:${SENTENCES.map(({ id }) => id)}`);
  const SIGNS = { "-1": ["negative", "−"], 0: ["neutral", "0"], 1: ["positive", "+"] };

  // An answer is true for "negative". The code is drawn when the results are shown, and ends the labeling.
  let state = { answers: [], code: null };

  const word = (negative) => (negative ? "negative" : "not negative");
  const percent = (share) => `${Math.round(100 * share)}%`;
  const mean = (value) => SENTENCES.reduce((sum, s, i) => sum + value(s, i), 0) / SENTENCES.length;
  const siding = ({ ratings }, negative) => ratings.filter((rating) => rating < 0 === negative).length;
  const support = (sentence, negative) => siding(sentence, negative) / sentence.ratings.length;

  function pairsThatAgree(sentence) {
    const pairs = (n) => n * (n - 1);
    return (pairs(siding(sentence, true)) + pairs(siding(sentence, false))) / pairs(sentence.ratings.length);
  }

  function drawQuestion() {
    const [done, total] = [state.answers.length, SENTENCES.length];
    part("count").textContent = done < total ? `Sentence ${done + 1} of ${total}` : `All ${total} labeled`;
    part("sentence").textContent = SENTENCES[done]?.text ?? "That was the last one. Once you look, your answers are final.";
    [...part("coins").children].forEach((coin, i) => coin.classList.toggle("spent", i >= done));
    part("yes").hidden = part("no").hidden = done === total;
    part("reveal").hidden = done < total;
    part("undo").disabled = done === 0;
  }

  function item({ sentence, answer }) {
    const li = part("item").content.cloneNode(true);
    li.querySelector(".sentence").textContent = sentence.text;
    for (const rating of sentence.ratings) {
      const [className, textContent] = SIGNS[Math.sign(rating)];
      li.querySelector(".ratings").append(Object.assign(document.createElement("span"), { className, textContent }));
    }
    const [raters, you, model] = li.querySelector(".votes").children;
    raters.textContent = `${siding(sentence, true)} of ${sentence.ratings.length} say negative.`;
    you.textContent = `You: ${word(answer)}.`;
    model.textContent = `Model: ${word(sentence.model)}.`;
    return li;
  }

  function drawResults() {
    const { answers } = state;
    const rows = {
      you: [(s, i) => support(s, answers[i]), (s, i) => answers[i]],
      rater: [pairsThatAgree, (s) => support(s, true)],
      model: [(s) => support(s, s.model), (s) => s.model],
    };
    for (const [name, values] of Object.entries(rows)) {
      values.forEach((value, i) => (part(name).cells[i + 1].textContent = percent(mean(value))));
    }
    const pairs = SENTENCES.map((sentence, i) => ({ sentence, answer: answers[i], share: support(sentence, answers[i]) }));
    const outvoted = pairs.filter(({ share }) => share < 0.5).length;
    const best = mean((s) => Math.max(support(s, true), support(s, false)));
    part("verdict").textContent =
      `${percent(mean(rows.you[0]))} of the ratings are on your side, and you were outvoted on ` +
      `${outvoted || "none"} of the ${SENTENCES.length} sentences. ` +
      `Nobody can pass ${percent(best)}, because the raters disagree with each other.`;
    part("list").replaceChildren(...pairs.sort((a, b) => a.share - b.share).map(item));
  }

  function draw() {
    part("asking").hidden = Boolean(state.code);
    part("results").hidden = !state.code;
    (state.code ? drawResults : drawQuestion)();
  }

  function change(changes) {
    state = { ...state, ...changes };
    memory.write(state);
    draw();
  }

  function restore() {
    state = memory.read() ?? state;
    draw();
  }

  function answer(negative) {
    if (state.answers.length === SENTENCES.length) return;
    change({ answers: [...state.answers, negative] });
    part(part("reveal").hidden ? (negative ? "yes" : "no") : "reveal").focus();
  }

  function undo() {
    change({ answers: state.answers.slice(0, -1) });
    if (part("undo").disabled) part("yes").focus();
  }

  function reveal() {
    // Letters only, which no spreadsheet takes for a number or a date.
    const letters = [...crypto.getRandomValues(new Uint8Array(8))].map((n) => "bcdfghjklmnpqrst"[n % 16]);
    change({ code: letters.join("") });
    part("verdict").focus();
  }

  function save() {
    const rows = SENTENCES.map(({ id }, i) => `${id},${word(state.answers[i])},${state.code}\r\n`);
    Answering.download(`be-the-labeler-${state.code}.csv`, "text/csv", `id,label,labeler\r\n${rows.join("")}`);
  }

  function again() {
    change({ answers: [], code: null });
    part("asking").scrollIntoView({ block: "center", behavior: "instant" });
    part("yes").focus();
  }

  const actions = { yes: () => answer(true), no: () => answer(false), undo, reveal, save, again };
  for (const [name, action] of Object.entries(actions)) Answering.onClick(part(name), action);
  Answering.onKey(root, ({ key }) => ["1", "2"].includes(key) && answer(key === "1"));
  addEventListener("pageshow", restore); // Back may bring a page that is older than the answers
  part("coins").append(...SENTENCES.map(() => document.createElement("i")));
  restore();
})();
