// The tables and the heat map. Names enter the page only as text nodes.
const DataTable = jQuery.fn.dataTable;
const byId = id => document.getElementById(id);
const count = number => number.toLocaleString("en");
const SIGNS = ["repressed", "sign unknown", "activated"];
const GENE_COLUMNS = ["source", "target", "regulator"];

function element(tag, children = [], properties = {}) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const geneLink = name => element("a", [name], { href: `#gene=${encodeURIComponent(name)}` });
const plain = (column, value) =>
  column === "sign" ? SIGNS[value + 1] : typeof value === "boolean" ? (value ? "yes" : "no") : value;
// A spreadsheet would run text that starts like a formula.
const csvCell = value => (typeof value === "string" && /^\s*[=+\-@]|^[\t\r]/.test(value) ? `'${value}` : value ?? "");

function cell(column, value) {
  if (GENE_COLUMNS.includes(column)) return geneLink(value);
  const rounded = typeof value === "number" && !Number.isInteger(value) ? Number(value.toPrecision(3)) : value;
  const tiny = typeof rounded === "number" && rounded && Math.abs(rounded) < 1e-3;
  return element("span", [tiny ? rounded.toExponential() : rounded ?? ""]);
}

// Every word must fit a cell. A word that is a gene's whole name means that gene alone, so G1 does not bring G10.
function rowFilter(text) {
  const whole = text.trim().toLowerCase();
  const tests = (genesByLowerName.has(whole) ? [whole] : whole.split(/\s+/)).map(word =>
    genesByLowerName.has(word) ? value => value === word : value => value.includes(word));
  return (_, row) => tests.every(fits => row.some(value => typeof value === "string" && fits(value.toLowerCase())));
}

function addTable(parent, { columns, rows }, filename, pageLength = 10) {
  const table = element("table", [element("thead", [element("tr", columns.map(name => element("th", [name])))])]);
  table.className = "compact hover";
  parent.append(table);
  const filter = element("input", [], { type: "search", placeholder: "Filter", ariaLabel: `Filter ${filename}` });
  const exportOptions = { orthogonal: "export", escapeExcelFormula: false };
  exportOptions.format = { header: (_, k) => csvCell(columns[k]), body: csvCell };
  const cells = rows.map(row => row.map((value, k) => plain(columns[k], value)));
  const view = new DataTable(table, {
    data: cells,
    columns: columns.map((name, k) => ({
      type: cells.some(row => typeof row[k] === "string") ? "string" : "num",
      // The library's own search would read names as HTML.
      searchable: false,
      defaultContent: "",
      render: (value, use) => (use === "display" ? cell(name, value) : value),
    })),
    order: [], autoWidth: false, pageLength,
    layout: {
      topStart: filter,
      topEnd: { buttons: [{ extend: "csv", text: "Download CSV", filename, bom: true, footer: false, exportOptions }] },
      bottomEnd: { paging: { buttons: 3, firstLast: false } },
    },
  });
  filter.oninput = () => view.search.fixed("words", rowFilter(filter.value)).draw();
}

addTable(byId("regulators"), data.regulators, "regulators");
addTable(byId("edges"), data.edges, "edges", 25);
if (data.heat) {
  const strongest = Math.max(0.5, ...data.heat.cells.flat().map(Math.abs));
  const tile = value => element("td", [value?.toFixed(1) ?? ""], {
    style: `background: color-mix(in srgb, ${data.colours[Math.sign(value)]} ${75 * Math.abs(value) / strongest}%, white)`,
  });
  byId("heat").tBodies[0].append(...data.heat.regulators.map((name, k) =>
    element("tr", [element("th", [geneLink(name)]), ...data.heat.cells[k].map(tile)])));
  if (data.heat.ranking) addTable(byId("ranking"), data.heat.ranking, "regulators-by-group");
}
