// Downloads a part, which is an address and a SHA-256 hash, and refuses any other content.

const checked = new Map(); // by hash, so that starting Python again downloads nothing

export const isDownloaded = (part) => checked.has(part.sha256);

/** Gives a Blob. `onBytes` is told the size of each piece that arrives. */
export async function download({ address, sha256 }, onBytes = () => {}) {
  if (checked.has(sha256)) return checked.get(sha256);
  const url = new URL(address, import.meta.url);
  // The second try is past the browser's cache, which may hold a wrong copy from an earlier visit.
  for (const cache of ["default", "reload"]) {
    const content = await read(url, cache, onBytes).catch(() => null);
    if (content === null) throw new Error(`${url} could not be loaded`);
    if (await hasHash(content, sha256)) {
      checked.set(sha256, content);
      return content;
    }
  }
  throw new Error(`${url} was refused, since its SHA-256 hash is not the pinned one`);
}

async function read(url, cache, onBytes) {
  const response = await fetch(url, { cache });
  if (!response.ok) return null;
  const pieces = [];
  const write = (piece) => (pieces.push(piece), onBytes(piece.length));
  await response.body.pipeTo(new WritableStream({ write }));
  return new Blob(pieces);
}

/** By the `integrity` option of fetch, since a page served over plain http has no crypto.subtle. */
async function hasHash(content, sha256) {
  const bytes = sha256.match(/../g).map((digits) => parseInt(digits, 16));
  const integrity = `sha256-${btoa(String.fromCharCode(...bytes))}`;
  const address = URL.createObjectURL(content);
  try {
    return (await fetch(address, { integrity })).ok;
  } catch {
    return false;
  } finally {
    URL.revokeObjectURL(address);
  }
}
