// What every page that asks for labels needs: a campaign's batch, and the course's "Be the labeler".
const Answering = {
  // The second half of a double tap lands on whatever the first half has put under the finger.
  // `start` a pause when the screen changes, and ignore presses until it `isOver`.
  pause() {
    let started = -Infinity;
    return { start: () => (started = performance.now()), isOver: () => performance.now() - started >= 400 };
  },

  // Refuses an answer to a card that nobody can have read, because it has only just appeared or is off the screen.
  // `onRefusal` is told which: "early" or "unseen".
  reading(card, onRefusal = () => {}) {
    const pause = Answering.pause();
    let byKey = false;
    for (const type of ["keydown", "pointerdown"]) addEventListener(type, () => (byKey = type === "keydown"), true);

    function firstLineShows() {
      const { x, y, width } = card.getBoundingClientRect();
      return card.contains(document.elementFromPoint(x + width / 2, y + 50));
    }

    function allowsAnswer() {
      // Only keys are held to this. On a tiny screen, the card and its buttons may not fit together.
      if (byKey && !firstLineShows()) {
        card.scrollIntoView({ behavior: "instant" });
        pause.start();
        onRefusal("unseen");
        return false;
      }
      // An early press does not start the pause again, or a steady, fast hand would get nowhere.
      if (!pause.isOver()) {
        onRefusal("early");
        return false;
      }
      pause.start();
      return true;
    }

    return { start: pause.start, allowsAnswer };
  },

  // A double click acts once, however slow it is. Steady clicks count on from 3, and are meant.
  onClick(element, action, onDouble = () => {}) {
    element.addEventListener("click", (event) => {
      const isSecondHalf = event.pointerType === "mouse" && event.detail === 2;
      if (isSecondHalf) onDouble(event);
      else action(event);
    });
  },

  // So does a key that is held down. Keys that are meant for something else are left alone.
  onKey(root, action, onHeld = () => {}) {
    document.addEventListener("keydown", (event) => {
      const elsewhere = !root.contains(event.target) && !event.target.contains(root);
      if (elsewhere || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
      if (event.repeat && event.key === "Enter") event.preventDefault(); // or it would click again and again
      if (event.repeat) onHeld(event);
      else action(event);
    });
  },

  // If a page from a file asks for storage too early, Chromium hands it an empty one that is never kept.
  // Reading the cookies waits until the browser knows the page.
  storage(name) {
    void document.cookie;
    return window[name];
  },

  // Where storage is blocked or full, a page works but forgets. `write` says whether it could.
  memory: (storage, key) => ({
    read() {
      try {
        return JSON.parse(Answering.storage(storage).getItem(key));
      } catch {
        return null;
      }
    },
    write(state) {
      try {
        Answering.storage(storage).setItem(key, JSON.stringify(state));
        return true;
      } catch {
        return false;
      }
    },
  }),

  download(name, type, text) {
    const href = URL.createObjectURL(new Blob([text], { type }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
  },
};
