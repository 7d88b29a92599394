// What every page that asks for labels needs: a campaign's batch, and the course's "Be the labeler".
const Answering = {
  // The second half of a double click would answer a row that nobody has read.
  onClick(element, action) {
    element.addEventListener("click", (event) => (event.pointerType === "mouse" && event.detail > 1) || action());
  },

  // So would a key that is held down. Keys that are meant for something else are left alone.
  onKey(root, action) {
    document.addEventListener("keydown", (event) => {
      const elsewhere = !root.contains(event.target) && !event.target.contains(root);
      if (elsewhere || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
      if (event.repeat && event.key === "Enter") event.preventDefault(); // or it would click again and again
      if (!event.repeat) action(event);
    });
  },

  // Where storage is blocked or full, a page works but forgets. `write` says whether it could.
  memory: (storage, key) => ({
    read() {
      try {
        return JSON.parse(window[storage].getItem(key));
      } catch {
        return null;
      }
    },
    write(state) {
      try {
        window[storage].setItem(key, JSON.stringify(state));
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
