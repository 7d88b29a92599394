// Turns each exercise into an editor with a Check button, or says why it cannot run here.
(() => {
  const NEEDS_THE_NOTEBOOK = "This exercise needs the notebook, because it uses the chapter's data and more than NumPy.";
  const ON_A_DISK = `To solve this exercise on the page, open the site with <code>make serve</code>, or run
    <code>python -m http.server</code> in its folder. A browser does not run Python for a page that is opened from a disk.`;
  const NOT_BUILT = "This copy of the site was built without Python, so solve this exercise in the notebook.";
  const NO_NOTEBOOK = "The notebook could not be fetched. Check your connection.";
  const CONTROLS = `
    <div class="actions">
      <button type="button" data-practice="check">Check</button>
      <button type="button" data-practice="stop" hidden>Stop</button>
      <button type="button" data-practice="outdent" aria-label="Indent less">⇤</button>
      <button type="button" data-practice="indent" aria-label="Indent more">⇥</button>
      <button type="button" data-practice="try" hidden></button>
      <button type="button" data-practice="reset">Reset</button>
      <button type="button" data-practice="download">Download my notebook</button>
    </div>
    <progress data-practice="progress" aria-label="Loading Python" hidden></progress>
    <p class="feedback" data-practice="verdict" role="status"></p>
    <p class="feedback" data-practice="unsaved" role="alert" hidden>This browser is not saving your code. Download your notebook to keep it.</p>
    <div class="printed" data-practice="output" role="group" aria-label="Output" tabindex="0"></div>
    <div class="printed" data-practice="traceback" role="group" aria-label="Error" tabindex="0"></div>
    <p class="help" data-practice="help">
      Edit the code above, where NumPy is <code>np</code>. Check also shows what it prints. To call your function, add a line without indentation.
      <span class="keys">Shift+Enter checks too. To leave the editor, press Escape and then Tab.</span>
    </p>`;

  // The checks put names in backticks.
  const withNames = (text) => text.split(/`(.+?)`/).map((piece, i) => (i % 2 ? element("code", { textContent: piece }) : piece));

  function explain(cell, innerHTML, { links }) {
    const note = element("div", { className: "practice-note" });
    note.append(element("p", { innerHTML }));
    if (links) note.append(document.querySelector("article .buttons").cloneNode(true));
    note.querySelector("a[download]")?.addEventListener("click", bringTheCodeAlong);
    cell.before(note);
  }

  function bringTheCodeAlong(event) {
    if (ownCodes().every((code) => code === null)) return;
    event.preventDefault();
    downloadNotebook(ownCodes()).catch(() => alert(NO_NOTEBOOK));
  }

  // Returns a function that gives the student's code, or null while that is still the starter.
  function makeSolvable(cell) {
    const checkCell = cell.nextElementSibling;
    const [starter, check] = [cell, checkCell].map((each) => each.querySelector("pre").textContent);
    const [, name] = check.match(/"(.+?)"/);
    const item = Progress.exercise(name);

    const panel = element("div", { className: "practice", role: "group", ariaLabel: `Exercise ${name}`, innerHTML: CONTROLS });
    checkCell.replaceWith(panel);
    const part = (key) => panel.querySelector(`[data-practice="${key}"]`);
    const [, tryOut] = starter.match(/^def (try_\w+\(\))/m) ?? [];
    Object.assign(part("try"), { hidden: !tryOut, textContent: `Run ${tryOut}` });
    part("help").id = `help-${name}`;

    let running = null;
    let work; // { code, solvedWith, beforeReset }, each of which may be missing
    const box = CodeBox(cell.querySelector("pre"), {
      attributes: { "aria-label": `Your code for exercise ${name}`, "aria-describedby": part("help").id },
      onEdit() {
        keep({ code: ownCode(), beforeReset: null });
        if (!running && part("verdict").dataset.outcome !== "wrong") sayIfSolved(); // advice stays in view
      },
    });
    const ownCode = () => (box.code === starter ? null : box.code);

    function keep(changes) {
      Object.assign(work, changes);
      part("unsaved").hidden = Progress.save(item, changes);
      labelReset();
    }

    function labelReset() {
      part("reset").textContent = work.beforeReset ? "Undo the reset" : "Reset";
    }

    function say(text, outcome = "") {
      // A screen reader would read the same words out again.
      if (part("verdict").textContent !== text) part("verdict").replaceChildren(...withNames(text));
      part("verdict").dataset.outcome = outcome;
    }

    function sayIfSolved() {
      if (!work.solvedWith) say("");
      else if (work.solvedWith === box.code) say("You have solved this exercise.", "right");
      else say("You solved this exercise before, with other code.");
    }

    function showWork(stored) {
      work = stored;
      box.code = work.code ?? starter;
      part("output").textContent = part("traceback").textContent = "";
      sayIfSolved();
      labelReset();
    }

    function showLoading(share) {
      Object.assign(part("progress"), { hidden: false, value: share });
      say(share < 1 ? "Downloading Python, which then runs in your browser…" : "Starting Python…");
    }

    function showRunning() {
      part("progress").hidden = true;
      say("Running…");
    }

    async function run(lastLine) {
      if (running) return;
      const { code } = box;
      running = new AbortController();
      part("stop").hidden = false;
      part("output").textContent = part("traceback").textContent = "";
      say("Waiting for Python…");
      const { verdict, isCorrect, traceback } = await Python.run(
        { starter, code: lastLine ? `${code}\n${lastLine}` : code, check },
        { signal: running.signal, onProgress: showLoading, onStart: showRunning, onOutput: (text) => part("output").append(text) },
      );
      running = null;
      if (document.activeElement === part("stop")) part("check").focus();
      part("stop").hidden = part("progress").hidden = true;
      part("traceback").textContent = traceback ?? "";
      say(verdict, isCorrect ? "right" : "wrong");
      if (isCorrect) keep({ solvedWith: code });
    }

    function reset() {
      running?.abort();
      const { code = null, solvedWith = null, beforeReset } = work;
      if (beforeReset) keep({ ...beforeReset, beforeReset: null });
      else if (code !== null || solvedWith) keep({ code: null, solvedWith: null, beforeReset: { code, solvedWith } });
      showWork(work);
    }

    const actions = {
      check: () => run(),
      try: () => run(tryOut),
      stop: () => running?.abort(),
      download: () => downloadNotebook(ownCodes()).catch(() => say(NO_NOTEBOOK, "wrong")),
      indent: box.indent,
      outdent: box.outdent,
      reset,
    };
    for (const [key, act] of Object.entries(actions)) part(key).addEventListener("click", act);
    // A phone would close its keyboard if these took the focus.
    for (const key of ["indent", "outdent"]) part(key).addEventListener("mousedown", (event) => event.preventDefault());

    function runOnShortcut(event) {
      if (event.key !== "Enter" || !(event.shiftKey || event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      event.stopPropagation();
      run();
    }
    cell.addEventListener("keydown", runOnShortcut, { capture: true });

    Progress.watch(item, showWork);
    return ownCode;
  }

  const ownCodes = () => codes.map((code) => code());
  const codes = [...document.querySelectorAll("article .cell.tag_exercise")].map((cell) => {
    if (!cell.matches(".tag_numpy-only")) explain(cell, NEEDS_THE_NOTEBOOK, { links: true });
    else if (!PRACTICE.downloads) explain(cell, NOT_BUILT, { links: true });
    else if (!Progress.canRunPython) explain(cell, ON_A_DISK, { links: false });
    else return makeSolvable(cell);
    return () => null;
  });
})();
