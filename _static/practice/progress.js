// What a student has done, kept in this browser and shown in the sidebar.
// tools/book/practice.py supplies PRACTICE.
const Progress = (() => {
  const root = new URL(document.documentElement.dataset.content_root, location.href);
  const canRunPython = PRACTICE.downloads !== null && root.protocol !== "file:";

  // Copies of the course may share a host. Each item has its own key, so that two tabs lose nothing.
  const keyOf = (item) => `labeling-budget:${root.pathname}:${item}`;
  const chapterAt = (url) => new URL(url).pathname.slice(root.pathname.length).replace(/\.html$/, "");
  const exercise = (name) => `exercise ${name}`;
  const question = (chapter, number) => `question ${number} of ${chapter}`;

  function load(item) {
    try {
      return JSON.parse(localStorage.getItem(keyOf(item))) ?? {};
    } catch {
      return {};
    }
  }

  // Returns whether the browser took it. Its storage may be full or switched off.
  function save(item, changes) {
    try {
      localStorage.setItem(keyOf(item), JSON.stringify({ ...load(item), ...changes }));
    } catch {
      return false;
    }
    showInSidebar();
    return true;
  }

  function tallies(chapter) {
    const { exercises, questions } = PRACTICE.chapters[chapter];
    const solved = exercises.map((name) => load(exercise(name)).solvedWith);
    const right = Array.from({ length: questions }, (_, i) => load(question(chapter, i + 1)).isRight);
    return canRunPython ? { Exercises: solved, Quiz: right } : { Quiz: right };
  }

  function showInSidebar() {
    for (const link of document.querySelectorAll(".bd-sidenav a")) {
      link.querySelector(".done")?.remove();
      const chapter = chapterAt(link.href);
      if (!(chapter in PRACTICE.chapters)) continue;
      const parts = tallies(chapter);
      const all = Object.values(parts).flat();
      if (!all.some(Boolean)) continue;
      const counts = Object.entries(parts).map(([part, items]) => `${part} ${items.filter(Boolean).length}/${items.length}`);
      const textContent = `${all.every(Boolean) ? "✓ " : ""}${counts.join(" · ")}`;
      link.append(element("small", { className: "done", textContent }));
    }
  }

  // Hands `show` an item now, and whenever another tab changes it or the Back button revives this page.
  function watch(item, show) {
    addEventListener("storage", ({ key }) => key === keyOf(item) && show(load(item)));
    addEventListener("pageshow", ({ persisted }) => persisted && show(load(item)));
    show(load(item));
  }

  for (const type of ["storage", "pageshow"]) addEventListener(type, showInSidebar);

  return { canRunPython, chapter: chapterAt(location.href), exercise, question, root, save, watch };
})();
