// A cell's code, made editable. It is plain editable text until the reader uses it, and CodeMirror from then on,
// so that a page which is only read loads no editor. The plain text is also what gets printed.
function CodeBox(pre, { attributes, onEdit }) {
  const parent = pre.parentElement;
  const plain = element("div", { className: "plain-code", contentEditable: "plaintext-only" });
  const asCode = { role: "textbox", tabindex: 0, "aria-multiline": true, spellcheck: false, autocapitalize: "off", autocorrect: "off" };
  for (const [name, value] of Object.entries({ ...asCode, ...attributes })) plain.setAttribute(name, value);
  plain.append(...pre.childNodes);
  pre.replaceWith(plain);

  let code = plain.textContent;
  let editor = null;
  let isWorking = false;

  function edited(text) {
    if (text === code) return;
    code = text;
    onEdit(code);
  }

  function offsetOf(node, offset) {
    if (!plain.contains(node)) return 0;
    const before = new Range();
    before.setStart(plain, 0);
    before.setEnd(node, offset);
    return Math.min(before.toString().length, code.length);
  }

  async function openEditor() {
    const { createEditor } = await import(new URL("_static/runtime/editor.js", Progress.root));
    if (editor) return;
    const { anchorNode, anchorOffset, focusNode, focusOffset } = getSelection();
    const selection = { anchor: offsetOf(anchorNode, anchorOffset), head: offsetOf(focusNode, focusOffset) };
    const onEdit = (text) => edited((plain.textContent = text));
    editor = createEditor({ parent, code, selection, isWorking, attributes, onEdit });
    if (document.activeElement === plain) editor.focus();
    parent.classList.add("has-editor");
  }

  plain.addEventListener("input", () => edited(plain.innerText));
  // Not on focus, which comes before the browser has placed the cursor.
  for (const type of ["click", "input", "keyup"]) {
    plain.addEventListener(type, () => {
      isWorking ||= type !== "keyup";
      openEditor().catch(() => {}); // without the editor, the plain text still works
    });
  }
  // Sphinx would take a typed "/" for its search shortcut.
  parent.addEventListener("keydown", (event) => event.stopPropagation());

  return {
    get code() {
      return code;
    },
    set code(text) {
      if (text === code) return;
      plain.textContent = code = text;
      editor?.replace(text);
    },
    indent: () => editor?.indent(),
    outdent: () => editor?.outdent(),
  };
}
