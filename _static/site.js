// The scripts in play/, practice/ and search/ use this too.
function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

// Whatever scrolls sideways must be reachable by keyboard, also after its fold has been opened.
function watchWideBoxes() {
  const observer = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      const scrolls = target.scrollWidth > target.clientWidth;
      target.tabIndex = scrolls ? 0 : -1;
      target.querySelectorAll("table").forEach((table) => pinRowNames(table, scrolls));
    }
  });
  const boxes = "article :is(pre, div.math, .output, .pst-scrollable-table-container)";
  document.querySelectorAll(boxes).forEach((box) => observer.observe(box));
}

// A row's names stay in view while its numbers scroll. pandas may give a row several.
function pinRowNames(table, scrolls) {
  const columns = table.querySelectorAll("tbody tr:first-child th").length || 1;
  const names = [...table.querySelectorAll(`thead tr > :nth-child(-n + ${columns}), tbody th`)];
  if (!table.querySelector("tbody th")) names.push(...table.querySelectorAll("td:first-child"));
  names.forEach((cell) => cell.classList.remove("pinned"));
  if (!scrolls) return;
  const places = names.map((cell) => cell.getBoundingClientRect().x - table.getBoundingClientRect().x);
  names.forEach((cell, i) => {
    cell.classList.add("pinned");
    cell.style.left = `${places[i]}px`;
  });
}

// Printed sentences wrap, but a printed table scrolls. A table is two or more lines with gaps between columns.
function markPrintedTables() {
  const table = /((?:^.*\S {2,}\S.*\n?){2,})/m;
  const mark = (textContent) => element("span", { className: "printed-table", textContent });
  for (const output of document.querySelectorAll(".output.stream pre")) {
    for (const text of [...output.childNodes].filter((node) => node instanceof Text)) {
      text.replaceWith(...text.data.split(table).map((piece, i) => (i % 2 ? mark(piece) : piece)));
    }
  }
}

// A tap shows a figure at full size, to be moved around. Another tap, or Escape, closes it.
function enlargeFigures() {
  const dialog = element("dialog", { className: "enlarged" });
  dialog.ariaLabel = "Enlarged figure";
  dialog.addEventListener("click", () => dialog.close());
  document.body.append(dialog);
  for (const image of document.querySelectorAll("article a.image-reference > img")) {
    image.parentElement.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      dialog.replaceChildren(
        element("button", { textContent: "Close" }),
        Object.assign(new Image(), { src: image.src, alt: image.alt }),
      );
      dialog.showModal();
    });
  }
}

// On a phone the menus cover the page, and the theme leaves them open after a link within it.
function closeMenusAfterALink() {
  for (const link of document.querySelectorAll(":is(.bd-sidebar-primary, .bd-sidebar-secondary) a")) {
    link.addEventListener("click", () => {
      document.querySelectorAll("input.sidebar-toggle").forEach((box) => (box.checked = false));
    });
  }
}

// The text in which a search may have found something. MathJax needs its TeX in one piece.
function textNodesOf(passage) {
  passage.querySelectorAll("td, th").forEach((cell) => cell.append(" ")); // or their words would run together
  const walker = document.createTreeWalker(passage, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  return nodes.filter((node) => !node.parentElement.closest(".math, details:not(.hide)"));
}

// A match may run across links and code, so each text node gets a mark for its own part of it.
function markPhrases(passage, phrases) {
  const letter = "[\\p{L}\\p{M}\\p{N}_]";
  const gap = "[^\\p{L}\\p{M}\\p{N}_]*";
  const patterns = phrases.flatMap((phrase) => phrase.match(new RegExp(`${letter}+`, "gu"))?.join(gap) ?? []);
  const anyPhrase = new RegExp(`(?<!${letter})(${patterns.join("|")})(?!${letter})`, "gu");
  const nodes = textNodesOf(passage);
  const matches = [...nodes.map((node) => node.data).join("").matchAll(anyPhrase)];
  let offset = 0;
  for (const node of nodes) {
    const length = node.length;
    // From the last to the first, since a mark cuts off the rest of its node.
    for (const match of [...matches].reverse()) {
      const start = Math.max(match.index - offset, 0);
      const end = Math.min(match.index + match[0].length - offset, length);
      if (start >= end) continue;
      const range = new Range();
      range.setStart(node, start);
      range.setEnd(node, end);
      range.surroundContents(document.createElement("mark"));
    }
    offset += length;
  }
}

// A search result points to a passage, and names the words that matched in it.
function showSearchMatch() {
  const phrases = new URLSearchParams(location.search).getAll("mark");
  const target = document.getElementById(location.hash.slice(1));
  if (phrases.length === 0 || !target) return;
  // Without this, a reload would jump back to the match, and each copied link would carry the words.
  history.replaceState(null, "", location.pathname + location.hash);
  const passage = target.matches("section") ? target.querySelector("h1, h2, h3, h4, h5, h6") : target;
  passage.closest("details.hide")?.setAttribute("open", "");
  markPhrases(passage, phrases);
  // Formulas and fonts move the text as they arrive.
  window.addEventListener("load", async () => {
    await window.MathJax?.startup?.promise;
    await document.fonts.ready;
    (passage.querySelector("mark") ?? passage).scrollIntoView({ block: "center" });
  });
}

document.addEventListener("DOMContentLoaded", () => {
  markPrintedTables();
  watchWideBoxes();
  enlargeFigures();
  closeMenusAfterALink();
  showSearchMatch();
});
