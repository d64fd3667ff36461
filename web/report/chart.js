// A result against its cost, on a logarithmic axis, with intervals.
const COLOURS = ["#3b7ddd", "#e07b1a", "#2a9d62", "#d4467f", "#8a63d2", "#15a0b0", "#a8871a", "#7d8797"];
const PLOT = { left: 52, right: 540, top: 18, bottom: 290 };

function colourOf(index) {
  return COLOURS[index % COLOURS.length];
}

function roundTicks(least, most) {
  const rough = (most - least || 1) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((times) => times * power).find((size) => size >= rough);
  const ticks = [Math.floor(least / step) * step];
  while (ticks.length < 2 || ticks.at(-1) < most - step / 1e6) ticks.push(ticks.at(-1) + step);
  return ticks.map((tick) => Number(tick.toPrecision(10)));
}

function logTicks(least, most) {
  const ticks = [];
  const multiples = most / least > 3000 ? [1] : most / least > 30 ? [1, 3] : [1, 2, 5];
  for (let power = 10 ** Math.floor(Math.log10(least)); power <= most; power *= 10)
    ticks.push(...multiples.map((times) => times * power));
  return ticks.filter((tick) => tick >= Math.max(least, 1) && tick <= most);
}

// Moves a name up until it covers no other.
function placeName(point, placed) {
  const width = point.name.length * 6.4;
  const left = point.x + width + 9 > PLOT.right ? point.x - width - 9 : point.x + 9;
  const box = { left, right: left + width, y: Math.min(point.y + 4, PLOT.bottom - 5) };
  const direction = point.y < PLOT.top + 70 ? 14 : -14;
  while (placed.some((other) => other.left < box.right && box.left < other.right && Math.abs(other.y - box.y) < 13))
    box.y += direction;
  placed.push(box);
  return svg("text", { x: left, y: box.y, class: "name", style: `fill: ${point.colour}` }, point.name);
}

// A point is {name, colour, cost, value, interval, curve, isBest}. Those of one curve are joined.
function chart(points, costTitle, unit) {
  const costs = points.map((point) => Math.max(point.cost, 1));
  const [least, most] = [Math.min(...costs) / 1.5, Math.max(...costs) * 1.5];
  const values = points.flatMap((point) => point.interval ?? [point.value]);
  const levels = roundTicks(Math.min(0, ...values), Math.max(0, ...values));
  const x = (cost) => PLOT.left + (Math.log(Math.max(cost, 1) / least) / Math.log(most / least)) * (PLOT.right - PLOT.left);
  const y = (value) => PLOT.bottom - ((value - levels[0]) / (levels.at(-1) - levels[0])) * (PLOT.bottom - PLOT.top);
  const placed = [];
  const drawing = svg("svg", { class: "chart", viewBox: "0 0 560 336", role: "img", "aria-label": costTitle },
    levels.map((level) => [
      svg("line", { class: "grid", x1: PLOT.left, x2: PLOT.right, y1: y(level), y2: y(level) }),
      svg("text", { x: PLOT.left - 8, y: y(level) + 4, "text-anchor": "end" }, level + unit),
    ]),
    logTicks(least, most).map((tick) => svg("text", { x: x(tick), y: PLOT.bottom + 19, "text-anchor": "middle" }, figure(tick))),
    svg("text", { x: (PLOT.left + PLOT.right) / 2, y: PLOT.bottom + 38, "text-anchor": "middle" }, costTitle),
    points.map((point, index) => point.curve && point.curve === points[index - 1]?.curve && svg("line", { class: "curve",
      x1: x(points[index - 1].cost), y1: y(points[index - 1].value), x2: x(point.cost), y2: y(point.value), stroke: point.colour })),
    points.map(({ cost, value, interval, colour, isBest }) => [
      isBest && svg("circle", { class: "frontier", cx: x(cost), cy: y(value), r: 8.5, stroke: colour }),
      interval && svg("line", { x1: x(cost), x2: x(cost), y1: y(interval[0]), y2: y(interval[1]), stroke: colour, "stroke-width": 2, opacity: 0.45 }),
      svg("circle", { cx: x(cost), cy: y(value), r: 5, fill: colour }),
    ]),
    points.map((point) => placeName({ ...point, x: x(point.cost), y: y(point.value) }, placed)));
  return html("div", { class: "card" }, drawing);
}
