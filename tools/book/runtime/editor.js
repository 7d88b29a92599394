// CodeMirror, set up for an exercise. fetch.py bundles it with what it imports.
import { defaultKeymap, history, historyKeymap, indentLess, indentMore } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import { HighlightStyle, bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

// Pygments' class names, so that the site's style sheet colors the code in both themes.
const COLORS = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], class: "k" },
  { tag: tags.string, class: "s2" },
  { tag: tags.number, class: "mi" },
  { tag: tags.comment, class: "c1" },
  { tag: tags.operator, class: "o" },
  { tag: tags.function(tags.definition(tags.variableName)), class: "nf" },
]);

// Tab indents only while the reader works here. On the way through the page, and after Escape, it moves on.
function tabWithoutATrap(isWorking) {
  const setWorking = (value) => void (isWorking = value);
  return [
    EditorView.domEventObservers({
      keydown: ({ key }) => ["Tab", "Shift"].includes(key) || setWorking(key !== "Escape"),
      pointerdown: () => setWorking(true),
      blur: () => setWorking(false),
    }),
    keymap.of([
      {
        key: "Tab",
        run: (view) => isWorking && indentMore(view),
        shift: (view) => isWorking && indentLess(view),
      },
    ]),
  ];
}

export function createEditor({ parent, code, selection, isWorking, attributes, onEdit }) {
  const view = new EditorView({
    parent,
    doc: code,
    selection,
    extensions: [
      pythonLanguage,
      syntaxHighlighting(COLORS),
      lineNumbers(),
      history(),
      bracketMatching(),
      indentUnit.of("    "),
      indentOnInput(),
      // After a long line on a phone, the next one must show its indentation again.
      EditorView.scrollMargins.of(() => ({ left: 150 })),
      tabWithoutATrap(isWorking),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      EditorView.contentAttributes.of(attributes),
      EditorView.updateListener.of((update) => update.docChanged && onEdit(update.state.doc.toString())),
    ],
  });
  return {
    focus() {
      view.focus();
      view.dispatch({ scrollIntoView: true });
    },
    indent: () => indentMore(view),
    outdent: () => indentLess(view),
    replace(insert) {
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } });
      view.scrollDOM.scrollLeft = 0;
    },
  };
}
