// The editor, which is Ace.

import { download } from "./downloads.js";

function runScript(content) {
  const src = URL.createObjectURL(new Blob([content], { type: "text/javascript" }));
  return new Promise((onload, reject) => {
    const onerror = () => reject(new Error("the browser did not run the editor's script"));
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
}

/** `parts` are Ace itself, and then the modules that it needs. */
export async function openEditor(parts, element) {
  for (const content of await Promise.all(parts.map((part) => download(part)))) await runScript(content);
  // Some of Ace's shortcuts would download further modules, whose hashes nobody checks.
  ace.config.set("packaged", false);
  ace.config.setLoader(() => {});
  const editor = ace.edit(element, {
    fontSize: innerWidth < 600 ? 12 : 14,
    readOnly: true, // until there is a program to keep the text in
    showPrintMargin: false,
    showFoldWidgets: false,
    enableKeyboardAccessibility: true, // Escape, then Tab, leaves it
    textInputAriaLabel: "Python code",
  });
  editor.renderer.setScrollMargin(6, 6);
  const dark = matchMedia("(prefers-color-scheme: dark)");
  dark.onchange = () => editor.setTheme(`ace/theme/github_${dark.matches ? "dark" : "light_default"}`);
  dark.onchange();
  let marker = null;

  function unmark() {
    editor.session.clearAnnotations();
    editor.session.removeMarker(marker);
  }
  editor.on("change", unmark);

  return {
    unmark,
    text: () => editor.getValue(),
    /** With a history of its own, so that Undo never brings in another example. */
    open(text) {
      const session = ace.createEditSession(text, "ace/mode/python");
      session.setOptions({ tabSize: 4, useSoftTabs: true, useWorker: false, wrap: true });
      editor.setSession(session);
      editor.setReadOnly(false);
    },
    /** Undo takes this back, and the editor has the focus, so that Ctrl+Z reaches it. */
    replace(text) {
      editor.setValue(text, -1);
      editor.focus();
    },
    onChange: (listener) => editor.on("change", listener),
    mark(line, text) {
      unmark();
      editor.session.setAnnotations([{ row: line - 1, column: 0, type: "error", text }]);
      marker = editor.session.addMarker(new ace.Range(line - 1, 0, line - 1, Infinity), "faulty", "fullLine");
      editor.scrollToLine(line - 1, true);
    },
    goTo(line) {
      editor.gotoLine(line, Infinity);
      element.scrollIntoView({ block: "nearest" });
      editor.focus();
    },
  };
}
