// How a row's kernel was launched. Any of the values may be unknown.
const LIMITERS = { registers: "registers", "shared-memory": "shared memory", "block-size": "the group size", blocks: "the number of groups per multiprocessor" };

function launchFacts(launch) {
  const size = (sides) => sides.map(count).join(" × ");
  const memory = (amount) => (amount ? bytes(amount) : "none");
  const limit = launch.limiter ? `, limited by ${LIMITERS[launch.limiter] ?? launch.limiter}` : "";
  return [
    [launch.block ? "Grid" : "Global size", launch.grid, size],
    ["Group size", launch.block, size],
    ["Group size", launch.grid && !launch.block ? "chosen by the driver" : null, String],
    ["Registers", launch.registers, (number) => `${count(number)} per thread`],
    ["Shared memory", launch.shared_bytes, memory],
    ["Local memory", launch.local_bytes, memory],
    ["Occupancy", launch.occupancy, (share) => `at most ${percent(share, 1)}${limit}`],
    ["Waves", launch.waves, d3.format(",.3~r")],
  ].filter(([, value]) => value != null).map(([title, value, format]) => [title, format(value)]);
}

function drawLaunch(pane, launch) {
  const part = launch.share != null && launch.share < 0.9995 ? `, for ${percent(launch.share, 1)} of the time` : "";
  pane.append("h3").text(`Launch${part}`);
  const facts = pane.append("dl").selectAll().data(launchFacts(launch)).join("div");
  facts.append("dt").attr("class", "faint").text(([title]) => title);
  facts.append("dd").text(([, value]) => value);
  const attributes = Object.entries(launch.attributes ?? {}).filter(([, value]) => value != null);
  pane.append("p").attr("class", "code faint").text(attributes.map(([name, value]) => `${name}=${value}`).join(", "));
}
