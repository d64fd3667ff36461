// The summary of the run, and the panel about one thought.
function drawSummary(run) {
  const { usage, status = "unfinished" } = run;
  const facts = [
    counted(run.graph?.length ?? 1, "thought"),
    usage && counted(usage.calls + usage.cached_calls, "call"),
    usage && counted(usage.prompt_tokens + usage.completion_tokens, "token"),
    usage?.reasoning_tokens > 0 && `${figure(usage.reasoning_tokens)} reasoning`,
    usage?.cost_usd > 0 && `$${figure(usage.cost_usd, 4)}`,
    run.seconds !== undefined && `${figure(run.seconds, 1)} s`,
    run.stop && run.stop !== "done" && `stopped: ${run.stop}`,
    run.model?.split("/").at(-1), run.strategy,
  ].filter(Boolean).join(" · ");
  document.title = `Reckon: ${run.task}, ${status}`;
  show(byId("summary"),
    html("div", { class: "headline" },
      html("h1", { class: "line" }, `${run.task}: ${run.input}`),
      html("span", { class: `verdict ${status}` }, status),
      html("span", { class: "line" }, gistOf(run.answer ?? run.error ?? "").slice(0, 200))),
    html("div", { class: "faint line", title: facts }, facts));
}

function scoreText({ score }) {
  return score === null || score === undefined ? "" : figure(score, score % 1 ? 2 : 0);
}

function folder(title, isOpen, ...content) {
  return html("details", isOpen ? { open: "" } : {}, html("summary", {}, title), content);
}

// `sample` is the reply that matters, or null when all do.
// A learned judge writes no reply: its score comes from the model's hidden states over the text.
function learnedSection(call) {
  return [
    html("h3", {}, "Scored by the learned judge"),
    html("div", { class: "faint" }, `from the hidden states of ${counted(call.prompt_tokens, "token")}`),
    folder("Text", true, html("pre", {}, call.prompt)),
  ];
}

function callSection(title, call, sample) {
  if (!call) return null;
  if (call.name === "learned judge") return learnedSection(call);
  const replies = call.replies.map((reply) => html("pre", {}, reply));
  const own = sample === null ? replies.splice(0) : replies.splice(sample, 1);
  const reasoning = (call.reasoning ?? []).filter((text, index) => text && (sample === null || index === sample));
  const thinking = call.reasoning_tokens ? `, ${figure(call.reasoning_tokens)} of them reasoning` : "";
  return [
    html("h3", {}, `${title} the “${call.name}” prompt`),
    html("div", { class: "faint" }, `${figure(call.prompt_tokens)} + ${figure(call.completion_tokens)} tokens for ${counted(call.replies.length, "sample")}${thinking}`),
    folder("Prompt", true, html("pre", {}, call.prompt)),
    reasoning.length > 0 && folder("Reasoning", false, reasoning.map((text) => html("pre", { class: "reasoning" }, text))),
    folder(own.length > 1 ? "Raw replies" : "Raw reply", true, own),
    replies.length > 0 && folder(counted(replies.length, "other sample"), false, replies),
  ];
}

function sourcesSection(sources) {
  const shown = sources.slice(0, 100).map(({ file, field, page, line, text }) => [
    html("div", { class: "faint" }, `${file ?? field}, ${page ? `page ${page}` : `line ${line}`}`),
    html("pre", { class: "source" }, text),
  ]);
  return sources.length > 0 && [html("h3", {}, counted(sources.length, "source")), shown];
}

function workingSection(working) {
  return working ? [html("h3", {}, "Working"), html("pre", { id: "working" }, working)] : null;
}

function drawDetails(run, node, select) {
  const link = (id) => Object.assign(html("button", {}, `#${id}`), { onclick: () => select(id) });
  const isDiff = "minimize" in run && node.answer;
  const facts = [
    ["Status", node.status + (node.wins ? ", on the path to the answer" : "")],
    ["Score", scoreText(node) || (node.id ? "unscored" : "")],
    [isDiff ? "Feedback" : "Reason", node.reason],
    ["Answer", !isDiff && node.answer],
    ["State", node.state],
    ["Covers", node.scope],
    ["Confidence", node.confidence && figure(node.confidence, 2)],
    ["From", node.parents.length && node.parents.slice(0, 100).map((parent) => link(parent.id))],
    ["Equal to", Number.isInteger(node.merged_into) && link(node.merged_into)],
    ["Notes", !node.id && [run.error, ...(run.notes ?? []), ...(run.warnings ?? [])].filter(Boolean).join("\n")],
  ];
  show(byId("details"),
    scoreChart(run, node.id, select),
    html("h2", {}, `#${node.id} ${node.kind}`),
    isDiff ? diffSection(node.answer) : html("pre", { id: "thought-text" }, node.text),
    html("dl", {}, facts.filter(([, value]) => value).map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)])),
    (!node.id || node.id === run.answer_thought) && workingSection(run.working),
    node.id === run.answer_thought && sourcesSection(run.sources ?? []),
    callSection("Made by", run.exchanges?.[node.made_by], node.sample),
    callSection("Scored by", run.exchanges?.[node.scored_by], null));
}
