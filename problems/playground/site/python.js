// Starts Python in the sandbox. That has no network, so the page downloads for it.

import { download, isDownloaded } from "./downloads.js";
import { confinedWorker } from "./sandbox.js";

/**
 * Calls the one of `handlers` that each message names, until `end`.
 * `wanted` names a wheel that is otherwise left out until a program imports it.
 */
export function launch(settings, handlers, wanted) {
  let worker = null;
  let isEnded = false;
  let isTrusted = true; // until a program has been sent to it
  let loaded = 0;
  const tell = (message) => isEnded || handlers[message.kind]?.(message);
  const fail = (text) => tell({ kind: "broken", text });

  function count(bytes) {
    loaded += bytes;
    if (!worker) tell({ kind: "loading", share: Math.min(loaded / settings.pyodideBytes, 1) });
  }

  async function downloadAll(parts) {
    const entries = parts.map(async ([name, part]) => [name, await download(part, count)]);
    return Object.fromEntries(await Promise.all(entries));
  }

  // What the worker asks for while micropip looks up the wheels that have no address yet.
  const errands = {
    async listing({ address, accept }) {
      const response = await fetch(address, { headers: { accept }, credentials: "omit" }).catch(() => null);
      if (!response?.ok) throw new Error(`${address} could not be loaded`);
      return [await response.text(), response.headers.get("content-type")];
    },
    async wheel({ name, address }) {
      const content = await download({ ...settings.wheels[name], address });
      settings.wheels[name].address = address; // so that the next start needs no micropip
      return content;
    },
  };

  async function receive({ data, ports: [answers] }) {
    if (data.kind === "errand" && isTrusted) answers.postMessage(await errands[data.errand](data));
    else tell(data);
  }

  async function start() {
    const parts = await wheelParts(settings);
    const brought = [wanted, ...(settings.onDemand[wanted] ?? [])];
    const isLeftOut = ([name, part]) => name in settings.onDemand && !brought.includes(name) && !isDownloaded(part);
    const leftOut = parts.filter(isLeftOut).map(([name]) => name);
    const [script, files, wheels] = await Promise.all([
      download(settings.worker).then((content) => content.text()),
      downloadAll(Object.entries(settings.pyodide)),
      downloadAll(parts.filter(([name, part]) => part.address && !leftOut.includes(name))),
    ]);
    if (isEnded) return;
    tell({ kind: "loading", share: null });
    worker = confinedWorker(script, (text) => fail(text ?? "its worker could not be loaded"));
    worker.port.onmessage = (event) => receive(event).catch((error) => fail(error.message));
    worker.port.postMessage({ files, wheels, leftOut, toLookUp: parts.filter(([, part]) => !part.address) });
  }

  start().catch((error) => fail(error.message));
  return {
    run(source) {
      isTrusted = false;
      worker.port.postMessage({ source });
    },
    end() {
      isEnded = true;
      worker?.end();
    },
  };
}

/** Pyodide's lock file, which is pinned itself, has the hashes of the wheels that Pyodide built. */
async function wheelParts({ wheels, pyodide, distribution }) {
  if (!distribution) return Object.entries(wheels);
  const { packages } = JSON.parse(await (await download(pyodide["pyodide-lock.json"])).text());
  const distributed = distribution.wheels.map((name) => {
    const { file_name, sha256 } = packages[name.replaceAll("_", "-")];
    return [name, { address: distribution.address + file_name, sha256 }];
  });
  return [...Object.entries(wheels), ...distributed];
}
