// One batch, a row at a time. A row's text only ever goes into textContent.
(() => {
  const $ = (id) => document.getElementById(id);
  const make = (tag, className, textContent = "") => Object.assign(document.createElement(tag), { className, textContent });
  const batch = JSON.parse($("data").textContent);
  const { rows, classes } = batch;
  const ids = rows.map(([id]) => id);
  const FEW = classes.length <= 10;
  const KEYS = classes.every(([name]) => /^\d$/.test(name)) ? classes.map(([name]) => name) : [..."1234567890"];
  const READING_MS = 400; // a second tap that comes sooner was meant for the row before

  const memory = Answering.memory("localStorage", `labeling-page:${batch.store}:${batch.from.mark}`);
  let state = { answers: [], history: [], changed: 0, saved: 0 }; // an answer is [id, label, comment]
  let [at, shownAt, isKept, matches] = [0, -Infinity, true, []]; // `at` is -1 once every row has a label

  const answerTo = (id) => state.answers.find((answer) => answer[0] === id) ?? [id, "", ""];
  const isOpen = (id) => !answerTo(id)[1];
  const isUnsaved = () => state.changed > state.saved;

  function nextOpen() {
    const later = ids.findIndex((id, n) => n > at && isOpen(id));
    return later < 0 ? ids.findIndex(isOpen) : later;
  }

  // Another tab may have answered since, so each change starts from what is stored.
  function change(edit) {
    state = (isKept && memory.read()) || state;
    edit();
    isKept = memory.write(state);
    drawProgress();
  }

  function put(answer) {
    state.answers = [...state.answers.filter(([id]) => id !== answer[0]), answer];
    state.changed = Math.max(Date.now(), state.changed + 1);
  }

  function answer(label) {
    if (at < 0 || performance.now() - shownAt < READING_MS) return;
    change(() => {
      const [id, before, comment] = answerTo(ids[at]);
      state.history.push([id, before]);
      put([id, label, comment]);
    });
    show(nextOpen(), `Row ${at + 1}: ${label}.`);
  }

  function undo() {
    let row = -1;
    change(() => {
      const [id, before] = state.history.pop() ?? [];
      row = ids.indexOf(id);
      if (row >= 0) put([id, before, answerTo(id)[2]]);
    });
    if (row >= 0) show(row, "Undone.");
  }

  function save() {
    change(() => (state.saved = state.changed));
    const from = JSON.stringify({ ...batch.from, time: state.changed });
    const lines = state.answers.filter(([, label, comment]) => label || comment).map((answer) => JSON.stringify(answer));
    const name = `${batch.title}-answers.json`;
    Answering.download(name, "application/json", `{"labeling_page": ${from},\n"answers": [\n${lines.join(",\n")}\n]}\n`);
    $("notice").textContent = `Look for ${name} among your downloads, and send that file back.`;
  }

  function show(row, done = "") {
    const hadFocus = $("page").contains(document.activeElement);
    const wasTyping = [$("search"), $("comment")].includes(document.activeElement);
    [at, shownAt] = [row, performance.now()];
    $("search").value = "";
    drawRow(done);
    drawClasses();
    if (!hadFocus) return;
    if (at < 0) $("finish").focus();
    else if (wasTyping || !document.activeElement.offsetParent || !$("desk").contains(document.activeElement) || document.activeElement.disabled) {
      $(wasTyping && !FEW ? "search" : "card").focus();
    }
  }

  function drawRow(done) {
    const [id, label, comment] = answerTo(ids[at]);
    const place = `Row ${at + 1} of ${rows.length} (id ${id})${label && `, answered ${label}`}`;
    $("place").replaceChildren(make("span", "", at < 0 ? "All rows have an answer" : place), " ", make("span", "quiet", done));
    const cells = (rows[at] ?? []).slice(1).map((text, n) => {
      const isText = n < batch.nTexts;
      const cell = make("div", isText ? "cell" : "cell small");
      if (!isText || batch.nTexts > 1) cell.append(make("span", "text quiet", batch.columns[n]));
      cell.append(Object.assign(make("p", "text", text || "(empty)"), { dir: "auto" }));
      return cell;
    });
    $("cells").replaceChildren(...(at < 0 ? [make("p", "", "Save the answers, and send back the file that you get.")] : cells));
    $("card").scrollTop = 0;
    $("comment").value = comment;
    $("asking").hidden = at < 0;
    $("skip").hidden = at < 0 || !batch.skip;
    $("finish").hidden = at >= 0;
    buttons.forEach((button, n) => button.setAttribute("aria-current", classes[n][0] === label));
  }

  function drawClasses() {
    if (FEW) return;
    const typed = $("search").value.trim();
    matches = typed ? findClasses(classes, typed) : [...classes.keys()];
    const hadFocus = $("classes").contains(document.activeElement);
    $("classes").replaceChildren(...matches.map((n) => buttons[n]));
    $("classes").scrollTop = 0;
    // Tab passes the list in one step, and the arrow keys go through it.
    buttons.forEach((button, n) => (button.tabIndex = n === matches[0] ? 0 : -1));
    buttons.forEach((button, n) => button.classList.toggle("first", Boolean(typed) && n === matches[0]));
    const best = matches.length ? `${matches.length} found. Enter answers ${classes[matches[0]][0]}.` : "No class fits.";
    $("found").textContent = typed ? best : "";
    if (hadFocus) $("card").focus();
  }

  function drawProgress() {
    const done = ids.filter((id) => !isOpen(id)).length;
    Object.assign($("progress"), { max: rows.length, value: done });
    $("count").textContent = `${done} of ${rows.length} answered.`;
    $("unsaved").textContent = !state.changed ? "" : isUnsaved() ? "Not saved to a file yet." : "Saved to a file.";
    $("undo").setAttribute("aria-disabled", !state.history.length);
    if (!isKept) $("notice").textContent = "This browser cannot remember your answers. Save before you close the page.";
    else if (isUnsaved()) $("notice").textContent = "";
    if ($("review").open) drawList();
  }

  function drawList() {
    const items = rows.map(([id, ...cells], row) => {
      const [, label, comment] = answerTo(id);
      const [item, button] = [make("li", ""), make("button", "")];
      const start = make("span", "start", cells.filter(Boolean).join(" · ").slice(0, 200));
      button.append(make("b", "text", label || "(no answer)"), " ", Object.assign(start, { dir: "auto" }));
      if (comment) button.append(" ", make("span", "text quiet", `Comment: ${comment}`));
      Answering.onClick(button, () => (show(row), $("card").focus()));
      item.append(button);
      return item;
    });
    $("list").replaceChildren(...items);
  }

  function onKey(event) {
    const { key, target } = event;
    if (target === $("comment")) return key === "Escape" && $(FEW ? "card" : "search").focus();
    if (!FEW) return onKeyAmongMany(event);
    // On some keyboards a digit needs Shift, so its place counts too.
    const n = KEYS.indexOf(/^\d$/.test(key) ? key : event.code.match(/^Digit(\d)$/)?.[1]);
    const action = { s: () => batch.skip && answer(batch.skip), u: undo, c: () => $("comment").focus() }[key.toLowerCase()];
    if (n >= 0 && n < classes.length) answer(classes[n][0]);
    else if (action) (event.preventDefault(), action());
  }

  function onKeyAmongMany(event) {
    const { key, target } = event;
    const [search, inList] = [$("search"), $("classes").contains(target)];
    if (key === "Enter" && target === search) {
      event.preventDefault(); // or it would also press the button that gets the focus
      if (search.value.trim() && matches.length) answer(classes[matches[0]][0]);
    } else if (key === "ArrowDown" && (inList || target === search)) {
      event.preventDefault();
      (inList ? target.nextElementSibling : $("classes").firstElementChild)?.focus();
    } else if (key === "ArrowUp" && inList) {
      event.preventDefault();
      (target.previousElementSibling ?? search).focus();
    } else if (/^\S$/u.test(key) && target !== search) search.focus();
  }

  function restore() {
    state = (isKept && memory.read()) || state;
    drawProgress();
  }

  const buttons = classes.map(([name, description], n) => {
    const button = make("button", "");
    if (FEW) button.setAttribute("aria-keyshortcuts", KEYS[n]);
    if (FEW) button.append(Object.assign(make("kbd", "", KEYS[n]), { ariaHidden: "true" }));
    button.append(make("b", "text", name), " ", make("span", "text quiet", description));
    Answering.onClick(button, () => answer(name));
    return button;
  });
  $("classes").append(...buttons);
  $("classes").className = FEW ? "" : "many";
  $("finder").hidden = FEW;
  document.title = $("title").textContent = batch.title;
  $("instructions").textContent = batch.instructions || `Choose the ${batch.target} of each row.`;
  $("keys").textContent = FEW
    ? `Keys: a class's number answers, ${batch.skip ? "S skips, " : ""}U undoes, C goes to the comment, and Esc leaves it.`
    : "Keys: type a few letters of a class, and press Enter. The arrow keys go through the list, and Tab leads to the comment and the buttons.";

  for (const [id, action] of Object.entries({ save, finish: save, undo, skip: () => answer(batch.skip) })) Answering.onClick($(id), action);
  Answering.onKey($("page"), onKey);
  $("search").addEventListener("input", drawClasses);
  $("comment").addEventListener("input", () => change(() => put([ids[at], answerTo(ids[at])[1], $("comment").value])));
  $("review").addEventListener("toggle", drawProgress);
  addEventListener("storage", restore);
  addEventListener("beforeunload", (event) => !isKept && isUnsaved() && event.preventDefault());

  change(() => {}); // shows at once whether this browser can remember
  at = ids.findIndex(isOpen);
  $("guide").open = !state.changed;
  drawRow("");
  drawClasses();
  $("page").hidden = false;
})();
