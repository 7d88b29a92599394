// The card stays in view above a long list of classes. These keep it from hiding what is needed.
function watchCard(card, desk, classes, sign) {
  let signTimer;

  // Whatever gets the focus is scrolled to below the card, however tall that is.
  const noteHeight = () => document.documentElement.style.setProperty("--card-height", `${card.offsetHeight}px`);
  new ResizeObserver(noteHeight).observe(card);

  // Scrolls as little as it takes to show the card, and under it as many classes as fit, from the first on.
  function uncover() {
    const toTopOfDesk = desk.getBoundingClientRect().top;
    const toLastClass = classes.getBoundingClientRect().bottom + 8 - innerHeight;
    noteHeight();
    scrollBy(0, Math.min(toTopOfDesk, Math.max(toLastClass, 0)));
  }

  // Shows a few words for a moment. They lie over the card's heading, so that nothing moves.
  function say(words) {
    clearTimeout(signTimer);
    if (sign.textContent !== words) sign.textContent = words; // or a held key would have them read out without end
    if (words) signTimer = setTimeout(() => say(""), 3000);
  }

  return { uncover, say };
}
