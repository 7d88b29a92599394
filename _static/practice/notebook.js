// Saves the chapter's notebook, with the student's code in place of the starters.
// `codes` holds the code of each exercise in order, or null where the starter stays.
async function downloadNotebook(codes) {
  const name = Progress.chapter.split("/").pop();
  const response = await fetch(new URL(`downloads/${name}.ipynb`, Progress.root));
  const notebook = await response.json();

  const tagged = (tag) => notebook.cells.filter((cell) => cell.metadata.tags?.includes(tag));
  const namesIn = (code) => code.match(/^def \w+|^\w+(?= =)/gm) ?? [];
  const checks = tagged("check");
  tagged("exercise").forEach((cell, i) => {
    if (codes[i] === null) return;
    const starter = cell.source.join("");
    // On the page, the starter's helpers and toy data are there even if the student has deleted them.
    const standsAlone = namesIn(starter).every((name) => namesIn(codes[i]).includes(name));
    cell.source = standsAlone ? codes[i] : `${starter}\n\n\n# Your code\n${codes[i]}`;
    for (const stale of [cell, checks[i]]) Object.assign(stale, { outputs: [], execution_count: null });
  });

  const file = new Blob([JSON.stringify(notebook, null, 1)], { type: "application/x-ipynb+json" });
  element("a", { href: URL.createObjectURL(file), download: `${name}-my-code.ipynb` }).click();
}
