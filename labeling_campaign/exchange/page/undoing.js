// Ctrl+Z, or Cmd+Z on a Mac, undoes an answer unless there is typing for it to undo.
function onUndoKey(search, comment, undo) {
  let wasErased = false; // an empty search box may still have text to bring back
  search.addEventListener("input", (event) => (wasErased = Boolean(event.inputType?.startsWith("delete"))));

  document.addEventListener("keydown", (event) => {
    // On a keyboard without Latin letters, the key's place counts.
    const isZ = /^[ -~]$/.test(event.key) ? event.key.toLowerCase() === "z" : event.code === "KeyZ";
    if (!isZ || !(event.ctrlKey || event.metaKey) || event.shiftKey || event.altKey) return;
    const isTyping = event.target === comment || (event.target === search && (search.value || wasErased));
    wasErased = false;
    if (isTyping) return;
    event.preventDefault(); // or the browser would undo the typing in a box that is not in use
    if (!event.repeat) undo();
  });
}
