// The file that a labeler sends back, or loads to go on.
const SavedFile = {
  // Returns the file's name. Its time is in UTC, so that names sort the same from every time zone.
  download(batch, { time, named, answers }) {
    const stamp = new Date(named).toISOString().slice(0, 19).replaceAll(":", "-");
    const name = `${batch.title}-answers-${stamp}Z.json`;
    const from = JSON.stringify({ ...batch.from, time });
    const lines = answers.map((answer) => JSON.stringify(answer));
    Answering.download(name, "application/json", `{"labeling_page": ${from},\n"answers": [\n${lines.join(",\n")}\n]}\n`);
    return name;
  },

  // Returns null unless the whole file is sound.
  async read(file) {
    const isTime = (time) => Number.isInteger(time) && time >= 0 && time < Date.UTC(9999, 0);
    const isAnswer = (answer) => Array.isArray(answer) && answer.length === 3 && answer.every((part) => typeof part === "string");
    try {
      const { labeling_page: from, answers } = JSON.parse(await SavedFile.textOf(file));
      if (typeof from.mark !== "string" || !isTime(from.time) || !answers.every(isAnswer)) return null;
      const [, day, clock = ""] = file.name.match(/(\d{4}-\d\d-\d\d)T(\d\d-\d\d-\d\d)Z/) ?? [];
      const named = Date.parse(`${day}T${clock.replaceAll("-", ":")}Z`);
      return { mark: from.mark, time: from.time, named: isTime(named) ? named : 0, answers };
    } catch {
      return null;
    }
  },

  // Unlike `file.text()`, this reads a file that an editor has saved as UTF-16.
  textOf: (file) =>
    new Promise((resolve) => {
      const reader = new FileReader();
      reader.onloadend = () => resolve(reader.result);
      reader.readAsText(file);
    }),
};
