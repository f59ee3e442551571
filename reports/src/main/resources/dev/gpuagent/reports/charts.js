const MARGIN = { top: 22, right: 24, bottom: 20, left: 48 };
const NARROWEST_CHART_PX = 280;

function chart(parent, { width, height, label, x, xAxis, y, yAxis }) {
  const svg = parent.append("svg").attr("viewBox", [0, 0, width, height])
    .attr("role", "img").attr("aria-label", label);
  x.range([MARGIN.left, width - MARGIN.right]);
  y.range([height - MARGIN.bottom, MARGIN.top]);
  svg.append("g").attr("transform", `translate(0,${height - MARGIN.bottom})`).call(xAxis(d3.axisBottom(x)));
  svg.append("g").attr("transform", `translate(${MARGIN.left},0)`)
    .call(yAxis(d3.axisLeft(y).tickSize(MARGIN.left + MARGIN.right - width)));
  svg.append("text").attr("x", MARGIN.left).attr("y", 15).text(label);
  return svg;
}

// Each bar is [longest duration, count], and the steps are equal on a logarithmic scale.
function drawHistogram(parent, bars) {
  const step = (bars.at(-1)[0] / bars[0][0]) ** (1 / (bars.length - 1));
  const fromNs = (i) => bars[0][0] * step ** (i - 1);
  const x = d3.scaleLinear().domain([0, bars.length]);
  const y = d3.scaleLinear().domain([0, d3.max(bars, (bar) => bar[1])]).nice(3);
  chart(parent, {
    width: 420, height: 150, label: "operations by duration", x, y,
    xAxis: (axis) => axis.tickValues(d3.range(0, bars.length + 1, 6)).tickFormat((i) => time(fromNs(i))),
    yAxis: (axis) => axis.tickValues(y.ticks(3).filter(Number.isInteger)).tickFormat(d3.format("~s")),
  })
    .append("g").attr("class", "bars").selectAll().data(bars).join("rect")
    .attr("x", (bar, i) => x(i)).attr("width", x(1) - x(0) - 1)
    .attr("height", (bar) => (bar[1] ? Math.max(1.5, y(0) - y(bar[1])) : 0))
    .attr("y", function () { return y(0) - this.getAttribute("height"); })
    .append("title").text((bar, i) => `${count(bar[1])} from ${time(fromNs(i))} to ${time(bar[0])}`);
}

// Gives the chart of the busy share, and that of the power if it is known. All devices share one time axis.
function drawOverTime(timeline, endNs, { describe, choose }) {
  const { pane, stretches } = timeline;
  const x = d3.scaleLinear().domain([0, endNs]).clamp(true);
  const width = Math.max(NARROWEST_CHART_PX, pane.node().clientWidth);
  const draw = (label, key, y, format) => {
    const svg = chart(pane, {
      width, height: 120, label, x, y,
      xAxis: (axis) => axis.ticks(Math.min(8, width / 90)).tickFormat((ns) => (ns ? time(ns) : "0")),
      yAxis: (axis) => axis.ticks(2).tickFormat(format),
    });
    const caption = svg.select(":scope > text");
    const plot = svg.append("g");
    const cursor = svg.append("line").attr("class", "cursor").attr("y1", MARGIN.top).attr("y2", y(0));
    const moveTo = (toNs) => {
      const ns = (timeline.cursorNs = Math.max(0, Math.min(endNs - 1, toNs)));
      const value = stretches.find((each) => ns < each.endNs)?.[key];
      cursor.attr("x1", x(ns)).attr("x2", x(ns));
      caption.text(`${label}: ${orDash(format)(value)} at ${time(ns)}, ${describe(ns)}`);
    };
    svg.attr("tabindex", 0)
      .on("pointerleave blur", () => caption.text(label))
      .on("focus", () => moveTo(timeline.cursorNs))
      .on("pointermove click", (event) => {
        moveTo(x.invert(d3.pointer(event)[0]));
        if (event.type === "click") choose(timeline.cursorNs);
      })
      .on("keydown", (event) => {
        const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
        if (step) moveTo(timeline.cursorNs + (step * endNs) / 50);
        else if (event.key === "Enter") choose(timeline.cursorNs);
        if (step) event.preventDefault();
      });
    return { svg: svg.node(), plot, moveTo };
  };
  const busy = d3.scaleLinear().domain([0, 100]);
  const busyChart = draw("busy share", "busy", busy, (share) => `${share}%`);
  const steps = [...stretches, { startNs: stretches.at(-1).endNs, busy: 0 }];
  busyChart.plot.append("path").attr("class", "busy").attr("d",
    d3.area((step) => x(step.startNs), busy(0), (step) => busy(step.busy)).curve(d3.curveStepAfter)(steps));
  const marked = busyChart.plot.append("g").attr("class", "cause");
  busyChart.mark = (marks) => marked.selectAll("rect").data(marks).join("rect")
    .attr("x", (mark) => x(mark.startNs)).attr("width", (mark) => Math.max(1, x(mark.endNs) - x(mark.startNs)))
    .attr("y", busy(100)).attr("height", (mark) => Math.max(1, busy(0) - busy(100 * mark.share)));
  const peak = d3.max(stretches, (each) => each.watts);
  if (peak == null) return [busyChart];
  const power = d3.scaleLinear().domain([0, peak]).nice(2);
  const powerChart = draw("power", "watts", power, watts);
  powerChart.plot.append("path").attr("class", "power").attr("d",
    d3.line((each) => x(each.startNs), (each) => power(each.watts)).defined((each) => each.watts != null)(stretches));
  return [busyChart, powerChart];
}
