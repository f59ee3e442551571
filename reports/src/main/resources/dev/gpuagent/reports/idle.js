// The idle time and its causes. The page has one figure for it, which is the text report's.
const idleScope = data.whole_timeline ? "since the first GPU call" : "on the timeline";
const idleView = { chosen: null, limit: FIRST_ROWS };
const causeName = (idle) => idle.cause.replaceAll("-", " ");

data.idle.forEach((idle) => (idle.stacks = []));
for (const [row, , node, ns] of data.idle_stacks) data.idle[row]?.stacks.push({ node, ns });

// As for call sites, a cause that is found by its stacks counts only those.
function matchingCauses(query) {
  const pathHas = matchingPaths(query);
  return data.idle.flatMap((idle) => {
    const texts = [idle.text, causeName(idle), idle.site ?? "", idle.next_site ?? ""];
    if (texts.some((text) => frameMatches(text, query))) return [{ ...idle, whole: idle }];
    const stacks = idle.stacks.filter((stack) => pathHas[stack.node]);
    const isPart = stacks.length < idle.stacks.length;
    const part = { idle_ns: d3.sum(stacks, (stack) => stack.ns), count: null, lines: idle.lines.filter((line) => frameMatches(line.frame, query)) };
    return stacks.length ? [{ ...idle, ...(isPart && part), whole: idle }] : [];
  }).sort((a, b) => b.idle_ns - a.idle_ns);
}

function drawCauses() {
  const rows = matchingCauses(search.query);
  const parent = d3.select("#causes");
  parent.selectChildren().remove();
  const lines = plainTable(parent.property("hidden", !rows.length), [
    { title: "Cause", type: "code", text: (idle) => idle.text },
    numberColumn("Idle", "idle_ns", time),
    shareColumn("idle_ns", data.idle_ns),
    numberColumn("Times", "count", count),
  ], rows.slice(0, idleView.limit)).attr("class", "cause").attr("aria-selected", (row) => row.whole === idleView.chosen);
  const cells = lines.select("td");
  cells.append("p").attr("class", "meaning faint").text((idle) => data.meanings[idle.cause]);
  listLines(cells, (idle) => idle.lines);
  actOn(lines, (line, row) => showGapsOf(row.whole));
  const sum = (some) => d3.sum(some, (row) => row.idle_ns);
  const rest = rows.slice(idleView.limit);
  section("#more-causes", rest.length).text(`Show ${counted(rest.length, "more cause", "more causes")} (${time(sum(rest))})`);
  const found = `${time(sum(rows))} match, ${percent(sum(rows), data.idle_ns)} of the idle time.`;
  section("#found-idle", search.query && rows.length).select("span").text(found);
  d3.select("#idle-total").text([
    `Idle for ${time(data.idle_ns)} ${idleScope}${summedOver && `, summed over ${summedOver}`}.`,
    data.processes > 1 ? "On a shared device, another process may have been running meanwhile." : "",
    search.query ? (rows.length ? found : "No idle time matches.") : "",
  ].filter(Boolean).join(" "));
}

function showAllCauses() {
  idleView.limit = Infinity;
  drawCauses();
}

// Null if the search hides it.
function rowOfCause(idle) {
  if (matchingCauses(search.query).findIndex((row) => row.whole === idle) >= idleView.limit) showAllCauses();
  return d3.selectAll("tr.cause").filter((row) => row.whole === idle).node();
}

function drawIdle() {
  section("#idle", data.idle.length);
  drawCauses();
  d3.select("#more-causes").on("click", () => {
    showAllCauses();
    focusOn(d3.selectAll("tr.cause").nodes()[FIRST_ROWS]);
  });
  d3.select("#idle-flame").on("click", () => {
    weighFlame(WEIGHTS[1]);
    focusFrame(flameView.root);
  });
}
