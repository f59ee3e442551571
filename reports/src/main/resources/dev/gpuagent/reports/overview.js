// The top of the page. Its figures are of the whole run, whatever the lists leave out.
function drawHeader() {
  const { devices: deviceCount, by_host: hostCount } = data.lengths;
  const devices = deviceCount === 1 ? data.devices[0].name : `${count(deviceCount)} devices`;
  const hosts = hostCount === 1 ? data.by_host[0].name : `${count(hostCount)} hosts`;
  const processes = data.processes > 1 ? `, ${count(data.processes)} processes` : "";
  section("#incomplete", data.incomplete).text(data.incomplete);
  document.title = `${data.program || "gpuagent"}: GPU time by Java line`;
  d3.select("h1").text(document.title);
  d3.select("#subject").text(deviceCount ? `${devices} on ${hosts}${processes}` : "");
  section("#bound", data.bound?.text).select("p").text(data.bound?.text);
  section("#bound pre", data.bound?.command).select("code").text(data.bound?.command);
  section("#notes", data.notes.length).selectAll().data(data.notes).join("li").text((note) => note.text);
}

// A tile is [title, figure, what the figure is of].
function drawTiles() {
  const { devices, findings } = data.lengths;
  const parts = summedOver || (totalNs > 1.01 * data.busy_ns && "work that overlaps");
  const minor = data.findings.filter((finding) => finding.minor).length;
  const metered = data.metered_devices < devices ? `${count(data.metered_devices)} of ${count(devices)}` : count(devices);
  const tiles = d3.select("#tiles").selectAll().data([
    ["Wall time", data.wall_ns ? time(data.wall_ns) : "-", data.wall_ns && "since the first GPU call"],
    ["GPU time", totalNs ? time(totalNs) : "not measured", totalNs && parts && `summed over ${parts}`],
    ["Device busy", data.busy_share ? percent(data.busy_share, 1) : "-", data.busy_share && `since the first GPU call${devices > 1 ? `, over ${count(devices)} devices` : ""}`],
    ["Operations", count(data.attributed.count + data.unattributed.count)],
    ["Energy", data.has_energy ? joules(data.energy_j) : "not measured", data.has_energy && devices > 1 && `of ${metered} devices`],
    ["Peak memory", bytes(data.peak_bytes), data.peak_bytes && summedOver && "of one process on one device"],
    ["Findings", count(findings), findings > data.findings.length ? `${count(data.findings.length)} on this page` : minor && `${count(minor)} minor`],
  ]).join("div").attr("class", "tile");
  tiles.append("span").attr("class", "faint").text(([title]) => title);
  tiles.append("b").text(([, figure]) => figure);
  tiles.append("small").attr("class", "faint").text(([, , remark]) => remark || "");
}

function drawFindings() {
  const items = section("#findings", data.findings.length).select("ol").selectAll().data(data.findings).join("li");
  const heading = items.append("p");
  heading.append("b").attr("class", "rule").text((finding) => finding.rule);
  heading.append("b").attr("class", "cost")
    .text((finding) => (finding.cost_ns ? `saves ${finding.upper_bound ? "up to " : ""}${time(finding.cost_ns)}` : ""));
  heading.append("code").text((finding) => siteName(finding.frames[0] ?? finding.site));
  heading.filter((finding) => finding.minor).append("span").attr("class", "faint").text(" (minor)");
  items.append("p").attr("class", "faint").text((finding) => finding.evidence);
  listLines(items, ({ lines }) => (lines.length > 1 || lines[0]?.note ? lines : []));
  items.append("p").text((finding) => `Fix: ${finding.advice}`);
}
