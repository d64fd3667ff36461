// Each answer's score against the calls made by then, with the best so far as a line.
function scoreChart(run, selected, select) {
  const scored = (run.graph ?? []).filter((thought) => thought.answer && !thought.scope && thought.score !== null && thought.made_by !== null);
  const start = run.start_score ?? null;
  if (!scored.length || (start === null && (run.score ?? null) === null) || (start === null && scored.length < 2)) return null;
  const points = scored.map(({ id, made_by, score, status }) => ({ id, calls: made_by + 1, score, passed: status !== "invalid" }));
  if (start !== null) points.unshift({ id: 0, calls: 0, score: start, passed: true });
  points.sort((one, other) => one.calls - other.calls);
  const least = points.reduce((low, { score }) => Math.min(low, score), Infinity);
  const most = points.reduce((high, { score }) => Math.max(high, score), -Infinity);
  const last = points.at(-1).calls;
  const x = (calls) => 58 + (calls / last) * 280;
  const y = (score) => 112 - (most > least ? (score - least) / (most - least) : 0.5) * 100;
  let best = null;
  const steps = points.filter(({ passed }) => passed).map(({ calls, score }) => {
    const move = best === null ? `M${x(calls)} ` : `H${x(calls)}V`;
    best = best === null ? score : (run.minimize ? Math.min : Math.max)(best, score);
    return move + y(best);
  });
  const label = (left, top, anchor, text) => svg("text", { x: left, y: top, "text-anchor": anchor }, text);
  const dot = ({ id, calls, score, passed }) => Object.assign(
    svg("circle", { cx: x(calls), cy: y(score), r: id === selected ? 6 : 4, class: passed ? "passed" : "failed" }, svg("title", {}, `#${id}: ${score}`)),
    { onclick: () => select(id) });
  return svg("svg", { id: "scores", viewBox: "0 0 350 140", role: "img", "aria-label": "Score against calls" },
    [...new Set([least, most])].map((score) => label(48, y(score) + 4, "end", String(Number(score.toPrecision(5))))),
    label(58, 134, "middle", "0"), label(198, 134, "middle", "score against calls"), label(338, 134, "middle", figure(last)),
    steps.length > 0 && svg("path", { d: `${steps.join("")}H${x(last)}` }),
    points.slice(0, 2000).map(dot));
}

// Every diff begins alike, so a short view of one shows only the lines that it adds.
function gistOf(answer) {
  const added = answer.startsWith("--- ") ? answer.match(/^\+(?!\+\+ ).*/gm) : null;
  return added ? added.map((line) => line.slice(1).trim()).join("\n") : answer;
}

function diffSection(diff) {
  const kinds = { "+": "added", "-": "removed", "@": "faint" };
  return [html("h3", {}, "Diff"), html("pre", { id: "diff" }, diff.split(/(?<=\n)/).map((line) => html("span", { class: kinds[line[0]] ?? "" }, line)))];
}
