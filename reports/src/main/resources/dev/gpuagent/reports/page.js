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
}

function drawMemory() {
  const parent = section("#memory", data.memory.length);
  const figures = [
    { title: "Kind", text: (row) => row.kind + (row.pool ? " [pool]" : "") },
    ...(new Set(data.memory.map((row) => row.device)).size > 1 ? [{ title: "Device", text: (row) => row.device ?? "-" }] : []),
    { ...numberColumn("Peak", "peak_bytes", bytes), text: (row) => (row.lower_bound ? "\u2265 " : "") + bytes(row.peak_bytes) },
    numberColumn("Live at the end", "live_bytes", bytes),
    numberColumn("Buffers", "live_count", count),
  ];
  plainTable(parent, [siteColumn("Allocated at"), ...figures], data.memory);
  parent.selectAll().data(data.memory_notes).join("p").attr("class", "faint").text((note) => note);
  if (data.range_memory.length) plainTable(parent, [{ title: "Allocated in", type: "code", text: (row) => row.range }, ...figures], data.range_memory);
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
    { title: `Idle ${idleScope}`, gpu_ns: data.idle_ns || (data.whole_timeline ? 0 : null) },
    // The sensor is read before the first call and after the last too, so these have no time beside them.
    ...(data.has_energy ? [["Energy with no work", data.idle_j], ["Other energy", data.other_j]] : [])
      .map(([title, energy_j]) => ({ title, energy_j, energy_error_j: data.idle_error_j })),
    { title: "Not measured", count: data.not_measured },
  ]);
  const remarks = [
    ...(summedOver ? [`The times are summed over ${summedOver}, and so can be longer than the run.`] : []),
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
  search.query = event.target.value.trim().toLowerCase();
  drawSites();
  drawCauses();
  drawFlame();
});
d3.select(document).on("keydown", (event) => {
  // There, the browser empties the field first.
  const inSearch = event.target.id === "search" && event.target.value;
  if (event.key === "Escape" && !inSearch) zoomOut();
});
let drawnWidth = innerWidth;
d3.select(window).on("resize", () => {
  // A phone changes the height whenever it scrolls.
  if (innerWidth === drawnWidth) return;
  drawnWidth = innerWidth;
  keepingFocusInView(() => {
    drawFlame();
    drawTimelines();
  });
});

drawHeader();
drawTiles();
drawSiteHeading();
drawSites();
drawSiteRemarks();
drawInstances();
drawFindings();
section("#flame", totalNs > 0);
if (totalNs > 0) drawWeights();
drawDevices();
drawIdle();
drawHost();
drawMemory();
drawGroups();
drawTotals();
