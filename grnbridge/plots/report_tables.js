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

const isProbability = column => /(^|_)[pq]_value$/.test(column);
const rounded = number => (Number.isInteger(number) ? number : Number(number.toPrecision(3)));

function cell(column, value) {
  if (GENE_COLUMNS.includes(column)) return geneLink(value);
  if (typeof value !== "number") return element("span", [value ?? ""]);
  // No probability is 0: it was too small for its format, which may be single precision.
  if (isProbability(column) && value === 0) return element("span", ["<1e-37"]);
  return element("span", [value && Math.abs(value) < 1e-3 ? rounded(value).toExponential() : rounded(value)]);
}

// Every word must fit a cell. A word that is a gene's whole name means that gene alone, so G1 does not bring G10.
function rowFilter(text) {
  const whole = text.trim().toLowerCase();
  const tests = (genesByLowerName.has(whole) ? [whole] : whole.split(/\s+/)).map(word =>
    genesByLowerName.has(word) ? value => value === word : value => value.includes(word));
  return (_, row) => tests.every(fits => row.some(value => typeof value === "string" && fits(value.toLowerCase())));
}

// What a column's filter asks for, or null if it cannot be read. Numbers take 5, <0.05, >=2 or 1..3.
function columnFilter(text, numeric) {
  const wanted = text.trim().toLowerCase();
  if (!wanted) return () => true;
  if (!numeric) {
    const fits = rowFilter(wanted);
    return value => fits(null, [value]);
  }
  const [, relation, rest] = wanted.match(/^([<>]?=?)(.*)$/);
  const bounds = rest.split("..").map(part => (part.trim() ? Number(part) : NaN)), [low, high = low] = bounds;
  if (bounds.some(Number.isNaN) || bounds.length > (relation ? 1 : 2)) return null;
  const test = { "<": x => x < low, "<=": x => x <= low, ">": x => x > low, ">=": x => x >= low }[relation]
    ?? (x => (x >= low && x <= high) || rounded(x) === low);
  return value => value !== null && test(value);
}

function glossary(columns, words) {
  const entries = columns.filter(name => meaningOf(name, words))
    .flatMap(name => [element("dt", [name]), element("dd", [meaningOf(name, words)])]);
  return entries.length ? [element("details", [element("summary", ["What the columns mean"]), element("dl", entries)])] : [];
}

// By title: the filters, order and page of each table, for when the reader comes back to it.
const tableStates = new Map();

function clearTables(parent) {
  for (const table of parent.querySelectorAll("table.dataTable")) new DataTable.Api(table).destroy();
}

function addTable(parent, { columns, rows }, title, words) {
  const state = tableStates.get(title) ?? { texts: [], order: [], start: 0, length: 25 };
  const cells = rows.map(row => row.map((value, k) => plain(columns[k], value)));
  const numeric = columns.map((_, k) => !cells.some(row => typeof row[k] === "string"));
  const box = (k, placeholder, ariaLabel) => element("input", [], { type: "search", placeholder, ariaLabel, value: state.texts[k] ?? "" });
  const boxes = columns.map((name, k) => box(k, numeric[k] ? (isProbability(name) ? "<0.05" : ">0") : "text", `Filter by ${name}`));
  const filter = box(columns.length, "Filter", `Filter ${title}`);
  const head = element("thead", [element("tr", columns.map(name => element("th", [name], { title: meaningOf(name, words) })))]);
  const filters = element("tr", boxes.map(each => element("td", [each])), { className: "filters" });
  filters.dataset.dtOrder = "disable";
  head.append(filters);
  const table = element("table", [head], { className: "compact hover" });
  parent.append(table, ...glossary(columns, words));
  const exportOptions = { orthogonal: "export", escapeExcelFormula: false };
  exportOptions.format = { header: (_, k) => csvCell(columns[k]), body: csvCell };
  // The row of filters is no part of the file.
  exportOptions.customizeData = ({ headerStructure }) => headerStructure.splice(1);
  const filename = title.replace(/[^\p{L}\p{N}_.]+/gu, "-");
  const view = new DataTable(table, {
    data: cells,
    columns: columns.map((name, k) => ({
      type: numeric[k] ? "num" : "string",
      // The library's own search would read names as HTML.
      searchable: false,
      defaultContent: "",
      render: (value, use) => (use === "display" ? cell(name, value) : value),
    })),
    order: state.order, orderCellsTop: true, autoWidth: false, pageLength: state.length, lengthMenu: [10, 25, 100, 500],
    layout: {
      topStart: filter,
      topEnd: { buttons: [{ extend: "csv", text: "Download CSV", filename, bom: true, footer: false, exportOptions }] },
      bottomStart: ["pageLength", "info"],
      bottomEnd: { paging: { buttons: 3, firstLast: false } },
    },
  });
  const inputs = [...boxes, filter];
  function applyFilters() {
    const tests = boxes.map((each, k) => columnFilter(each.value, numeric[k])), anywhere = rowFilter(filter.value);
    boxes.forEach((each, k) => (each.ariaInvalid = String(!tests[k])));
    view.search.fixed("words", (_, row) => tests.every((fits, k) => fits?.(row[k]) ?? true) && anywhere(_, row)).draw();
  }
  for (const input of inputs) input.oninput = applyFilters;
  if (tableStates.has(title)) {
    applyFilters();
    view.page(state.start / state.length).draw("page");
  }
  view.on("draw", () => {
    const { start, length } = view.page.info();
    tableStates.set(title, { texts: inputs.map(input => input.value), order: view.order(), start, length });
  });
}

function heatRows({ regulators, cells }) {
  const strongest = Math.max(0.5, ...cells.flat().map(Math.abs));
  const tile = value => element("td", [value?.toFixed(1).replace("-0.0", "0.0") ?? ""], {
    style: `background: color-mix(in srgb, ${data.colours[Math.sign(value)]} ${75 * Math.abs(value) / strongest}%, white)`,
  });
  return regulators.map((name, k) => element("tr", [element("th", [geneLink(name)]), ...cells[k].map(tile)]));
}

addTable(byId("regulators"), data.regulators, "regulators");
addTable(byId("edges"), data.edges, "edges");
if (data.heat) {
  byId("heat").tBodies[0].append(...heatRows(data.heat));
  if (data.heat.ranking) addTable(byId("ranking"), data.heat.ranking, "regulators by group");
}
