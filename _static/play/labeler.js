// The page "Be the labeler".
(() => {
  const root = document.getElementById("labeler");
  const part = (name) => root.querySelector(`[data-part="${name}"]`);
  const memory = Answering.memory("sessionStorage", `labeler:${SENTENCES.map(({ id }) => id)}`);
  const reading = Answering.reading(part("card"));
  const SIGNS = { "-1": ["negative", "−"], 0: ["neutral", "0"], 1: ["positive", "+"] };

  // An answer is true for "negative". The code is drawn when the results are shown, and ends the labeling.
  let state = { answers: [], code: null, saved: false };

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
    part("sentence").textContent = SENTENCES[done]?.text ?? "That was the last sentence. Once you see the results, you cannot change your answers.";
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
      li.querySelector(".ratings").append(element("span", { className, textContent }));
    }
    const [raters, you, model] = li.querySelector(".votes").children;
    raters.textContent = `${siding(sentence, true)} of ${sentence.ratings.length} say negative.`;
    you.textContent = `You: ${word(answer)}.`;
    model.textContent = `LLM: ${word(sentence.model)}.`;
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
      `${percent(mean(rows.you[0]))} of the ratings agree with you, and you were outvoted on ` +
      `${outvoted || "none"} of the ${SENTENCES.length} sentences. ` +
      `Nobody can score above ${percent(best)}, because the raters disagree with each other.`;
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

  function answer(negative, event) {
    if (state.answers.length === SENTENCES.length || !reading.allowsAnswer()) return;
    change({ answers: [...state.answers, negative] });
    if (!part("reveal").hidden) part("reveal").focus();
    else if (event.detail) root.focus({ preventScroll: true }); // or Space would press the clicked button again
  }

  function undo() {
    change({ answers: state.answers.slice(0, -1) });
    if (part("undo").disabled) part("yes").focus();
  }

  function reveal() {
    if (!reading.allowsAnswer()) return;
    // Letters only, which no spreadsheet takes for a number or a date.
    const letters = [...crypto.getRandomValues(new Uint8Array(8))].map((n) => "bcdfghjklmnpqrst"[n % 16]);
    change({ code: letters.join("") });
    part("verdict").focus();
  }

  function save() {
    const rows = SENTENCES.map(({ id }, i) => `${id},${word(state.answers[i])},${state.code}\r\n`);
    Answering.download(`be-the-labeler-${state.code}.csv`, "text/csv", `id,label,labeler\r\n${rows.join("")}`);
    change({ saved: true });
  }

  function again() {
    if (!state.saved && !confirm("You have not saved your answers. Erase them and start over?")) return;
    change({ answers: [], code: null, saved: false });
    reading.start();
    part("asking").scrollIntoView({ block: "center" });
    part("yes").focus();
  }

  const actions = { yes: (event) => answer(true, event), no: (event) => answer(false, event), reveal, save, again };
  for (const [name, action] of Object.entries(actions)) Answering.onClick(part(name), action);
  part("undo").addEventListener("click", undo); // every click counts, however quick
  Answering.onKey(root, (event) => ["1", "2"].includes(event.key) && answer(event.key === "1", event));
  addEventListener("pageshow", restore); // Back may bring a page that is older than the answers
  part("coins").append(...SENTENCES.map(() => document.createElement("i")));
  restore();
})();
