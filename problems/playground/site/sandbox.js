// Keeps a program, which may come from a stranger's link, and its replay away from this site.
//
// A sandboxed frame has an origin of its own, so it cannot read the site's storage. Its content
// security policy lets it request nothing, so it cannot send the site's cookies. The policy in
// index.html stops it from navigating to a page that has no such limit.

const WORKER_POLICY = "script-src 'unsafe-inline' 'unsafe-eval' blob: data:";
const REPLAY_POLICY = "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

// In an opaque origin, Chromium starts a module worker from a data: address but not from a blob.
const LAUNCHER = `<script>
onmessage = ({ source, data, ports }) => {
  if (source !== parent) return;
  self.worker = new Worker("data:text/javascript," + encodeURIComponent(data), { type: "module" });
  worker.postMessage(null, [ports[0]]);
  worker.onerror = (event) => ports[1].postMessage(event.message);
};
</script>`;

/** Whatever follows a policy can tighten it, but cannot loosen it. */
function under(policy, html) {
  return `<!doctype html><meta http-equiv="Content-Security-Policy" content="default-src 'none'; ${policy}">${html}`;
}

export const confinedReplay = (html) => under(REPLAY_POLICY, html);

/** Runs `script` as a worker, whose first message brings it the other end of the returned port. */
export function confinedWorker(script, onError) {
  const [messages, errors] = [new MessageChannel(), new MessageChannel()];
  errors.port1.onmessage = ({ data }) => onError(data);
  const frame = document.createElement("iframe");
  Object.assign(frame, { sandbox: "allow-scripts", hidden: true, srcdoc: under(WORKER_POLICY, LAUNCHER) });
  frame.onload = () => frame.contentWindow.postMessage(script, "*", [messages.port2, errors.port2]);
  document.body.append(frame);
  return {
    port: messages.port1,
    end() {
      messages.port1.close();
      errors.port1.close();
      frame.remove();
    },
  };
}
