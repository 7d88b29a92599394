// English endings, as [singular, plural]. A wrong guess, such as "boxs", is harmless: nobody types it.
const ENDINGS = [
  ["", "s"], ["s", "ses"], ["x", "xes"], ["z", "zes"], ["ch", "ches"], ["sh", "shes"], ["o", "oes"], ["y", "ies"],
  ["f", "ves"], ["fe", "ves"], ["sis", "ses"], ["man", "men"], ["child", "children"], ["person", "people"],
];

// A word as it is written, and in the singular and the plural without the punctuation around it.
function formsOf(word) {
  const bare = word.replace(/^\p{P}+|\p{P}+$/gu, "");
  const forms = [word, bare];
  const swap = (from, to) => bare.slice(0, bare.length - from.length) + to;
  for (const [singular, plural] of ENDINGS) {
    if (bare.length > 1 && bare.endsWith(singular)) forms.push(swap(singular, plural));
    if (bare.length > 2 && bare.endsWith(plural)) forms.push(swap(plural, singular));
  }
  return forms;
}

// The positions of the [name, description] pairs that fit a few typed letters, the best first.
function findClasses(classes, typed) {
  const words = (text) => text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "").split(/[\s_/-]+/).filter(Boolean);
  const wanted = words(typed);
  const letters = wanted.join("");
  const startsIn = (own) => wanted.every((part) => own.some((word) => word.startsWith(part)));

  function rank([name, description]) {
    const own = words(name);
    const whole = own.join("");
    const forms = own.map(formsOf);
    const hasSameWords = own.length === wanted.length && wanted.every((part, n) => forms[n].includes(part));
    const fits = [
      name === typed.trim(),
      whole === letters,
      hasSameWords,
      whole.startsWith(letters),
      startsIn(own),
      startsIn(forms.flat()),
      whole.includes(letters),
      startsIn([...own, ...words(description)].flatMap(formsOf)),
    ];
    return fits.indexOf(true);
  }

  const ranks = classes.map(rank);
  return [...classes.keys()].filter((n) => ranks[n] >= 0).sort((a, b) => ranks[a] - ranks[b]);
}
