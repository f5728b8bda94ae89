// A link carries its text after the "#", which a browser never sends to the host.

const MARK = "#code=";
const through = (bytes, stream) => new Response(new Blob([bytes]).stream().pipeThrough(stream));

export async function linkTo(text) {
  const packed = await through(text, new CompressionStream("deflate")).arrayBuffer();
  const digits = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  const safe = digits.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return location.href.split("#")[0] + MARK + safe;
}

/** The text in this page's address, or null. It throws if the link was cut short. */
export async function linkedText() {
  if (!location.hash.startsWith(MARK)) return null;
  const digits = location.hash.slice(MARK.length).replaceAll("-", "+").replaceAll("_", "/");
  // From now on a reload shows the student's draft, and not the link again.
  history.replaceState(null, "", location.pathname + location.search);
  const packed = Uint8Array.from(atob(digits), (character) => character.charCodeAt(0));
  return through(packed, new DecompressionStream("deflate")).text();
}
