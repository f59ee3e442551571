function section(id, hasContent) {
  return d3.select(id).property("hidden", !hasContent);
}

function drawOverview() {
  const devices = data.devices.length === 1 ? data.devices[0].name : `${data.devices.length} devices`;
  const hosts = data.by_host.length === 1 ? data.by_host[0].name : `${data.by_host.length} hosts`;
  const processes = data.processes > 1 ? `, ${count(data.processes)} processes` : "";
  section("#incomplete", data.incomplete).text(data.incomplete);
  document.title = `${data.program || "gpuagent"}: GPU time by Java line`;
  d3.select("h1").text(document.title);
  d3.select("#subject").text(data.devices.length ? `${devices} on ${hosts}${processes}` : "");
  const tiles = d3.select("#tiles").selectAll().data([
    ["GPU time", totalNs ? time(totalNs) : "not measured"],
    ["Device busy", data.devices.length ? percent(data.busy_ns, data.span_ns) : "-"],
    ["Operations", count(data.attributed.count + data.unattributed.count)],
    ["Energy", data.has_energy ? joules(data.energy_j) : "not measured"],
    ["Peak memory", bytes(d3.max(data.devices, (device) => device.peak_bytes))],
    ["Findings", count(data.findings.filter((finding) => !finding.minor).length)],
  ]).join("div").attr("class", "tile");
  tiles.append("span").attr("class", "faint").text(([title]) => title);
  tiles.append("b").text(([, value]) => value);
  section("#notes", data.notes.length).selectAll().data(data.notes).join("li").text((note) => note.text);
}

function drawFindings() {
  const items = section("#findings", data.findings.length).select("ol").selectAll().data(data.findings).join("li");
  const heading = items.append("p");
  heading.append("b").attr("class", "rule").text((finding) => finding.rule);
  heading.append("b").attr("class", "cost").text((finding) => (finding.cost_ns ? `saves ${time(finding.cost_ns)}` : ""));
  heading.append("code").text((finding) => siteName(finding.frames[0] ?? finding.site));
  heading.filter((finding) => finding.minor).append("span").attr("class", "faint").text(" (minor)");
  items.append("p").attr("class", "faint").text((finding) => finding.evidence);
  listLines(items, ({ lines }) => (lines.length > 1 || lines[0]?.note ? lines : []));
  items.append("p").text((finding) => `Fix: ${finding.advice}`);
}

const deviceName = (device) => (data.by_host.length > 1 ? `${device.host} ` : "") + device.name;

function drawDevices() {
  const parent = section("#devices", data.devices.length);
  const endNs = d3.max(data.devices, (device) => device.end_ns);
  for (const device of data.devices) {
    parent.append("h3").text(`${deviceName(device)}: busy ${time(device.busy_ns)} of ${time(device.span_ns)}`);
    drawOverTime(parent.append("div"), device, endNs);
  }
}

const siteColumn = (title) => ({ title, type: "code", text: (row) => siteName(row.site) });
const totalsColumns = [numberColumn("Total", "gpu_ns", time), shareColumn("gpu_ns", totalNs), numberColumn("Count", "count", count), ...energyColumns];

function drawSiteRemarks() {
  d3.select("#tied").selectAll().data(data.energy_groups).join("p").text((group) =>
    `${joulesWithError(group)} for ${group.names.join(" + ")} together, which the readings cannot tell apart.`);
  const helper = section("#helper", data.helper);
  helper.append("p").text(data.helper);
  plainTable(helper, [siteColumn("Caller"), ...totalsColumns.slice(0, 2)], data.callers);
}

function drawHost() {
  plainTable(section("#calls", data.calls.length), [
    siteColumn("Call site"),
    { title: "Call", type: "code", text: (row) => row.call },
    numberColumn("Host time", "host_ns", time),
    shareColumn("host_ns", data.calls_ns),
    numberColumn("Count", "count", count),
    numberColumn("Failed", "failed", count),
  ], data.calls);
  plainTable(section("#memory", data.holders.length),
    [siteColumn("Allocated at"), numberColumn("Held", "bytes", bytes), numberColumn("Buffers", "count", count)], data.holders);
}

function drawGroups() {
  const groupings = [["Range", 1], ["Stage", 1], ["Thread", 1], ["Process", 1], ["Host", 2], ["Device", 2]]
    .map(([title, fewest]) => ({ title, fewest, groups: data[`by_${title.toLowerCase()}`] }))
    .filter(({ fewest, groups }) => groups.length >= fewest);
  const parent = section("#groups", groupings.length);
  for (const { title, groups } of groupings) {
    const lines = plainTable(parent, [{ title, type: "code", text: (group) => group.text }, ...totalsColumns], groups);
    makeOpenable(lines.attr("class", "group"), (cell, group) => {
      plainTable(cell, [siteColumn("Call site"), { title: "Kernel", type: "code", text: kernelLabel }, ...totalsColumns], group.sites);
      if (group.more_sites) cell.append("p").attr("class", "faint").text(`The JSON report has ${count(group.more_sites)} more.`);
    });
  }
}

function drawTotals() {
  const parent = d3.select("#totals");
  plainTable(parent, [
    { title: "Part", text: (entry) => entry.title },
    numberColumn("Operations", "count", count),
    numberColumn("Time", "gpu_ns", time),
    ...(data.has_energy ? [energyColumns[0]] : []),
  ], [
    { title: "Attributed to a Java line", ...data.attributed },
    { title: "Unattributed", ...data.unattributed },
    { title: "Idle", gpu_ns: data.span_ns - data.busy_ns, energy_j: data.idle_j, energy_error_j: data.idle_error_j },
    ...(data.has_energy ? [{ title: "Other energy", energy_j: data.other_j, energy_error_j: data.idle_error_j }] : []),
    { title: "Not measured", count: data.not_measured },
  ]);
  const remarks = [
    ...data.devices.flatMap((device) => [
      ...(device.energy_source ? [`energy by the ${device.energy_source}`] : []),
      ...device.energy_notes.map((note) => (device.energy_j == null ? `no energy: ${note}` : note)),
    ].map((remark) => `${deviceName(device)}: ${remark}`)),
    ...data.failures.map(({ count, call, error, site }) => `${count} failed: ${call} with ${error} at ${siteName(site)}`),
  ];
  parent.selectAll().data(remarks).join("p").attr("class", "faint").text((remark) => remark);
}

d3.select("#theme").on("click", () => {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
});
d3.select("#search").on("input", (event) => {
  siteView.query = event.target.value.trim().toLowerCase();
  drawSites();
  if (flameView.root) drawFlame();
});

drawOverview();
drawSiteHeading();
drawSites();
drawSiteRemarks();
drawFindings();
section("#flame", totalNs > 0);
if (totalNs > 0) drawWeights();
drawDevices();
drawIdle();
drawHost();
drawGroups();
drawTotals();
