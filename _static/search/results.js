// Show what ranking.js finds for the query in the address. All of it goes onto the page as text.
(() => {
  const BEFORE = 90; // characters of an excerpt before its first match
  const LENGTH = 260;

  // A heading, a term or a signature says little alone, so the passage after it follows.
  function textOf({ section, passage }) {
    const [head, next] = section.passages;
    if (passage !== head || !next) return passage.text;
    return `${head.text}${/[.?:]$/.test(head.text) ? "" : ":"} ${next.text}`;
  }

  function excerpt(result) {
    const text = textOf(result);
    const [first] = result.matches;
    const start = text.lastIndexOf(" ", first.start - BEFORE) + 1;
    const space = text.indexOf(" ", Math.max(start + LENGTH, first.end));
    const end = space < 0 ? text.length : space;
    const parts = start > 0 ? ["… "] : [];
    let done = start;
    for (const match of result.matches) {
      if (match.start < done || match.end > end) continue;
      parts.push(text.slice(done, match.start), element("mark", {}, text.slice(match.start, match.end)));
      done = match.end;
    }
    parts.push(text.slice(done, end), end < text.length ? " …" : "");
    return element("p", { className: "context" }, ...parts);
  }

  // site.js marks the words that the address names, in the passage that it points to.
  function address({ section, passage, matches }) {
    const words = new Set(matches.map(({ start, end }) => passage.text.slice(start, end)));
    const marks = new URLSearchParams([...words].map((word) => ["mark", word]));
    return `${section.url}?${marks}#${passage.id}`;
  }

  function item(result) {
    const { title, pageTitle } = result.section;
    const link = element("a", { href: address(result) }, title);
    const page = title === pageTitle ? "" : element("p", { className: "on-page" }, pageTitle);
    return element("li", {}, link, page, excerpt(result));
  }

  function summary(count, query) {
    if (count === 0) return `Nothing matches “${query}”. Try fewer words, or another spelling.`;
    return `${count} ${count === 1 ? "section matches" : "sections match"} “${query}”.`;
  }

  const query = new URLSearchParams(location.search).get("q")?.trim() ?? "";
  const field = document.querySelector(".bd-search-container input");
  field.value = query;
  if (query) {
    const results = findSections(query);
    document.querySelector("ul.search").append(...results.map(item));
    document.querySelector(".search-summary").textContent = summary(results.length, query);
  } else {
    field.focus();
  }
})();
