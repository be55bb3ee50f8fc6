// The drivers of each contrast, and their part of a gene's page.
const contrasts = data.drivers?.contrasts ?? [];
const driverGenes = new Map(data.drivers?.genes.map((name, k) => [name, k]));
const chosenContrast = () => contrasts[byId("contrast")?.selectedIndex ?? 0];
const asRecord = (columns, row) => Object.fromEntries(columns.map((name, k) => [name, row[k]]));

function leaderList({ columns, rows }, direction) {
  const records = rows.map(row => asRecord(columns, row)).filter(each => each.direction === direction);
  if (direction === "lowered") records.reverse();
  const heading = element("h4", [`Most ${direction}`], { style: `color: ${data.colours[direction === "raised" ? 1 : -1]}` });
  if (!records.length) return element("section", [heading, element("p", [`No regulator is ${direction}.`])]);
  const names = ["regulator", "score", "q_value", "own_change", "detected", "leading_targets", "shared_with"]
    .filter(name => columns.includes(name));
  const lines = records.slice(0, data.drivers.n_leaders).map(each =>
    element("tr", names.map(name => element("td", [cell(name, each[name])])), { className: each.q_value > 0.05 ? "unsure" : "" }));
  const head = element("thead", [element("tr", names.map(name => element("th", [name], { title: meaningOf(name, DRIVER_WORDS) })))]);
  const table = element("table", [head, element("tbody", lines)], { className: `leaders ${direction}` });
  return element("section", [heading, element("div", [table], { className: "scroll" })]);
}

function sampleHeatMap(heat) {
  const { names, groups, total } = data.drivers.samples, spans = [];
  groups.forEach((group, k) => (group === groups[k - 1] ? spans.at(-1).colSpan++ : spans.push(element("th", [group]))));
  const head = element("thead", [
    element("tr", [element("td"), ...spans], { className: "groups" }),
    element("tr", [element("td"), ...names.map(name => element("th", [element("span", [name])]))], { className: "samples" }),
  ]);
  const part = names.length < total ? ` ${names.length} of ${count(total)} samples are drawn.` : "";
  return [
    element("h4", ["Activity in each sample"]),
    element("p", [`Standard deviations from the regulator's mean.${part}`], { className: "note" }),
    element("div", [element("table", [head, element("tbody", heatRows(heat))], { className: "heat" })], { className: "scroll" }),
  ];
}

function showContrast() {
  const { title, ranking, heat, n_passing } = chosenContrast(), page = byId("driven");
  const verdict = n_passing === null ? "There are no q-values, for the reason given above: the order is a description, not a test."
    : `${count(n_passing)} pass a 5% false discovery rate. Grey rows do not.`;
  clearTables(page);
  page.replaceChildren(
    element("h3", [title]),
    element("p", [`${count(ranking.rows.length)} regulators were scored. ${verdict}`]),
    leaderList(ranking, "raised"), leaderList(ranking, "lowered"),
    ...(heat ? sampleHeatMap(heat) : []),
    element("h4", ["All regulators"]),
  );
  addTable(page, ranking, `drivers ${title}`, DRIVER_WORDS);
}

// A gene's own change, and for a regulator its place in the ranking and its targets' changes.
function addChanges(page, name) {
  if (!driverGenes.has(name)) return;
  const { title, ranking, changes } = chosenContrast(), gene = driverGenes.get(name);
  const section = element("section", [element("h4", [title])], { className: "changes" });
  const facts = record => Object.entries(record).filter(([, value]) => value !== null && value !== "")
    .map(([key, value]) => element("span", [`${key} `, element("b", [cell(key, value)])], { title: meaningOf(key, DRIVER_WORDS) }));
  const row = ranking.rows.find(each => each[0] === name);
  const { regulator, ...record } = row ? asRecord(ranking.columns, row) : asRecord(changes.columns, changes.rows[gene]);
  section.append(element("p", facts(record), { className: "controls" }));
  page.append(section);
  if (!row) return;
  const sign = record.direction === "raised" ? 1 : -1;
  const rows = data.drivers.regulons.rows.filter(([source]) => source === gene).map(([, target, weight]) =>
    [data.drivers.genes[target], weight, ...changes.rows[target], Number((sign * weight * changes.rows[target][0]).toPrecision(6))]);
  rows.sort((a, b) => b.at(-1) - a.at(-1));
  addTable(section, { columns: ["target", "weight", ...changes.columns, "contribution"], rows }, `${name} targets ${title}`);
}

if (contrasts.length) showContrast();
if (contrasts.length > 1) byId("contrast").onchange = () => {
  showContrast();
  if (openGene !== null) showGene(openGene);
};
