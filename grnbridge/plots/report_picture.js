// The picture. It starts with as many edges as leave the names readable.
const FIRST_EDGES = innerWidth < 600 ? 14 : 45, EDGES_AROUND = 14, ADDED_EDGES = 10, READABLE_SCALE = 0.6;
const nodes = new vis.DataSet(), lines = new vis.DataSet();
const picture = new vis.Network(byId("picture"), { nodes, edges: lines }, {
  nodes: { shape: "box", font: { size: 18, face: "system-ui", color: "#1f2933" } },
  edges: { smooth: false, width: 2 },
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

// Adds the best of these arrows whose pair is not drawn yet.
function draw(candidates, most) {
  const full = lines.length + most;
  for (const arrow of candidates) {
    if (lines.length === full) break;
    if (lines.get(pairOf(arrow))) continue;
    const [from, to, sign] = [arrow[at.source], arrow[at.target], arrow[at.sign]];
    for (const id of [from, to]) if (!nodes.get(id)) nodes.add({ id, label: genes[id], color: "#eef1f4" });
    if (arrow[at.directed]) nodes.update({ id: from, color: "#ffd98a" });
    const tip = { enabled: arrow[at.directed], type: sign < 0 ? "bar" : "arrow", scaleFactor: 0.6 };
    lines.add({ id: pairOf(arrow), from, to, color: data.colours[sign], arrows: { to: tip } });
  }
  byId("drawn").textContent = `${nodes.length} genes and ${lines.length} edges are drawn. Yellow genes regulate another one here.`;
}

function redraw(candidates, most = FIRST_EDGES) {
  lines.clear();
  nodes.clear();
  draw(candidates, most);
  picture.stabilize(200);
}

function drawAround(gene) {
  redraw(arrowsOf(gene), EDGES_AROUND);
  picture.selectNodes([gene]);
}

picture.on("stabilizationIterationsDone", () => picture.fit({ minZoomLevel: READABLE_SCALE, maxZoomLevel: 1 }));
picture.on("click", ({ nodes: [gene] }) => {
  // Until it is clicked, the picture lets the page scroll past.
  picture.setOptions({ interaction: { zoomView: true } });
  if (gene !== undefined) draw(arrowsOf(gene), ADDED_EDGES);
});
picture.on("doubleClick", ({ nodes: [gene] }) => gene !== undefined && goToGene(genes[gene]));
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
