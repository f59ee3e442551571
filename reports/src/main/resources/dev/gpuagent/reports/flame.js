const FRAME_HEIGHT = 22;
const NARROWEST_PX = 2;
const NARROWEST_LABEL_PX = 28;

// A leaf hangs on a node of data.nodes.
const workLeaves = (key) => data.sites.flatMap((row) => row.stacks.map((stack) => ({
  node: stack.node, name: row.short_name, whole: row.name, type: row.kind, weight: stack[key] ?? 0, error: stack.energy_error_j ?? 0,
})));
const idleLeaves = data.idle_stacks.map(([, cause, node, weight]) => ({
  node, weight, name: cause.replaceAll("-", " "), type: cause === "waiting-for-work" ? "waiting" : "idle",
}));
const memoryLeaves = data.memory_stacks.map(([kind, node, weight]) => ({ node, weight, name: `${kind} memory`, type: "copy" }));

// The errors of stacks add up, but all of them together are known as well as the total is.
function energyOf(node) {
  const added = d3.sum(node.leaves(), (leaf) => leaf.data.error);
  const whole = data.attributed.energy_error_j + data.unattributed.energy_error_j;
  const rest = d3.sum(node.ancestors().at(-1).leaves(), (leaf) => leaf.data.error) - added;
  return joulesWithError({ energy_j: node.value, energy_error_j: Math.min(added, whole + rest) });
}

const WEIGHTS = [
  { title: "GPU time", leaves: workLeaves("gpu_ns"), format: (node) => time(node.value) },
  { title: "Idle time", leaves: idleLeaves, format: (node) => time(node.value) },
  { title: "Energy", leaves: workLeaves("energy_j"), format: energyOf },
  { title: "Bytes", leaves: workLeaves("bytes"), format: (node) => bytes(node.value) },
  { title: "Peak memory", leaves: memoryLeaves, format: (node) => bytes(node.value) },
];
// The graph is zoomed into `zoomed`. One frame is a tab stop, `current`, and the arrow keys lead to the others.
const flameView = { root: null, zoomed: null, current: null, weight: null };

function flameTree(leaves) {
  const root = { name: "all", type: "platform", weight: 0, children: [] };
  const child = (parent, name, type) => {
    const node = { name, type, weight: 0, error: 0, children: [] };
    parent.children.push(node);
    return node;
  };
  const nodes = [];
  for (const [parent, frame] of data.nodes) nodes.push(child(nodes[parent] ?? root, ...data.frames[frame]));
  const stackless = child(root, "(no stack)", "platform");
  for (const { node, name, whole, type, weight, error } of leaves) {
    const parent = nodes[node] ?? stackless;
    const leaf = parent.children.find((each) => each.weight && each.name === name) ?? child(parent, name, type);
    leaf.whole = whole;
    leaf.weight += weight;
    leaf.error += error ?? 0;
  }
  return d3.partition()(d3.hierarchy(root).sum((node) => node.weight).sort((a, b) => b.value - a.value));
}

function weighFlame(weight) {
  flameView.weight = weight;
  flameView.root = flameView.zoomed = flameView.current = flameTree(weight.leaves);
  d3.selectAll("#weights button").attr("aria-pressed", (each) => each === weight);
  d3.select("#frames").selectChildren().remove();
  d3.select("#pointed").text("");
  drawFlame();
}

const frameLabel = (node) => (node.children ? shortFrame(node.data.name) : node.data.name);

function zoomFlame(node) {
  flameView.zoomed = flameView.current = node;
  drawFlame();
  focusFrame(node);
}

// The focus stays where it is, unless that is in the graph or on the button that goes away.
function zoomOut() {
  const { root, zoomed } = flameView;
  if (zoomed === root) return;
  if (document.activeElement.closest("#frames, #zoom")) return zoomFlame(root);
  flameView.zoomed = flameView.current = root;
  noteFocus();
  keepingFocusInView(drawFlame);
}

function focusFrame(node) {
  const frames = d3.selectAll("#frames button");
  const target = frames.filter((each) => each === node).node();
  if (!target) return;
  flameView.current = node;
  frames.attr("tabindex", (each) => (each === node ? 0 : -1));
  focusOn(target);
}

function moveInFlame(event, node) {
  const row = d3.selectAll("#frames button").data().filter((each) => each.depth === node.depth).sort((a, b) => a.x0 - b.x0);
  const below = d3.selectAll("#frames button").data().find((each) => each.parent === node);
  const steps = { ArrowUp: node.parent, ArrowDown: below, ArrowLeft: row[row.indexOf(node) - 1], ArrowRight: row[row.indexOf(node) + 1] };
  if (!(event.key in steps)) return;
  event.preventDefault();
  focusFrame(steps[event.key]);
}

function drawZoom() {
  const { root, zoomed, weight } = flameView;
  const zoom = d3.select("#zoom").property("hidden", zoomed === root);
  zoom.select("code").text(zoomed.ancestors().reverse().map(frameLabel).join(" > "));
  zoom.select("span").text(`${weight.format(zoomed)}, ${percent(zoomed.value, root.value)} of all`);
  zoom.select("button").on("click", () => zoomFlame(root));
}

function drawFlame() {
  const { root, zoomed, weight } = flameView;
  if (!root) return;
  const graph = document.getElementById("frames");
  const hadFocus = graph.contains(document.activeElement);
  const x = d3.scaleLinear([zoomed.x0, zoomed.x1], [0, 100]).clamp(true);
  // A hidden frame of another page has no width yet.
  const graphPx = Math.max(NARROWEST_CHART_PX, graph.clientWidth);
  const pixels = (node) => ((x(node.x1) - x(node.x0)) * graphPx) / 100;
  const isShown = (node) => pixels(node) >= NARROWEST_PX;
  const shown = root.descendants().filter(isShown);
  const label = (node) => (node === root ? `all: ${weight.format(root)}` : frameLabel(node));
  flameView.current = flameView.current.ancestors().find(isShown);
  const frames = d3.select(graph).style("height", `${(d3.max(shown, (node) => node.depth) + 1) * FRAME_HEIGHT}px`)
    .selectAll("button").data(shown, (node) => `${node.depth} ${node.x0}`).join("button")
    .attr("class", (node) => node.data.type)
    .attr("tabindex", (node) => (node === flameView.current ? 0 : -1))
    .classed("above", (node) => node.depth < zoomed.depth)
    .classed("match", (node) => search.query && [node.data.name, node.data.whole ?? ""].some((name) => frameMatches(name, search.query)))
    .style("left", (node) => `${x(node.x0)}%`)
    .style("width", (node) => `${x(node.x1) - x(node.x0)}%`)
    .style("top", (node) => `${node.depth * FRAME_HEIGHT}px`)
    .attr("aria-label", label)
    .text((node) => (pixels(node) >= NARROWEST_LABEL_PX ? label(node) : ""))
    .on("pointerenter focus", function (event, node) {
      this.title = `${node.data.name}\n${weight.format(node)}, ${percent(node.value, root.value)}`;
      d3.select("#pointed").text(this.title.replace("\n", ": "));
    })
    .on("click", (event, node) => zoomFlame(node))
    .on("keydown", moveInFlame);
  if (hadFocus) frames.filter((node) => node === flameView.current).node().focus({ preventScroll: true });
  drawZoom();
}

function drawWeights() {
  d3.select("#weights").selectAll().data(WEIGHTS).join("button").text((weight) => weight.title)
    .property("disabled", (weight) => !weight.leaves.some((leaf) => leaf.weight > 0))
    .on("click", (event, weight) => weighFlame(weight));
  weighFlame(WEIGHTS[0]);
}
