// Python, in a worker of its own, so that the page stays alive and can end an endless loop.

const MOST_CHARACTERS = 100_000; // of output in one run
const absolute = (address) => new URL(address, import.meta.url).href;
const tell = (kind, details) => postMessage({ kind, ...details });
let printed = 0;
let run = null;

const START = `
import json, sys, sysconfig
from problems.playground.on_demand import WheelFinder

def start(wheels, download):
    sys.stdout.reconfigure(line_buffering=True)  # or Stop would lose the last lines
    fetch = lambda name, address: download(name, address).to_bytes()
    sys.meta_path.append(WheelFinder(json.loads(wheels), fetch, sysconfig.get_path("purelib")))
    from problems.playground.running import run_program
    return lambda source, on_studying: json.dumps(run_program(source, on_studying))
start
`;

/** Pyodide reports no progress and hangs on a missing file, so its downloads go through here. */
function watchDownloads(total) {
  const plainFetch = fetch;
  let loaded = 0;
  self.fetch = async (address, options) => {
    const fail = () => tell("broken", { text: `${address} could not be loaded` });
    const response = await plainFetch(address, options).catch(() => Response.error());
    if (!response.ok) {
      fail();
      return response;
    }
    const counter = new TransformStream({
      transform(chunk, next) {
        loaded += chunk.length;
        tell("loading", { share: Math.min(loaded / total, 1) });
        next.enqueue(chunk);
      },
    });
    response.body.pipeTo(counter.writable).catch(fail);
    // Not every web host knows this type, and the browser insists on it.
    const headers = String(address).endsWith(".wasm") ? { "Content-Type": "application/wasm" } : {};
    return new Response(counter.readable, { headers });
  };
  return () => (self.fetch = plainFetch);
}

/** It blocks, as an `import` must. A failure gives no bytes, and Python says what is missing. */
function download(name, address) {
  if (run) tell("busy", { text: `Loading ${name}…` });
  const request = new XMLHttpRequest();
  request.open("GET", absolute(address), false);
  request.responseType = "arraybuffer";
  try {
    request.send();
  } catch {
    return new Uint8Array();
  } finally {
    if (run) tell("busy", { text: "Running…" });
  }
  return new Uint8Array(request.status === 200 ? request.response : 0);
}

function writer(stream) {
  const decoder = new TextDecoder();
  return {
    write(bytes) {
      if (printed <= MOST_CHARACTERS) {
        const text = decoder.decode(bytes, { stream: true });
        tell("output", { stream, text: text.slice(0, MOST_CHARACTERS - printed) });
        printed += text.length;
        if (printed > MOST_CHARACTERS) {
          tell("output", { stream: "stderr", text: "\nThe rest of the output is too long to show.\n" });
        }
      }
      return bytes.length;
    },
  };
}

/** The address and hash of some of the wheels that Pyodide's distribution holds. */
function distributed(python, modules) {
  return Object.fromEntries(modules.map((module) => {
    const { file_name, sha256 } = python.lockfile.packages[module.replaceAll("_", "-")];
    return [module, [python.lockfileBaseUrl + file_name, sha256]];
  }));
}

async function install(python, requirements) {
  try {
    await python.pyimport("micropip").install.callKwargs(python.toPy(requirements), { deps: false });
  } catch (error) {
    console.error(error); // micropip's own words would send a student to check their spelling
    throw new Error(`micropip could not install ${requirements.join(" and ")}`);
  }
}

async function start(settings) {
  const indexURL = absolute(settings.pyodide);
  const stopWatching = watchDownloads(settings.pyodideBytes);
  const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all(
    ["pyodide", "pyodide.asm"].map((name) => import(indexURL + name + settings.pyodideSuffix)),
  );
  const [python, source] = await Promise.all([
    loadPyodide({ indexURL, createPyodideModule, packages: settings.fromMicropip ? ["micropip"] : [] }),
    fetch(absolute(settings.package)).then((response) => response.arrayBuffer()),
  ]);
  stopWatching();
  tell("loading", { share: null });
  if (settings.fromMicropip) await install(python, settings.fromMicropip);
  python.unpackArchive(source, "zip", { extractDir: python.runPython("import sysconfig; sysconfig.get_path('purelib')") });
  python.setStdout(writer("stdout"));
  python.setStderr(writer("stderr"));
  const wheels = settings.wheels ?? distributed(python, settings.fromPyodide);
  run = python.runPython(START)(JSON.stringify(wheels), download);
  tell("ready");
}

onmessage = async ({ data }) => {
  try {
    if (data.settings) return await start(data.settings);
    printed = 0;
    const onStudying = () => tell("busy", { text: "Auditing, and recording the replay…" });
    tell("done", JSON.parse(run(data.source, onStudying)));
  } catch (error) {
    tell(run ? "crashed" : "broken", { text: String(error.message ?? error).trim().split("\n").at(-1) });
  }
};
