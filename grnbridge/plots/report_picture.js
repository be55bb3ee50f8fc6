// The picture. It starts with as many edges as leave the names readable.
const FIRST_EDGES = innerWidth < 600 ? 10 : 30, EDGES_AROUND = 14, ADDED_EDGES = 10;
const DOUBLE_CLICK_MS = 500, DOUBLE_CLICK_PIXELS = 25;
const nodes = new vis.DataSet(), lines = new vis.DataSet();
const picture = new vis.Network(byId("picture"), { nodes, edges: lines }, {
  nodes: { shape: "box", font: { size: 18, face: "system-ui", color: "#1f2933" } },
  edges: { smooth: false },
  layout: { randomSeed: 1, improvedLayout: false },
  interaction: { zoomView: false },
  physics: {
    solver: "repulsion",
    repulsion: { nodeDistance: 110, springLength: innerWidth < 600 ? 70 : 150, springConstant: 0.02, centralGravity: 0.15 },
    stabilization: { iterations: 200, fit: false },
  },
});
const pairOf = arrow => [arrow[at.source], arrow[at.target]].sort().join();
byId("picture").network = picture;

const mayBeChance = arrow => "q_value" in at && !passes(arrow);
let drawnFrom = arrows, chosenEdges = null, lastClick = null;

// Adds the best of these arrows whose pair is not drawn yet. New genes start in a ring around `centre`.
function draw(candidates, most, centre) {
  const full = lines.length + most;
  const start = () => centre && { x: centre.x + 80 * Math.cos(2.4 * nodes.length), y: centre.y + 80 * Math.sin(2.4 * nodes.length) };
  for (const arrow of candidates) {
    if (lines.length >= full) break;
    if (lines.get(pairOf(arrow))) continue;
    const [from, to, sign] = [arrow[at.source], arrow[at.target], arrow[at.sign]];
    for (const id of [from, to]) if (!nodes.get(id)) nodes.add({ id, label: genes[id], color: "#eef1f4", ...start() });
    if (arrow[at.directed]) nodes.update({ id: from, color: "#ffd98a" });
    const tip = { enabled: arrow[at.directed], type: sign < 0 ? "bar" : "arrow", scaleFactor: 0.6 };
    const dashes = mayBeChance(arrow), colour = data.colours[sign];
    const color = { color: colour, highlight: colour, opacity: dashes ? 0.5 : 1 };
    lines.add({ id: pairOf(arrow), from, to, color, dashes, width: dashes ? 1 : 2.5, arrows: { to: tip } });
  }
  const dashed = lines.get({ filter: line => line.dashes }).length;
  byId("drawn").textContent = `${nodes.length} genes and ${lines.length} edges are drawn. Yellow genes regulate another one here.`
    + (dashed ? ` Dashed edges (${dashed}) do not pass a q-value of 0.05, and may be chance.` : "");
  byId("amount").value = lines.length;
  picture.setOptions({ physics: { enabled: true } });
  picture.stabilize(200);
}

function redraw(candidates, most = FIRST_EDGES) {
  drawnFrom = candidates;
  lines.clear();
  nodes.clear();
  draw(candidates, chosenEdges ?? most);
}

function drawAround(gene) {
  redraw(arrowsOf(gene), EDGES_AROUND);
  picture.selectNodes([gene]);
}

picture.on("stabilizationIterationsDone", () => {
  // Genes that kept moving would leave the frame, and slip from under the pointer.
  picture.setOptions({ physics: { enabled: false } });
  picture.redraw();
  picture.fit({ maxZoomLevel: 1 });
});
picture.on("click", ({ nodes: [gene], pointer, event }) => {
  // Until it is clicked, the picture lets the page scroll past.
  picture.setOptions({ interaction: { zoomView: true } });
  // The first click of a double-click rearranges the picture, so the second means the gene of the first.
  const first = lastClick, click = { gene, time: event.srcEvent.timeStamp, ...pointer.DOM };
  const again = first && click.time - first.time < DOUBLE_CLICK_MS && Math.hypot(click.x - first.x, click.y - first.y) < DOUBLE_CLICK_PIXELS;
  lastClick = again || gene === undefined ? null : click;
  if (again) goToGene(genes[first.gene]);
  else if (gene !== undefined) draw(arrowsOf(gene), ADDED_EDGES, picture.getPosition(gene));
});
byId("amount").onchange = ({ target }) => {
  if (!target.reportValidity()) return;
  chosenEdges = target.valueAsNumber;
  redraw(drawnFrom);
};
byId("closer").onclick = () => picture.moveTo({ scale: picture.getScale() * 1.4 });
byId("further").onclick = () => picture.moveTo({ scale: picture.getScale() / 1.4 });
byId("fit").onclick = () => picture.fit();
byId("best").onclick = () => redraw(arrows);
byId("locator").onsubmit = event => {
  event.preventDefault();
  const text = byId("locate").value, gene = findGene(text);
  if (gene === undefined) return byId("drawn").replaceChildren(...notFound(text));
  if (!arrowsOf(gene).length) return byId("drawn").replaceChildren(withoutEdges(genes[gene]));
  if (!nodes.get(gene)) return drawAround(gene);
  picture.selectNodes([gene]);
  picture.focus(gene, { scale: 1.2 });
};
redraw(arrows);
