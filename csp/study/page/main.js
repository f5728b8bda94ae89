// Joins the recording, the picture, the panels and the controls.

const recording = JSON.parse(byId("recording").textContent);
const timeline = new Timeline(recording);
const { variables } = timeline;
const stage = byId("stage");
const domains = (frame) => domainTable(frame, variables);
const custom = globalThis.picture?.({ stage, data: recording.picture, variables, html, svg, domains }) ?? {};
const nameOf = custom.name ?? ((v) => variables[v].name);

const go = player(timeline, (position) => {
  const frame = timeline.frame(position);
  if (custom.draw) custom.draw(frame);
  else drawDomains(stage, frame, variables);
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
