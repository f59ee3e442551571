function drawInstances() {
  const parent = section("#instances", data.instances.length);
  const measures = [
    ["GPU time", (figure) => `${figure}_ns`, time],
    ["Wait", (figure) => `wait_${figure}_ns`, time],
    ["Queued", (figure) => `queued_${figure}_ns`, time],
    ["Bytes", (figure) => `${figure}_bytes`, bytes],
    ["Energy", (figure) => `energy_${figure}_j`, (value) => `~${joules(value)}`],
  ].filter(([, key]) => data.instances.some((row) => row[key("max")] > 0));
  const figures = [["median", "Median"], ["p99", "p99"], ["max", "Maximum"]];
  const rows = data.instances.flatMap((range) => figures.map(([figure, title], place) => ({ range, figure, title, first: place === 0 })));
  const lines = plainTable(parent, [
    { title: "Range", type: "code", text: (row) => (row.first ? row.range.range : "") },
    { title: "Count", type: "number", text: (row) => (row.first ? count(row.range.count) : "") },
    { title: "Of each", text: (row) => row.title },
    ...measures.map(([title, key, unit]) => ({
      title,
      type: "number",
      text: ({ range, figure }) => (range[key(figure)] == null ? "-" : unit(range[key(figure)])),
    })),
  ], rows);
  makeOpenable(lines.filter((row) => row.figure === "max" && row.range.slowest.length).attr("class", "group"), (cell, row) =>
    plainTable(cell, [
      { title: "The slowest, for report --id", type: "code", text: (one) => one.id },
      numberColumn("GPU time", "gpu_ns", time),
      numberColumn("Wait", "wait_ns", time),
      numberColumn("Queued", "queued_ns", time),
      numberColumn("Bytes", "bytes", bytes),
    ], row.range.slowest));
  parent.append("p").attr("class", "faint").text(
    "Wait: its threads were blocked by the device. Queued: it had work launched, and none of that ran. " +
    "Energy: its GPU time at the range's mean power. Choose a maximum for the slowest ids.");
}
