// The page's one Python. It lives in a worker, which can be ended whatever the code in it does.
const Python = (() => {
  const SECONDS = 15; // the slowest solution needs a tenth of that on a laptop
  const NO_START = "Python did not start. Check your connection and try again, or use the notebook.";
  let worker = null;
  let queue = Promise.resolve();

  function start() {
    worker = new Worker(new URL("_static/practice/worker.js", Progress.root), { type: "module" });
    worker.addEventListener("error", end);
    worker.postMessage({ downloads: PRACTICE.downloads });
  }

  function end() {
    worker?.terminate();
    worker = null;
  }

  function runNow(cells, { signal, onProgress, onStart, onOutput }) {
    if (signal.aborted) return { verdict: "Stopped." };
    if (!worker) start();
    return new Promise((resolve) => {
      let timer;
      const finish = (result) => {
        clearTimeout(timer);
        signal.onabort = null;
        resolve(result);
      };
      const stop = (verdict, traceback) => {
        end();
        if (timer) start(); // to be ready for the next try
        finish({ verdict, traceback });
      };
      signal.onabort = () => stop("Stopped.");
      worker.onerror = () => finish({ verdict: NO_START });
      worker.onmessage = ({ data }) => {
        if (data.type === "progress") onProgress(data.share);
        if (data.type === "output") onOutput(data.text);
        if (data.type === "result") finish(data.result);
        if (data.type === "failure") stop(timer ? "Stopped: your code made Python crash." : NO_START, data.reason);
        if (data.type === "start") {
          onStart();
          timer = setTimeout(stop, 1000 * SECONDS, `Stopped after ${SECONDS} seconds. Is there a loop that never ends?`);
        }
      };
      worker.postMessage({ cells });
    });
  }

  // Resolves to { verdict, isCorrect, traceback }, after any run that was asked for earlier.
  const run = (cells, listeners) => (queue = queue.then(() => runNow(cells, listeners)));

  return { run };
})();
