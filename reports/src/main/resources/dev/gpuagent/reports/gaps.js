// Each device over time. A gap in its chart leads to the cause, and a cause to its gaps.

// A stretch that is at least so many percent busy shows no gap.
const BUSY_PERCENT = 95;

const timelines = data.devices.map((device) => ({
  device,
  cursorNs: 0,
  stretches: device.over_time.map(([startNs, busy, watts], i, all) => ({ startNs, endNs: all[i + 1]?.[0] ?? device.end_ns, busy, watts })),
}));

const deviceName = (device) => (data.lengths.by_host > 1 ? `${device.host} ` : "") + device.name;
const lengthOf = (stretch) => stretch.endNs - stretch.startNs;
const gapIn = (stretch) => (stretch.busy < BUSY_PERCENT ? lengthOf(stretch) * (1 - stretch.busy / 100) : 0);

// A cause's times are [start, end, idle time within], of all devices and processes together.
function timeIn(stretch, idle) {
  const overlap = (start, end) => Math.max(0, Math.min(end, stretch.endNs) - Math.max(start, stretch.startNs));
  return d3.sum(idle.over_time, ([start, end, ns]) => (ns * overlap(start, end)) / (end - start));
}

// Null if more of the gap is unexplained than any one cause explains.
function causeOf(stretch) {
  const times = data.idle.map((idle) => timeIn(stretch, idle));
  const chief = d3.maxIndex(times);
  return gapIn(stretch) && times[chief] > Math.max(0, gapIn(stretch) - d3.sum(times)) ? data.idle[chief] : null;
}

// What the device did then: `brief` goes into a chart's caption, and `text` below it.
function explain({ stretches }, ns) {
  const stretch = stretches.find((each) => ns < each.endNs);
  const worked = stretches.filter((each) => each.busy > 0);
  const noCause = (why) => ({ brief: "no known cause", text: `No cause is known: ${why}.` });
  if (stretch && !gapIn(stretch)) return { brief: "no gap", text: "The device was busy: there is no gap here." };
  if (!stretch || stretch.startNs >= worked.at(-1)?.endNs) return noCause("this is after the device's last operation");
  const cause = causeOf(stretch);
  if (cause) {
    const doubt = summedOver && ` That is the chief cause at this time among ${summedOver}.`;
    return { cause, brief: causeName(cause), text: `Idle: ${cause.text}.${doubt}` };
  }
  if (stretch.startNs <= worked[0]?.startNs) return noCause("this is before the device's first operation");
  return noCause(data.whole_timeline ? "the trace does not tell what the program did here" : "the work around it may not be on the timeline");
}

// The cause's part of each gap, as a share of the stretch.
function marksOf({ stretches }, idle) {
  return stretches.map((stretch) => ({ ...stretch, share: idle ? Math.min(gapIn(stretch), timeIn(stretch, idle)) / lengthOf(stretch) : 0 }))
    .filter((mark) => mark.share > 0);
}

function chooseCause(idle) {
  idleView.chosen = idle;
  d3.selectAll("#idle tr.cause").attr("aria-selected", (row) => row.whole === idle);
  for (const timeline of timelines) timeline.charts[0].mark(marksOf(timeline, idle));
  d3.select("#chosen").text(idle ? `Marked: ${idle.text}` : "Choose a gap in a chart to see its cause, or a cause to see its gaps.");
}

function answer(timeline, text) {
  for (const each of timelines) each.answer.text(each === timeline ? text : "");
}

function showCauseAt(timeline, ns) {
  const { cause, text } = explain(timeline, ns);
  chooseCause(cause);
  answer(timeline, `At ${time(ns)}. ${text}`);
  const row = cause && rowOfCause(cause);
  if (row) focusOn(row);
  else timeline.answer.node().scrollIntoView({ block: "nearest" });
}

// The focus goes along, to the middle of the cause's widest gaps.
function showGapsOf(idle) {
  chooseCause(idle);
  const timeline = d3.greatest(timelines, (each) => d3.sum(marksOf(each, idle), (mark) => mark.share * lengthOf(mark)));
  if (!timeline) return;
  const marks = marksOf(timeline, idle);
  const most = d3.max(marks, (mark) => mark.share);
  const widest = marks.filter((mark) => mark.share > most / 2);
  const middle = widest[widest.length >> 1];
  answer(timeline, middle ? "" : "The chart shows no gap for this cause: its pauses are too short, or their times are not known.");
  timeline.answer.node().scrollIntoView({ block: "nearest" });
  focusOn(timeline.charts[0].svg);
  if (middle) timeline.charts[0].moveTo((middle.startNs + middle.endNs) / 2);
}

// They are drawn for the width that there is.
function drawTimelines() {
  const endNs = d3.max(data.devices, (device) => device.end_ns);
  for (const timeline of timelines) {
    const focused = timeline.charts?.findIndex((each) => each.svg === document.activeElement);
    timeline.pane.selectChildren().remove();
    timeline.charts = drawOverTime(timeline, endNs, {
      describe: (ns) => explain(timeline, ns).brief,
      choose: (ns) => showCauseAt(timeline, ns),
    });
    timeline.charts[focused]?.svg.focus({ preventScroll: true });
  }
  chooseCause(idleView.chosen);
}

function drawDevices() {
  const parent = section("#devices", timelines.length);
  for (const timeline of timelines) {
    const { device } = timeline;
    parent.append("h3").text(`${deviceName(device)}: busy ${time(device.busy_ns)} of ${time(device.span_ns)}`)
      .append("span").attr("class", "aside faint").text(" from its first operation to its last");
    timeline.pane = parent.append("div");
    timeline.answer = parent.append("p").attr("class", "answer").attr("role", "status");
  }
  section("#chosen", data.idle.length);
  drawTimelines();
}
