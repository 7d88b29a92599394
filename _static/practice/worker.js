// Loads Pyodide, and hands each exercise to tools/book/runtime/runner.py. python.js is the other end.
import { loadPyodide } from "../runtime/pyodide.js";

const RUNTIME = new URL("../runtime/", import.meta.url).href;
let runner;

// `sizes` are the files' bytes by their names. Returns their contents by the same names.
async function download(sizes) {
  const total = Object.values(sizes).reduce((sum, size) => sum + size);
  let received = 0;
  const count = (chunk, stream) => {
    received += chunk.length;
    postMessage({ type: "progress", share: received / total });
    stream.enqueue(chunk);
  };
  const files = Object.keys(sizes).map(async (name) => {
    const response = await fetch(RUNTIME + name, { cache: "no-cache" }); // the checks must fit today's page
    if (!response.ok) throw new Error(`${name}: ${response.status}`);
    return [name, await new Response(response.body.pipeThrough(new TransformStream({ transform: count }))).arrayBuffer()];
  });
  return Object.fromEntries(await Promise.all(files));
}

async function load(sizes) {
  const [files, engine] = await Promise.all([download(sizes), import("../runtime/pyodide.asm.js")]);
  // Pyodide asks for its files again, and would wait forever for one that did not come.
  const headers = { "Content-Type": "application/wasm" };
  self.fetch = async (url) => new Response(files[String(url).slice(RUNTIME.length)], { headers });
  const pyodide = await loadPyodide({ indexURL: RUNTIME, createPyodideModule: engine.default });
  pyodide.setStdin({ error: true });
  for (const name of ["numpy.zip", "checks.zip"]) pyodide.unpackArchive(files[name], "zip");
  return pyodide.pyimport("runner");
}

async function run({ starter, code, check }) {
  const python = await runner;
  postMessage({ type: "start" });
  const result = python.run(starter, code, check, (text) => postMessage({ type: "output", text }));
  postMessage({ type: "result", result: result.toJs({ dict_converter: Object.fromEntries }) });
  result.destroy();
}

onmessage = ({ data }) => {
  if (data.downloads) runner = load(data.downloads);
  else run(data.cells).catch((error) => postMessage({ type: "failure", reason: String(error) }));
};
