// Names come from the profiled program, so they only ever go through text() and attr().
const data = JSON.parse(document.getElementById("data").textContent);

function scaled(value, step, units) {
  let unit = 0;
  for (; Math.abs(value) >= 999.5 && unit < units.length - 1; unit++) value /= step;
  const whole = value >= 99.95 || (unit === 0 && Number.isInteger(value));
  return `${value.toFixed(whole ? 0 : value >= 9.995 ? 1 : 2)} ${units[unit]}`;
}

const orDash = (format) => (value) => (value == null ? "-" : format(value));
const time = orDash((ns) => scaled(ns, 1000, ["ns", "µs", "ms", "s"]));
const joules = orDash((j) => scaled(j * 1000, 1000, ["mJ", "J", "kJ", "MJ"]));
const watts = orDash((w) => `${Math.round(w)} W`);
const count = orDash(d3.format(","));
const bytes = (b) => (b ? scaled(b, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]) : "-");
const rate = (perSecond) => scaled(perSecond, 1000, ["B/s", "kB/s", "MB/s", "GB/s", "TB/s"]);
const counted = (number, one, many) => `${count(number)} ${number === 1 ? one : many}`;
const percent = (part, whole) => `${(whole > 0 ? (100 * part) / whole : 0).toFixed(1)}%`;
const siteName = (site) => site ?? "(unattributed)";
const totalNs = data.attributed.gpu_ns + data.unattributed.gpu_ns;
const FIRST_ROWS = 15;
const search = { query: "" };

// What a time is a sum over, where that can make it longer than the run.
const summedOver = [[data.processes, "processes"], [data.lengths.devices, "devices"]]
  .filter(([number]) => number > 1).map(([number, what]) => `${count(number)} ${what}`).join(" and ");

function section(id, hasContent) {
  return d3.select(id).property("hidden", !hasContent);
}

function joulesWithError({ energy_j, energy_error_j }) {
  if (energy_j == null) return "-";
  const error = energy_error_j < 9.99 * energy_j ? `${Math.ceil((100 * energy_error_j) / energy_j)}%` : joules(energy_error_j);
  return `${joules(energy_j)} ±${error}`;
}

function wattsWithError({ mean_w, energy_error_j, gpu_ns }) {
  return mean_w == null ? "-" : `${Math.round(mean_w)} ±${Math.ceil((1e9 * energy_error_j) / gpu_ns)} W`;
}

// Columns have a title and text(row); `type` is a class, share(row) draws a bar, and aside(row) is a faint addition.
const numberColumn = (title, key, format) => ({
  title, type: "number", value: (row) => row[key], text: (row) => format(row[key]),
});
const shareColumn = (key, whole) => {
  const share = (row) => (row[key] == null ? "-" : percent(row[key], whole));
  return { title: "Share", type: "number share", value: (row) => row[key], text: share, share };
};
const energyColumns = data.has_energy
  ? [{ ...numberColumn("Energy", "energy_j"), text: joulesWithError }, { ...numberColumn("Power", "mean_w"), text: wattsWithError }]
  : [];

function fillCells(rows, columns) {
  for (const column of columns) {
    const cells = rows.append("td").attr("class", column.type).attr("data-title", column.title).text(column.text);
    if (column.share) cells.style("--share", column.share);
    if (column.aside) cells.filter(column.aside).append("span").attr("class", "aside faint").text((row) => ` ${column.aside(row)}`);
  }
}

// Gives the rows.
function plainTable(parent, columns, rows) {
  const table = parent.append("div").attr("class", "scroll").append("table");
  table.append("thead").append("tr").selectAll().data(columns).join("th")
    .attr("class", (column) => column.type?.replace("code", "")).text((column) => column.title);
  const lines = table.append("tbody").selectAll().data(rows).join("tr");
  fillCells(lines, columns);
  return lines;
}

// A row acts on a click, on Enter and on the space bar.
function actOn(lines, action) {
  lines.attr("tabindex", 0).on("click keydown", function (event, row) {
    // Selecting a call site to copy it is no click.
    if (event.type === "click" ? !getSelection().isCollapsed : !["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    action(this, row);
  });
}

// Each row opens into a cell below it, which fill(cell, row) fills. `open` holds the rows that are.
function makeOpenable(lines, fill, open = new Set()) {
  const show = (line, row) => {
    line.setAttribute("aria-expanded", open.has(row));
    if (!open.has(row)) return;
    const details = d3.create("tr").attr("class", "details");
    line.after(details.node());
    fill(details.append("td").attr("colspan", line.children.length), row);
  };
  actOn(lines, (line, row) => {
    if (open.delete(row)) line.nextSibling.remove();
    else open.add(row);
    show(line, row);
  });
  lines.each(function (row) { show(this, row); });
}

// The Java lines of a finding or of a cause of idle time.
function listLines(parents, lines) {
  const items = parents.selectAll().data(lines).join("p").attr("class", "line");
  items.append("span").text((line) => (line.ns ? time(line.ns) : ""));
  items.append("code").text((line) => line.frame + (line.note ? ` ${line.note}` : ""));
}

// Leaves out the package and the file.
function shortFrame(name) {
  const match = /([^.(]+\.[^.(]+)\([^():]*(:\d+)?\)$/.exec(name);
  return match ? match[1] + (match[2] ?? "") : name;
}

// A frame is found by its whole name, and as the flame graph shows it.
const frameMatches = (name, query) => [name, shortFrame(name)].some((text) => text.toLowerCase().includes(query));

// For each node, whether it or one of its callers is sought.
function matchingPaths(query) {
  const frameHas = data.frames.map(([name]) => frameMatches(name, query));
  // A parent comes before its children.
  const pathHas = [];
  for (const [parent, frame] of data.nodes) pathHas.push(frameHas[frame] || pathHas[parent]);
  return pathHas;
}

// Innermost frame first.
function framesOf(node) {
  const frames = [];
  for (; node >= 0; node = data.nodes[node][0]) {
    const [name, origin] = data.frames[data.nodes[node][1]];
    frames.push({ name, origin });
  }
  return frames;
}

for (const site of data.sites) site.stacks = [];
for (const [row, node, count, gpu_ns, bytes, energy_j, energy_error_j] of data.stacks) {
  data.sites[row].stacks.push({ node, count, gpu_ns, bytes, energy_j, energy_error_j });
}
