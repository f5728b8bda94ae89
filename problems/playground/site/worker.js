// Python, in a worker of its own, so that the page stays alive and can end an endless loop.
// The worker runs in the sandbox, with no network: the page hands it every file, checked.

const MOST_CHARACTERS = 100_000; // of output in one run
const tell = (kind, details, ports) => page.postMessage({ kind, ...details }, ports);
let page = null; // the port that leads to it
let printed = 0;
let run = null;

const START = `
import json, sys
from problems.playground.on_demand import WheelFinder

def start(left_out, ask_for):
    sys.stdout.reconfigure(line_buffering=True)  # or Stop would lose the last lines
    sys.meta_path.append(WheelFinder(list(left_out), ask_for))
    from problems.playground.running import run_program
    return lambda source, on_studying: json.dumps(run_program(source, on_studying))
start
`;

// micropip.install would trust the index's hash, so micropip is asked only where a wheel lies.
const LOOK_UP = `
from types import SimpleNamespace
from micropip.package_index import DEFAULT_INDEX_URLS, query_package

async def look_up(name, file, get_listing):
    async def fetch(address, options):
        text, kind = await get_listing(address, options["headers"]["accept"])
        return text, {"content-type": kind}
    network = SimpleNamespace(fetch_string_and_headers=fetch)
    project = await query_package(name.replace("_", "-"), DEFAULT_INDEX_URLS, compat_layer=network)
    for wheels in project.releases.values():
        for wheel in wheels:
            if wheel.filename == file:
                return wheel.url
    raise LookupError(f"the package index does not list {file}")
look_up
`;

/** If the errand fails, the page says why and ends this worker. */
function ask(errand, details) {
  const { port1, port2 } = new MessageChannel();
  tell("errand", { errand, ...details }, [port2]);
  return new Promise((resolve) => (port1.onmessage = ({ data }) => resolve(data)));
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

async function loadPython(files) {
  const indexURL = "parts:/";
  const typed = (name, type) => new Blob([files[name]], { type });
  const load = (name) => import(URL.createObjectURL(typed(name, "text/javascript")));
  const plainFetch = fetch;
  // A browser insists on this type for WebAssembly, and Pyodide ignores the type of the other files.
  self.fetch = async (address) => new Response(typed(String(address).slice(indexURL.length), "application/wasm"));
  const [{ loadPyodide }, asm] = await Promise.all(["pyodide.mjs", "pyodide.asm.mjs"].map(load));
  const python = await loadPyodide({ indexURL, createPyodideModule: asm.default });
  self.fetch = plainFetch;
  return python;
}

async function start({ files, wheels, leftOut, toLookUp }) {
  const python = await loadPython(files);
  const extractDir = python.runPython("import sysconfig; sysconfig.get_path('purelib')");
  const install = async (wheel) => python.unpackArchive(await wheel.arrayBuffer(), "zip", { extractDir });
  for (const wheel of Object.values(wheels)) await install(wheel);
  for (const [name, { file }] of toLookUp) {
    const getListing = (address, accept) => ask("listing", { address, accept });
    const address = await python.runPython(LOOK_UP)(name, file, getListing);
    await install(await ask("wheel", { name, address }));
  }
  python.setStdout(writer("stdout"));
  python.setStderr(writer("stderr"));
  run = python.runPython(START)(leftOut, (name) => tell("needs", { name }));
  tell("ready");
}

async function receive({ data }) {
  try {
    if (data.files) return await start(data);
    printed = 0;
    const onStudying = () => tell("busy", { text: "Auditing, and recording the replay…" });
    tell("done", JSON.parse(run(data.source, onStudying)));
  } catch (error) {
    tell(run ? "crashed" : "broken", { text: String(error.message ?? error).trim().split("\n").at(-1) });
  }
}

onmessage = ({ ports }) => {
  page = ports[0];
  page.onmessage = receive;
};
