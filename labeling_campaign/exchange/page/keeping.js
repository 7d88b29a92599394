// A batch's answers, as this browser keeps them. An answer is [id, label, comment].
// A row stays listed once it has been touched, so that an undo reaches the saved file too.
function keepAnswers(batch) {
  const [LABEL, COMMENT] = [1, 2];
  const UNSAVED = null;
  const ids = new Set(batch.rows.map(([id]) => id));

  // A campaign that starts over has a new store. A page that names none goes on with the last one.
  const lastStore = Answering.memory("localStorage", `labeling-page:${batch.from.mark}`);
  if (batch.store) lastStore.write(batch.store);
  const memory = Answering.memory("localStorage", `labeling-page:${batch.from.mark}:${batch.store ?? lastStore.read()}`);

  // `changed` is the time of the last change, and `saved` is what that was at the last save.
  // `savedAt` has the time of the file that holds a label or comment, and `named` the time in the last file's name.
  let state = { answers: [], history: [], changed: 0, saved: 0, savedAt: {}, named: 0 };
  let isKept = true;

  const keyOf = (id, part) => `${part}:${id}`;
  const answerTo = (id) => state.answers.find((answer) => answer[0] === id) ?? [id, "", ""];
  const isUnsaved = () => state.changed > state.saved;
  // A page that was written again may lack some of the rows that were answered.
  const lastStep = () => state.history.map(([id]) => ids.has(id)).lastIndexOf(true);

  function refresh() {
    state = (isKept && memory.read()) || state;
    if (state.savedAt) return;
    // Older pages kept one time for all answers.
    const time = isUnsaved() ? UNSAVED : state.saved;
    const keys = state.answers.flatMap(([id]) => [keyOf(id, LABEL), keyOf(id, COMMENT)]);
    state.savedAt = Object.fromEntries(keys.map((key) => [key, time]));
    state.named = 0;
  }

  // Another tab may have answered since, so each change starts from what is stored.
  const stored = (edit) => (...values) => {
    refresh();
    const result = edit(...values);
    isKept = memory.write(state);
    return result;
  };

  function put(id, part, text, savedAt) {
    const answer = [...answerTo(id)];
    answer[part] = text;
    state.answers = [...state.answers.filter(([other]) => other !== id), answer];
    state.savedAt[keyOf(id, part)] = savedAt;
  }

  // Time never goes back here, whatever the clock does.
  function noteChange() {
    state.changed = Math.max(Date.now(), state.changed + 1);
  }

  function noteAllSaved() {
    state.saved = state.changed;
    for (const key of Object.keys(state.savedAt)) state.savedAt[key] ??= state.changed;
  }

  function label(id, name) {
    state.history.push([id, answerTo(id)[LABEL]]);
    put(id, LABEL, name, UNSAVED);
    noteChange();
  }

  function comment(id, text) {
    put(id, COMMENT, text, UNSAVED);
    noteChange();
  }

  // Returns the row's id, if there was something to undo.
  function undo() {
    if (lastStep() < 0) return undefined;
    const [[id, before]] = state.history.splice(lastStep(), 1);
    put(id, LABEL, before, UNSAVED);
    noteChange();
    return id;
  }

  // A file's `time` is that of the last change, so that saving old answers again does not make them new.
  function save() {
    noteAllSaved();
    state.named = Math.max(Date.now(), state.changed, state.named + 1000); // a name shows whole seconds
    return { time: state.changed, named: state.named, answers: state.answers };
  }

  // What is not saved yet stays, since it exists nowhere else. Otherwise the later file decides.
  function takeIfLater(id, part, text, time) {
    const savedAt = state.savedAt[keyOf(id, part)];
    if (savedAt === UNSAVED || savedAt > time) return;
    const isNewLabel = part === LABEL && text !== answerTo(id)[LABEL];
    if (isNewLabel) state.history = state.history.filter(([other]) => other !== id); // Undo would bring back an older one
    put(id, part, text, time);
  }

  // Returns the ids of the rows where this browser's answer stays, and differs from the file's.
  function load({ time, named, answers }) {
    const fingerprint = () => JSON.stringify(state.answers.map((answer) => JSON.stringify(answer)).sort());
    const before = fingerprint();
    for (const answer of answers) {
      for (const part of [LABEL, COMMENT]) takeIfLater(answer[0], part, answer[part], time);
    }
    const differing = answers.filter((answer) => JSON.stringify(answer) !== JSON.stringify(answerTo(answer[0])));
    const fileHasAll = !differing.length && answers.length === state.answers.length;

    state.named = Math.max(state.named, named, time);
    state.changed = Math.max(state.changed, time + 1); // the next save has to outrank this file
    if (fileHasAll) noteAllSaved();
    else if (fingerprint() !== before) noteChange();
    return differing.map(([id]) => id);
  }

  stored(() => {})(); // shows at once whether this browser can remember
  return {
    answerTo,
    refresh,
    isUnsaved,
    isKept: () => isKept,
    isUntouched: () => !state.answers.length,
    canUndo: () => lastStep() >= 0,
    label: stored(label),
    comment: stored(comment),
    undo: stored(undo),
    save: stored(save),
    load: stored(load),
  };
}
