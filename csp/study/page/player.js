// The controls: buttons, the scrubber, the speed and the keyboard. Returns `go(position)`.

function player(timeline, draw) {
  const [scrubber, speed] = [byId("scrubber"), byId("speed")];
  let position = 0;
  let request = null; // the pending animation frame, while playing

  function show(wanted) {
    scrubber.value = position = clamp(wanted, 0, timeline.length);
    byId("position").textContent = `${grouped(position)} / ${grouped(timeline.length)}`;
    document.body.classList.toggle("fast", request !== null && speed.value > 2);
    draw(position);
  }

  function announce(playing) {
    byId("play").textContent = playing ? "Pause" : "Play";
    byId("caption").ariaLive = playing ? "off" : "polite";
  }

  function pause() {
    cancelAnimationFrame(request);
    request = null;
    announce(false);
  }

  function play() {
    if (position === timeline.length) show(0);
    let owed = 1;
    let before;
    function tick(now) {
      // A tab that was hidden resumes where it was.
      owed += (Math.min(now - (before ?? now), 250) / 1000) * speed.value;
      before = now;
      request = requestAnimationFrame(tick);
      if (owed >= 1) show(position + Math.floor(owed));
      owed %= 1;
      if (position === timeline.length) pause();
    }
    request = requestAnimationFrame(tick);
    announce(true);
  }

  function go(wanted) {
    pause();
    show(wanted);
  }

  const shift = (by) => (speed.selectedIndex = clamp(speed.selectedIndex + by, 0, speed.length - 1));
  const buttons = {
    first: () => go(0),
    back: () => go(position - 1),
    play: () => (request === null ? play() : pause()),
    forward: () => go(position + 1),
    next: () => go(timeline.solutions.find((at) => at > position) ?? timeline.length),
    previous: () => go(timeline.solutions.findLast((at) => at < position) ?? 0),
    last: () => go(timeline.length),
  };
  const keys = {
    Home: buttons.first, ArrowLeft: buttons.back, " ": buttons.play, ArrowRight: buttons.forward,
    End: buttons.last, n: buttons.next, p: buttons.previous,
    "+": () => shift(1), "=": () => shift(1), "-": () => shift(-1),
  };

  for (const [id, act] of Object.entries(buttons)) byId(id).addEventListener("click", act);
  scrubber.max = timeline.length;
  scrubber.addEventListener("input", () => go(scrubber.valueAsNumber));
  byId("position").style.minWidth = `${2 * grouped(timeline.length).length + 1}ch`;
  addEventListener("resize", () => draw(position));
  // After a mouse click Space should play, and not press that button again.
  addEventListener("click", ({ target, detail }) => detail && target.closest("button")?.blur());
  addEventListener("keydown", (event) => {
    const act = keys[event.key] ?? keys[event.key.toLowerCase()];
    const native = event.key === " " && event.target.matches("button");
    if (!act || native || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  });
  return go;
}
