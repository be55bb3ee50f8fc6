// Finding a gene, and its page. Genes are positions in `genes`; `arrows` is best first.
const { genes, totals, limits, rows: arrows } = data.pages;
const at = Object.fromEntries(data.pages.columns.map((name, k) => [name, k]));
const leftOut = new Map(data.pages.leftOut);
const genesByName = new Map(genes.map((name, k) => [name, k]));
for (const [id, label] of data.pages.ids) genesByName.set(id, genesByName.get(label));
const genesByLowerName = Map.groupBy(genes.keys(), k => genes[k].toLowerCase());
const arrowsOf = gene => arrows.filter(arrow => arrow[at.source] === gene || arrow[at.target] === gene);
const passes = arrow => (arrow[at.q_value] ?? 1) <= 0.05;
let openGene = null;

function findGene(text) {
  const matches = genesByLowerName.get(text.trim().toLowerCase());
  return genesByName.get(text) ?? genesByName.get(text.trim()) ?? (matches?.length === 1 ? matches[0] : undefined);
}

// At most one letter is wrong, missing or added, or two neighbours are swapped.
function oneSlipApart(a, b) {
  let k = 0;
  while (k < a.length && a[k] === b[k]) k++;
  const sameFrom = (i, j) => a.slice(k + i) === b.slice(k + j);
  return sameFrom(1, 1) || sameFrom(1, 0) || sameFrom(0, 1) || (a[k] === b[k + 1] && a[k + 1] === b[k] && sameFrom(2, 2));
}

function notFound(text) {
  const word = text.trim().toLowerCase();
  const fitting = test => genes.filter(name => test(name.toLowerCase()));
  const near = new Set([name => name.startsWith(word), name => oneSlipApart(name, word), name => name.includes(word)]
    .flatMap(fitting));
  const links = [...near].slice(0, 10).flatMap(name => [" ", geneLink(name)]);
  return [`There is no gene named ${text} in this network.`, ...(links.length ? [" Similar names:", ...links] : [])];
}

const withoutEdges = name => leftOut.has(name)
  ? `${name} was in the data, but was left out: it is ${leftOut.get(name)}.`
  : `${name} has no edges in this network.`;

function addList(parent, gene, own, end, sign) {
  const total = totals[end][3 * gene + sign + 1];
  const [other, heading] = end === "source"
    ? ["target", ["Targets it represses", "Targets, sign unknown", "Targets it activates"]]
    : ["source", ["Regulators that repress it", "Regulators, sign unknown", "Regulators that activate it"]];
  if (!total) return;
  const shown = own.filter(arrow => arrow[at[end]] === gene && arrow[at.sign] === sign)
    .filter((arrow, k) => k < limits[end] || passes(arrow));
  const extras = ["score", "q_value", "rank", "known"].filter(name => name in at);
  if (shown.some(arrow => !arrow[at.directed])) extras.push("directed");
  const passing = shown.filter(passes).length;
  const note = (total > shown.length ? `The best ${shown.length} of ${count(total)}; ${count(total - shown.length)} not shown.` : `All ${total}.`)
    + ("q_value" in at ? ` ${count(passing)} pass a q-value of 0.05, and all that do are listed.` : "");
  const section = element("section", [
    element("h4", [heading[sign + 1]], { style: `color: ${data.colours[sign]}` }),
    element("p", [note], { className: "note" }),
  ]);
  parent.append(section);
  const columns = [other === "source" ? "regulator" : other, ...extras];
  const rows = shown.map(arrow => [genes[arrow[at[other]]], ...extras.map(name => arrow[at[name]])]);
  addTable(section, { columns, rows }, `${genes[gene]} ${heading[sign + 1].toLowerCase()}`);
}

function showGene(text) {
  const page = byId("gene"), gene = findGene(text);
  clearTables(page);
  openGene = text;
  byId("search").value = text;
  if (gene === undefined) return page.replaceChildren(element("p", text.trim() ? notFound(text) : []));
  const own = arrowsOf(gene), link = Object.assign(geneLink(genes[gene]), { textContent: "Link to this gene" });
  page.replaceChildren(element("h3", [genes[gene]]), link);
  addChanges(page, genes[gene]);
  if (!own.length) return page.append(element("p", [withoutEdges(genes[gene])]));
  for (const [end, role] of [["source", "targets"], ["target", "regulators"]]) {
    const lists = element("div", [], { className: "lists" });
    page.append(lists);
    for (const sign of [1, -1, 0]) addList(lists, gene, own, end, sign);
    if (!lists.children.length) lists.append(element("p", [`It has no ${role} in this network.`]));
  }
  drawAround(gene);
}

function openLink() {
  const name = new URLSearchParams(location.hash.slice(1)).get("gene");
  if (name === null) return;
  showGene(name);
  byId("find").scrollIntoView();
}

// Back returns to the same gene, contrast and height, although the gene's page in between had another length.
const rememberPlace = () => history.replaceState({ gene: openGene ?? "", contrast: byId("contrast")?.selectedIndex, top: scrollY }, "");

function returnToPlace({ gene, contrast, top }) {
  if (contrast !== byId("contrast")?.selectedIndex) {
    byId("contrast").selectedIndex = contrast;
    showContrast();
  }
  showGene(gene);
  scrollTo(0, top);
}

function goToGene(name) {
  rememberPlace();
  const link = geneLink(name);
  if (link.hash === location.hash) openLink();
  else location.hash = link.hash;
}

addEventListener("hashchange", () => (history.state ? returnToPlace(history.state) : openLink()));
addEventListener("click", ({ target }) => {
  if (!target.hash) return;
  rememberPlace();
  // A link to the gene that is already open changes no hash.
  if (target.hash === location.hash) openLink();
});
byId("finder").onsubmit = event => {
  event.preventDefault();
  goToGene(byId("search").value);
};
