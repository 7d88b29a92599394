// Find the sections of SEARCH_INDEX that hold a query's words, and the best passage of each.
// tools/book/search.py writes the index, with Stemmer and STOP_WORDS.
const findSections = (() => {
  // What it is worth that the query is a name. The sentence that teaches a term beats every mention.
  const NAME_POINTS = { teaches: 50, introduces: 30, api: 32, term: 28, heading: 20 };
  const POINTS = { allWords: 10, phrase: 12, spelling: 3, code: -6, chapter: 6 };
  const FILLERS = new Set([...STOP_WORDS, "an", "can", "do", "does", "how", "i", "what", "when", "why"]);

  const stemmer = new Stemmer();
  const stems = new Map();

  function stemOf(word) {
    if (!stems.has(word)) stems.set(word, stemmer.stemWord(word));
    return stems.get(word);
  }

  // A hyphen or a dot parts two words, but an underscore does not. Case, accents and 's do not count.
  function wordsOf(text) {
    return [...text.matchAll(/(?!(?<=\p{L}['’])s\b)[\p{L}\p{M}\p{N}_]+/gu)].map((found) => {
      const spelling = found[0].normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
      return { spelling, stem: stemOf(spelling), start: found.index, end: found.index + found[0].length };
    });
  }

  // "utils.models.forest" also goes by "models.forest" and "forest".
  function namesOf({ kind, title }) {
    if (kind !== "api") return [title];
    return title.split(".").map((_, i, parts) => parts.slice(i).join("."));
  }

  // "5. The committee" goes by "Chapter 5" and "The committee".
  function namesOfPage(title) {
    const numbered = title.match(/^(\d+)\. (.*)/);
    return numbered ? [`Chapter ${numbered[1]}`, numbered[2]] : [title];
  }

  const sections = SEARCH_INDEX.flatMap(({ url, sections }) =>
    sections.map((section) => {
      const pageTitle = sections[0].title;
      const pageNames = namesOfPage(pageTitle);
      const names = section === sections[0] ? pageNames : namesOf(section);
      return { ...section, url, pageTitle, names, titleWords: wordsOf([...pageNames, ...names].join(" ")) };
    }),
  );
  const passages = sections.flatMap((section) => section.passages);
  passages.forEach((passage) => (passage.words = wordsOf(passage.text)));
  const vocabulary = [...stems.keys()];
  const knownStems = new Set(stems.values());
  const hyphenated = new Map(
    passages
      .flatMap((passage) => passage.text.toLowerCase().match(/\b[a-z]+(-[a-z]+)+/g) ?? [])
      .map((compound) => [stemOf(compound.replaceAll("-", "")), compound]),
  );

  // A query may leave out a hyphen or an underscore, as in "tfidf" and "safe threshold".
  function readingsOf(query) {
    const words = wordsOf(query);
    const withHyphens = words.map(({ spelling, stem }) => hyphenated.get(stem) ?? spelling).join(" ");
    const spellings = words.map(({ spelling }) => spelling);
    const asName = spellings.join("_");
    return [...new Set([spellings.join(" "), withHyphens, ...(vocabulary.includes(asName) ? [asName] : [])])];
  }

  // Each term has the stems that it accepts. A word that the course lacks may be an unfinished one.
  function termsOf(query) {
    return wordsOf(query).map(({ spelling, stem }) => {
      if (knownStems.has(stem) || spelling.length < 3) return { spelling, stems: new Set([stem]) };
      const longer = vocabulary.filter((word) => `_${word}`.includes(`_${spelling}`));
      return { spelling, stems: new Set(longer.map(stemOf)) };
    });
  }

  // "What is the pool?" asks for "pool". The "of" inside "out of fold" stays, as a part of the phrase.
  function parse(query) {
    const terms = termsOf(query);
    const needed = terms.filter((term) => !FILLERS.has(term.spelling));
    if (needed.length === 0) return { phrase: terms, needed: terms };
    return { phrase: terms.slice(terms.indexOf(needed[0]), terms.indexOf(needed.at(-1)) + 1), needed };
  }

  const holds = (words, term) => words.some((word) => term.stems.has(word.stem));
  const spelledAs = (run, phrase) => run.every((word, i) => word.spelling === phrase[i].spelling);

  // Each run of words that is the whole phrase.
  function runsOf(words, phrase) {
    const startsRun = (first) => phrase.every((term, i) => term.stems.has(words[first + i]?.stem));
    return [...words.keys()].filter(startsRun).map((first) => words.slice(first, first + phrase.length));
  }

  // 1 if the query is the name, and less if it is only a part, or another word of the same stem.
  function likeness(name, phrase) {
    const words = wordsOf(name);
    const [run] = runsOf(words, phrase);
    if (!run) return 0;
    return (run.length / words.length) * (spelledAs(run, phrase) ? 1 : 0.85);
  }

  function namePoints(section, passage, phrase) {
    const names = { teaches: passage.teaches, introduces: passage.introduces };
    if (passage === section.passages[0]) names[section.kind] = section.names;
    const points = Object.entries(names).flatMap(([kind, list = []]) =>
      list.map((name) => NAME_POINTS[kind] * likeness(name, phrase)),
    );
    return Math.max(0, ...points);
  }

  // A passage's score, and the places of its matches: the whole phrase, or else the single words.
  function judge(section, passage, { phrase, needed }) {
    const present = needed.filter((term) => holds(passage.words, term));
    if (present.length === 0) return [];
    const phrases = runsOf(passage.words, phrase);
    const asName = namePoints(section, passage, phrase);
    let score = asName + (POINTS.allWords * present.length) / needed.length;
    if (phrases.length > 0 || asName > 0) score += POINTS.phrase;
    if (phrases.some((run) => spelledAs(run, phrase))) score += POINTS.spelling;
    if (passage.code) score += POINTS.code;
    const runs = phrases.length > 0 ? phrases : present.flatMap((term) => runsOf(passage.words, [term]));
    const matches = runs.map((run) => ({ start: run[0].start, end: run.at(-1).end }));
    return [{ passage, score, matches: matches.sort((a, b) => a.start - b.start) }];
  }

  // A section must hold every word, or have it in its page's title.
  function answers(section, { needed }) {
    const texts = [section.titleWords, ...section.passages.map((passage) => passage.words)];
    return needed.every((term) => texts.some((words) => holds(words, term)));
  }

  function resultFor(section, readings) {
    const judged = readings
      .filter((reading) => answers(section, reading))
      .flatMap((reading) => section.passages.flatMap((passage) => judge(section, passage, reading)));
    if (judged.length === 0) return [];
    const best = judged.reduce((best, next) => (next.score > best.score ? next : best));
    const inChapter = /^chapters\/\d/.test(section.url);
    const score = best.score + Math.log2(judged.length) + (inChapter ? POINTS.chapter : 0);
    return [{ ...best, section, score }];
  }

  return (query) => {
    const readings = readingsOf(query).map(parse);
    return sections.flatMap((section) => resultFor(section, readings)).sort((a, b) => b.score - a.score);
  };
})();
