"use strict";
// Names and formulas are users' text: they reach the page only as text nodes or on a canvas.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const blue = "#2f6fd0";
const red = "#d2372c";
const palette = [blue, "#e08a1e", "#2e9b6b", "#9152c4", red, "#1d9fb5", "#8a6d3b", "#66717f"];
Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.plugins.legend.display = false;

function scaled(value, units, base) {
  let index = 0;
  for (; Math.abs(value) >= base && index < units.length - 1; index++) value /= base;
  return `${Number(value.toPrecision(3))} ${units[index]}`;
}
const duration = (nanos) => scaled(nanos, ["ns", "µs", "ms", "s"], 1000);
const size = (bytes) => scaled(bytes, ["B", "kB", "MB", "GB"], 1000);
const count = (number) => number.toLocaleString("en");
const elapsed = (cycle) => cycle.late_ns + cycle.duration_ns;
const heat = (share) => `hsl(${45 - 40 * share}, 95%, ${96 - 30 * Math.sqrt(share)}%)`;

function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(
    tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI,
    tag,
  );
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

/** `columns` maps each heading to what it shows of an item. */
function fillTable(id, items, columns, choose) {
  const table = byId(id);
  table.replaceChildren();
  if (items.length === 0) return;
  const headings = add(table, "tr");
  for (const heading of Object.keys(columns)) add(headings, "th", {}, heading);
  for (const item of items) {
    const row = add(table, "tr", choose ? { tabindex: 0 } : {});
    for (const cell of Object.values(columns)) add(row, "td", {}, cell(item));
    if (choose) {
      row.onclick = () => choose(item);
      row.onkeydown = (event) => event.key === "Enter" && choose(item);
    }
  }
}

function draw(id, configuration) {
  Chart.getChart(id)?.destroy();
  return new Chart(id, configuration);
}

function timeAxis(items) {
  const [min, max] = [items[0], items.at(-1)].map((item) => Date.parse(item.time));
  const [from, to] = max - min > 864e5 ? [0, 16] : max - min > 2e4 ? [11, 19] : [11, 23];
  const callback = (millis) => new Date(millis).toISOString().slice(from, to).replace("T", " ");
  return { type: "linear", min, max, ticks: { callback, maxTicksLimit: 8, includeBounds: false } };
}

function showCycle(graph, cycle) {
  const names = new Map(graph.tables.map((table) => [table.table, table.name]));
  const threadName = (thread) => (thread === 0 ? "host" : `worker ${thread}`);
  const runs = cycle.runs.map(([table, thread, start, length, rows]) => ({
    x: [start, start + length],
    y: threadName(thread),
    name: names.get(table) ?? `#${table}`,
    length,
    rows,
  }));
  const bars = [...runs].sort((a, b) => a.y.localeCompare(b.y));
  if (cycle.late_ns > 0) {
    bars.unshift({ x: [-cycle.late_ns, 0], y: "not started", name: "late", length: cycle.late_ns });
  }
  byId("cycle-title").textContent =
    `Step ${cycle.step}, at ${cycle.time}, ended ${duration(elapsed(cycle))} after it was due`;
  byId("cycle-hint").textContent = cycle.explanation;

  const nameBars = (chart) => {
    const context = chart.ctx;
    context.save();
    Object.assign(context, { fillStyle: "#1c2430", textAlign: "center", textBaseline: "middle" });
    chart.getDatasetMeta(0).data.forEach((bar, index) => {
      if (context.measureText(bars[index].name).width + 6 < bar.width) {
        context.fillText(bars[index].name, bar.x - bar.width / 2, bar.y);
      }
    });
    context.restore();
  };
  const label = ({ raw }) =>
    `${raw.name}: ${duration(raw.length)}${raw.rows ? `, ${count(raw.rows)} rows` : ""}`;
  draw("threads", {
    type: "bar",
    data: {
      labels: [...new Set(bars.map((bar) => bar.y))],
      datasets: [
        {
          data: bars,
          backgroundColor: bars.map((bar) => heat(Math.min(bar.length / elapsed(cycle), 1))),
          borderColor: "#8792a1",
          borderWidth: 1,
          borderSkipped: false,
          maxBarThickness: 36,
          minBarLength: 2,
        },
      ],
    },
    options: {
      indexAxis: "y",
      scales: { x: { min: -cycle.late_ns, max: cycle.duration_ns, ticks: { callback: duration } } },
      plugins: { tooltip: { callbacks: { label } } },
    },
    plugins: [{ id: "names", afterDatasetsDraw: nameBars }],
  });
}

function showCycles(graph) {
  const cycles = graph.timeline;
  const x = timeAxis(cycles);
  const points = cycles.map((cycle) => ({ x: Date.parse(cycle.time), y: elapsed(cycle) }));
  const colours = points.map((point) => (point.y > graph.target_ns ? red : blue));
  const isNearTarget = 20 * elapsed(graph.slowest) > graph.target_ns;
  const target = isNearTarget ? [x.min, x.max].map((time) => ({ x: time, y: graph.target_ns })) : [];
  const isRound = (nanos) => /^[125]0*$/.test(String(nanos));
  byId("cycles-title").textContent = `Cycles of ${graph.name}`;
  byId("cycles-hint").textContent =
    (graph.cycles_per_point > 1 ? `Each point is the slowest of ${graph.cycles_per_point} cycles. ` : "") +
    "Red ones overran. Click one for its timeline.";
  draw("cycles", {
    type: "scatter",
    data: {
      datasets: [
        { data: points, backgroundColor: colours, borderWidth: 0, pointRadius: 2.5, clip: 4 },
        { data: target, showLine: true, pointRadius: 0, borderColor: red, borderDash: [5, 4], borderWidth: 1 },
      ],
    },
    options: {
      interaction: { mode: "nearest", intersect: false },
      scales: {
        x,
        y: { type: "logarithmic", ticks: { callback: (nanos) => (isRound(nanos) ? duration(nanos) : null) } },
      },
      plugins: {
        tooltip: {
          filter: (item) => item.datasetIndex === 0,
          callbacks: { label: (item) => `step ${cycles[item.dataIndex].step}: ${duration(item.raw.y)}` },
        },
      },
      onClick: (_, hits) => {
        const hit = hits.find((item) => item.datasetIndex === 0);
        if (hit) showCycle(graph, cycles[hit.index]);
      },
    },
  });

  const showSlowest = (some) => {
    if (some.length > 0) showCycle(graph, some.reduce((a, b) => (elapsed(b) > elapsed(a) ? b : a)));
  };
  fillTable(
    "episodes",
    graph.episodes.slice(0, 5),
    {
      "Episode of overruns": (episode) => episode.from,
      Length: (episode) => duration(1e6 * (Date.parse(episode.to) - Date.parse(episode.from))),
      Overruns: (episode) => count(episode.overruns),
      "How it differs": (episode) => episode.explanation,
    },
    (episode) => showSlowest(cycles.filter(({ step }) => step >= episode.first_step && step <= episode.last_step)),
  );
  showSlowest(cycles);
}

function showTables(graph) {
  const [width, height, column, row] = [124, 36, 150, 46];
  const total = graph.tables.reduce((sum, table) => sum + table.run_ns, 0) || 1;
  const most = graph.tables[0]?.run_ns || 1;
  const places = new Map();
  const filled = [];
  // A table's id is above those of its parents.
  for (const table of [...graph.tables].sort((a, b) => a.table - b.table)) {
    const parents = table.parents.filter((id) => places.has(id)).map((id) => places.get(id));
    const depth = parents.reduce((deepest, parent) => Math.max(deepest, parent.depth + 1), 0);
    const level = Math.max(filled[depth] ?? 0, parents[0]?.level ?? 0);
    filled[depth] = level + 1;
    places.set(table.table, { table, parents, depth, level, x: 1 + depth * column, y: 1 + level * row });
  }
  byId("flow").replaceChildren();
  const svg = add(byId("flow"), "svg", { width: filled.length * column, height: Math.max(0, ...filled) * row });
  for (const { parents, x, y } of places.values()) {
    for (const parent of parents) {
      const [left, top, end] = [parent.x + width, parent.y + height / 2, y + height / 2];
      add(svg, "path", { d: `M${left},${top} C${left + 20},${top} ${x - 20},${end} ${x},${end}` });
    }
  }
  const share = (table) => `${Math.round((100 * table.run_ns) / total)}%`;
  for (const { table, x, y } of places.values()) {
    const box = add(svg, "rect", { x, y, width, height, rx: table.is_listener ? 18 : 5, fill: heat(table.run_ns / most) });
    add(box, "title", {}, `${table.name}\n${table.operation} ${table.arguments}`);
    const cut = (text) => (text.length > 16 ? `${text.slice(0, 15)}…` : text);
    add(svg, "text", { x: x + 8, y: y + 15, "font-weight": 600 }, cut(table.name));
    add(svg, "text", { x: x + 8, y: y + 29 }, cut(`${share(table)} ${table.operation}`));
  }
  byId("flow-hint").textContent =
    "Coloured by their share of the time. Point at one for its arguments." +
    (graph.tables.length < graph.table_count ? ` These are the costliest of ${count(graph.table_count)}.` : "");
  fillTable("tables", graph.tables.slice(0, 15), {
    Table: (table) => table.name,
    Operation: (table) => table.operation,
    Runs: (table) => count(table.runs),
    Rows: (table) => count(table.changed_rows),
    Ran: (table) => duration(table.run_ns),
    Share: share,
    Waited: (table) => duration(table.wait_ns),
    "Peak memory": (table) => size(table.peak_bytes),
  });
}

function showGraph(graph) {
  byId("graphs")
    .querySelectorAll("tr[tabindex]")
    .forEach((row, index) => row.classList.toggle("chosen", data.graphs[index] === graph));
  showCycles(graph);
  showTables(graph);
}

function showPools(windows) {
  const series = (name, field) =>
    windows
      .filter((window) => Object.hasOwn(window.pools, name))
      .map((window) => ({ x: Date.parse(window.time), y: window.pools[name][field], window }));
  const datasets = data.pools.flatMap(({ name }, index) => {
    const colour = palette[index % palette.length];
    const line = { borderColor: colour, backgroundColor: colour, borderWidth: 1.5, stepped: true };
    return [
      { ...line, label: name, data: series(name, 0), pointRadius: 1.5 },
      { ...line, label: `${name}, held`, data: series(name, 1), pointRadius: 0, borderDash: [4, 3] },
    ];
  });
  const title = ([{ raw }]) => `The window of ${duration(raw.window.length_ns)} to ${raw.window.time}`;
  draw("pools", {
    type: "line",
    data: { datasets },
    options: {
      interaction: { mode: "nearest", intersect: false },
      scales: { x: timeAxis(windows), y: { beginAtZero: true, title: { display: true, text: "blocks" } } },
      plugins: {
        legend: { display: true, labels: { boxWidth: 12, filter: (item) => item.datasetIndex % 2 === 0 } },
        tooltip: { callbacks: { title } },
      },
    },
  });
}

for (const note of data.notes) add(byId("notes"), "p", {}, note);
fillTable(
  "graphs",
  data.graphs,
  {
    Graph: (graph) => graph.name,
    Target: (graph) => duration(graph.target_ns),
    Cycles: (graph) => count(graph.cycles),
    Median: (graph) => duration(graph.median_ns),
    "99th percentile": (graph) => duration(graph.p99_ns),
    Longest: (graph) => duration(graph.longest_ns),
    Overruns: (graph) => count(graph.overruns),
  },
  showGraph,
);
if (data.graphs.length > 0) {
  const trouble = (graph) => elapsed(graph.slowest) / graph.target_ns;
  showGraph(data.graphs.reduce((a, b) => (trouble(b) > trouble(a) ? b : a)));
} else {
  add(byId("notes"), "p", {}, "No cycle was traced.");
  for (const section of document.querySelectorAll("section")) section.hidden = true;
}
if (data.pools.length > 0) showPools(data.window_timeline);
else byId("recyclers").hidden = true;
