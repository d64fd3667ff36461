const familyOf = (strategy) => strategy.sweep?.of ?? strategy.name;
const families = [...new Set(pageData.strategies.map(familyOf))];
const strategies = pageData.strategies.map((strategy) => ({ ...strategy, colour: colourOf(families.indexOf(familyOf(strategy))) }));
const isGraded = strategies[0].accuracy !== null;
const metricNames = Object.keys(strategies[0].metrics).filter((name) => strategies.some((s) => s.metrics[name].rows));

const percent = (share) => (share === null ? "–" : `${figure(100 * share, 1)}%`);
const words = (name) => name.replaceAll("_", " ");
const note = (text) => html("p", { class: "note" }, text);
const nameColumn = ["Strategy", (s) => html("span", { title: s.strategy },
  html("span", { class: "dot", style: `background: ${s.colour}` }), s.name), "name-cell"];

function verdict(paired, gap) {
  if (!paired) return html("span", { class: "faint" }, "the baseline");
  if (paired.p === null) return html("span", { class: "faint" }, "untested: too few rows, or unfinished");
  const p = paired.p < 0.001 ? "p < 0.001" : `p = ${figure(paired.p, 3)}`;
  const text = `${paired.difference > 0 ? "+" : ""}${gap(paired.difference)}, ${p}`;
  return paired.within_noise ? html("span", { class: "faint" }, `${text}: within noise`) : html("strong", {}, text);
}

function accuracySection() {
  return [
    html("h2", {}, "Accuracy"),
    table([
      nameColumn,
      ["Right", (s) => `${s.correct} of ${s.problems}`, "number"],
      ["Accuracy", (s) => html("strong", {}, percent(s.accuracy)), "number"],
      ["95% interval", (s) => s.ci95.map(percent).join(" to "), "number"],
      ["Any candidate right", (s) => percent(s.any_accuracy), "number"],
      [`Against ${strategies[0].name}`, (s) => verdict(s.paired, (gap) => `${figure(100 * gap, 1)} points`)],
      ["Rows better / worse", (s) => s.paired && `${s.paired.better} / ${s.paired.worse}`, "number"],
    ], strategies),
    note("Failed runs count as wrong. Intervals are Wilson's, and p is from a paired test over distinct questions, without runs in which a call failed."),
  ];
}

function metricSection(name) {
  return [
    html("h2", {}, `Metric: ${words(name)}`),
    table([
      nameColumn,
      ["Rows", (s) => figure(s.metrics[name].rows), "number"],
      ["Mean", (s) => html("strong", {}, figure(s.metrics[name].mean, 2)), "number"],
      ["95% interval", (s) => s.metrics[name].ci95?.map((end) => figure(end, 2)).join(" to "), "number"],
      ["Median", (s) => figure(s.metrics[name].median, 2), "number"],
      [`Against ${strategies[0].name}`, (s) => verdict(s.metrics[name].paired, (gap) => figure(gap, 2))],
    ], strategies),
  ];
}

function costSection() {
  const mean = (title, key, decimals) => [title, (s) => figure(s.per_problem[key], decimals), "number"];
  const failures = (s) => Object.entries({ ...s.failures, not_run: s.not_run })
    .filter(([, count]) => count).map(([kind, count]) => `${count} ${words(kind)}`).join(", ");
  return [
    html("h2", {}, "What a problem costs"),
    table([
      nameColumn, mean("Calls", "calls", 1), mean("Tokens", "tokens", 0), mean("Dollars", "cost_usd", 5),
      ["Seconds", (s) => figure(s.per_problem.seconds, 2) + (s.usage.cached_calls ? "*" : ""), "number"],
      mean("Visited", "visited", 1), mean("Latency", "hops", 1), mean("Volume", "volume", 1), ["Failures", failures],
    ], strategies),
    note("Means, with stored replies counted." + (strategies.some((s) => s.usage.cached_calls)
      ? " * Some replies were reused, and their time may be missing." : "")),
  ];
}

function escalationSection() {
  const rows = strategies.flatMap((s) => (s.models ?? []).map((used) => ({ ...s, used })));
  return rows.length > 0 && [
    html("h2", {}, "What each model spent in all"),
    table([
      nameColumn,
      ["Escalated", (s) => percent(s.escalated), "number"],
      ["Model", (s) => s.used.model],
      ["Calls", (s) => figure(s.used.calls), "number"],
      ["Tokens", (s) => figure(s.used.prompt_tokens + s.used.completion_tokens), "number"],
      ["Dollars", (s) => figure(s.used.cost_usd, 5), "number"],
    ], rows),
  ];
}

function coverageSection() {
  const rows = strategies.flatMap((s) => s.by_coverage.map((point) => ({ ...s, point })));
  return rows.length > 0 && [
    html("h2", {}, "Accuracy of the surest answers"),
    table([
      nameColumn,
      ["Agreement at least", (s) => figure(Math.floor(1e4 * s.point.min_agreement + 1e-6) / 1e4, 4), "number"],
      ["Coverage", (s) => percent(s.point.coverage), "number"],
      ["Problems", (s) => figure(s.point.problems), "number"],
      ["Accuracy", (s) => percent(s.point.accuracy), "number"],
    ], rows),
  ];
}

function charts(title, unit, measure) {
  const points = (key) => strategies.filter((s) => s.per_problem[key] !== null && measure(s).value !== null)
    .map((s) => ({ name: s.name.slice(0, 32), colour: s.colour, cost: s.per_problem[key], curve: s.sweep?.of, ...measure(s, key) }));
  return points("tokens").length > 0 && html("div", { class: "pair" },
    [["tokens", "tokens"], ["visited", "thoughts visited"]].map(([key, cost]) =>
      html("section", {}, html("h2", {}, `${title} against ${cost}`), chart(points(key), `${cost} a problem`, unit))));
}

function firstWrongSection() {
  const steps = [...new Set(strategies.flatMap((s) => Object.keys(s.first_wrong_step)))].sort((a, b) => a - b);
  const failed = (s) => s.problems - s.correct;
  const unknown = (s) => Object.values(s.first_wrong_step).reduce((left, count) => left - count, failed(s));
  const bar = (s, count, colour) => count > 0 && [
    html("span", { class: "bar", style: `width: ${(70 * count) / s.problems}%; background: ${colour}` }), figure(count)];
  return [
    html("h2", {}, "Where failed runs first went wrong"),
    steps.length ? table([
      nameColumn,
      ...steps.map((step) => [`Step ${step}`, (s) => bar(s, s.first_wrong_step[step], s.colour)]),
      ["The rules cannot tell", (s) => bar(s, unknown(s), "var(--line)")],
    ], strategies) : note("There is no failed run whose steps this task's rules can judge."),
  ];
}

function disagreementSection() {
  const { count, rows } = pageData.disagreements;
  const answerCell = ({ answer, correct, failure, metric, run }) => [
    isGraded && html("strong", { class: correct ? "good" : "bad" }, correct ? "✓ " : "✗ "),
    answer,
    html("div", { class: "faint" },
      [failure && words(failure), metric !== null && `${words(Object.keys(strategies[0].metrics)[0])} ${figure(metric, metric % 1 ? 2 : 0)}`, `run ${run.slice(0, 8)}`]
        .filter(Boolean).join(" · ")),
  ];
  return [
    html("h2", {}, `Where the strategies disagree: ${counted(count, "problem")}`),
    count > 0 && html("div", { class: "answers" }, table([
      ["Row", (row) => row.row + (pageData.repeats > 1 ? ` (seed ${pageData.seed + row.repeat})` : "")],
      ["Input", (row) => [row.input, row.label && html("div", { class: "faint" }, `label: ${row.label}`)]],
      ...strategies.map((s, index) => [s.name, (row) => answerCell(row.answers[index])]),
    ], rows)),
    count > rows.length && note(`These are the first ${figure(rows.length)}.`),
    count > 0 && note("`reckon show RUN` opens any of these runs."),
  ];
}

document.title = `Reckon: ${pageData.task}`;
const firstMetric = (s) => ({ value: s.metrics[metricNames[0]].mean, interval: s.metrics[metricNames[0]].ci95 });
show(byId("report"),
  html("h1", {}, `${pageData.task} on ${pageData.model.replace(/.*\/(?=[^/]*\.gguf$)/, "")}`),
  note([
    `${counted(pageData.rows, "row")} of ${pageData.data}`,
    pageData.repeats > 1 ? `${pageData.repeats} seeds from ${pageData.seed}` : `seed ${pageData.seed}`,
    pageData.equal_budget && `${figure(pageData.equal_budget)} tokens a problem`,
    pageData.replay && "a replay of stored replies",
  ].filter(Boolean).join(" · ")),
  pageData.stop !== "done" && html("p", { class: "bad" }, `Not every run finished (${pageData.stop}). Those that did not count as wrong.`),
  isGraded && accuracySection(),
  metricNames.map(metricSection),
  costSection(),
  escalationSection(),
  coverageSection(),
  isGraded && charts("Accuracy", "%", (s, key) =>
    ({ value: 100 * s.accuracy, interval: s.ci95.map((end) => 100 * end), isBest: key === "tokens" && s.on_frontier })),
  isGraded && note("A ring marks a strategy that nothing here beats on both accuracy and tokens."),
  metricNames.length > 0 && charts(`Mean ${words(metricNames[0])}`, "", firstMetric),
  isGraded && firstWrongSection(),
  strategies.length > 1 && disagreementSection());
