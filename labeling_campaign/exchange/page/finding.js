// The positions of the [name, description] pairs that fit a few typed letters, the best first.
function findClasses(classes, typed) {
  const words = (text) => text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "").split(/[\s_/-]+/).filter(Boolean);
  const wanted = words(typed);
  const letters = wanted.join("");
  const startsIn = (own) => wanted.every((part) => own.some((word) => word.startsWith(part)));

  function rank([name, description]) {
    const own = words(name);
    const whole = own.join("");
    const fits = [name === typed.trim(), whole === letters, whole.startsWith(letters), startsIn(own), whole.includes(letters)];
    return [...fits, startsIn([...own, ...words(description)])].indexOf(true);
  }

  const ranks = classes.map(rank);
  return [...classes.keys()].filter((n) => ranks[n] >= 0).sort((a, b) => ranks[a] - ranks[b]);
}
