const STACKS_SHOWN = 20;
const TIMING_MARKS = { cuda_events: " [events]", span: " [span]" };

function kernelLabel(row) {
  return row.short_name + (TIMING_MARKS[row.timing] ?? "") + (row.missing ? " [partial]" : "") + (row.inferred ? " [inferred]" : "");
}

const siteColumns = [
  { title: "Call site", type: "code", value: (row) => siteName(row.site), text: (row) => siteName(row.site) },
  { title: "Kernel", type: "code", value: (row) => row.short_name, text: kernelLabel },
  numberColumn("Total", "gpu_ns", time),
  shareColumn("gpu_ns", totalNs),
  { ...numberColumn("Count", "count"), text: (row) => count(row.count) + (row.missing ? ` (+${count(row.missing)})` : "") },
  numberColumn("Median", "median_ns", time),
  numberColumn("p99", "p99_ns", time),
  { ...numberColumn("Bytes", "bytes", bytes), aside: (row) => (row.bytes_per_s == null ? "" : rate(row.bytes_per_s)) },
  ...energyColumns,
];
const siteView = { column: siteColumns[2], descending: true, limit: FIRST_ROWS, open: new Set() };

// The part of a row that some of its stacks make. Only the whole has a distribution.
function partOf(row, stacks) {
  if (stacks.length === row.stacks.length) return row;
  const sum = (key) => (row[key] == null ? null : d3.sum(stacks, (stack) => stack[key]));
  const part = { ...row, whole: row, stacks, median_ns: null, p99_ns: null };
  for (const key of ["count", "gpu_ns", "bytes", "energy_j", "energy_error_j"]) part[key] = sum(key);
  part.bytes_per_s = row.bytes_per_s != null && part.gpu_ns ? (1e9 * part.bytes) / part.gpu_ns : null;
  return { ...part, mean_w: part.energy_j != null && part.gpu_ns ? (1e9 * part.energy_j) / part.gpu_ns : null };
}

function matchingSites(query) {
  const pathHas = matchingPaths(query);
  return data.sites.flatMap((row) => {
    if (frameMatches(siteName(row.site), query) || [row.name, kernelLabel(row)].some((text) => text.toLowerCase().includes(query))) return [row];
    const stacks = row.stacks.filter((stack) => pathHas[stack.node]);
    return stacks.length ? [partOf(row, stacks)] : [];
  });
}

function drawSiteHeading() {
  d3.select("#sites thead").append("tr").selectAll().data(siteColumns).join("th")
    .classed("number", (column) => column.type !== "code")
    .append("button").text((column) => column.title)
    .on("click", (event, column) => {
      siteView.descending = column === siteView.column ? !siteView.descending : column.type !== "code";
      siteView.column = column;
      drawSites();
    });
  d3.select("#more").on("click", () => {
    const firstNew = siteView.limit;
    siteView.limit = Infinity;
    drawSites();
    focusOn(d3.selectAll("tr.site").nodes()[firstNew]);
  });
}

function drawSites() {
  const { column, descending, limit, open } = siteView;
  const { query } = search;
  const order = descending ? d3.descending : d3.ascending;
  const rows = matchingSites(query).sort((a, b) => order(column.value(a) ?? -1, column.value(b) ?? -1));
  d3.selectAll("#sites th").attr("aria-sort", (each) => (each !== column ? null : descending ? "descending" : "ascending"));
  const body = d3.select("#sites tbody");
  body.selectChildren().remove();
  const lines = body.selectAll().data(rows.slice(0, limit)).join("tr").attr("class", "site");
  fillCells(lines, siteColumns);
  makeOpenable(lines, fillDetails, open);
  const foundNs = d3.sum(rows, (row) => row.gpu_ns);
  const parts = rows.some((row) => row.whole) ? " A row counts only its stacks that match." : "";
  d3.select("#found").text(query && rows.length ? `${time(foundNs)} match, ${percent(foundNs, totalNs)} of the GPU time.${parts}` : "");
  d3.select("#more").property("hidden", rows.length <= limit).text(`Show all ${count(rows.length)} rows`);
  d3.select("#empty").text(rows.length ? "" : data.sites.length ? "No GPU work matches." : "No GPU work was timed.");
}

function fillDetails(cell, row) {
  if (row.name !== row.short_name) cell.append("p").attr("class", "code whole-name").text(row.name);
  const panes = cell.append("div").attr("class", "panes");
  const histogram = panes.append("div").attr("class", "histogram");
  histogram.append("h3").text(`${row.kind}: ${row.short_name}${row.whole ? ", from all callers" : ""}`);
  if (row.count) drawHistogram(histogram, row.histogram);
  histogram.append("p").attr("class", "faint").text(row.count ? `Mean duration: ${time(row.gpu_ns / row.count)}` : "None of its operations was timed.");
  histogram.append("p").attr("class", "faint").text(
    `Launch to start: median ${time(row.delay_median_ns)}, p99 ${time(row.delay_p99_ns)}`);
  if (row.launch) drawLaunch(panes.append("div").attr("class", "launch"), row.launch);
  const pane = panes.append("div").attr("class", "stacks");
  pane.append("h3").text(row.stacks.length > STACKS_SHOWN ? `The costliest ${STACKS_SHOWN} of ${count(row.stacks.length)} stacks` : "Stacks");
  const stacks = pane.selectAll().data(row.stacks.slice(0, STACKS_SHOWN)).join("details").property("open", (stack, i) => i === 0);
  stacks.append("summary").text((stack) =>
    `${time(stack.gpu_ns)} (${percent(stack.gpu_ns, row.gpu_ns)}), count ${count(stack.count)}${stack.node < 0 ? ", no stack" : ""}`);
  stacks.selectAll().data((stack) => framesOf(stack.node)).join("p")
    .attr("class", (frame) => `code ${frame.name === row.site ? "chosen" : frame.origin}`).text((frame) => frame.name);
}
