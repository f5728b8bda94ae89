// Joins the recording, the picture, the panels and the controls.

const recording = JSON.parse(byId("recording").textContent);
const timeline = new Timeline(recording);
const { variables } = timeline;
const stage = byId("stage");
const domains = (frame) => domainTable(frame, variables);
const custom = globalThis.picture?.({ stage, data: recording.picture, variables, html, svg, domains }) ?? {};
const nameOf = custom.name ?? ((v) => variables[v].name);
const drawScene = sceneSwitch(recording, timeline, (frame) =>
  (custom.draw ? custom.draw(frame) : drawDomains(stage, frame, variables)));

const go = player(timeline, (position) => {
  const frame = timeline.frame(position);
  drawScene(frame);
  drawCaption(frame, timeline, custom.explain?.bind(custom));
  drawCounters(frame, timeline);
  drawCode(frame, custom.code ?? defaultCode(timeline));
  byId("state").replaceChildren((custom.state ?? memory)(frame));
  for (const draw of views) draw(frame);
});
const views = [
  branchView(byId("branch"), timeline, nameOf, go),
  solutionsView(byId("solutions"), timeline, custom.thumbnail, go),
  plotView(byId("plot"), timeline, go),
  treeView(byId("tree"), timeline, nameOf, go), // last: it fills the room that the others leave
];
byId("cut").hidden = !timeline.truncated;
go(0);
