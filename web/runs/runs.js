const REFRESH_MS = 2000;

function statusCell({ status = "unfinished" }) {
  return html("span", { class: { solved: "good", unsolved: "bad", error: "bad", unfinished: "faint" }[status] ?? "" }, status);
}

function drawRuns({ runs, page, has_more: hasMore, has_store: hasStore }) {
  const focused = document.activeElement.getAttribute("href");
  show(byId("runs"),
    html("h1", {}, "Reckon"),
    html("p", { class: "faint" }, `The API is at ${new URL("v1", location).href}. The newest runs come first.`),
    runs.length ? table([
      ["Run", (run) => html("a", { href: `runs/${encodeURIComponent(run.run)}` }, run.run), "short"],
      ["Started", (run) => new Date(run.started * 1000).toLocaleString(), "short"],
      ["Task", (run) => run.task, "short"],
      ["Strategy", (run) => html("span", { title: run.strategy }, run.strategy.split(":")[0]), "short"],
      ["Status", statusCell, "short"],
      ["Calls", (run) => figure(run.usage && run.usage.calls + run.usage.cached_calls), "number"],
      ["Input", (run) => run.input],
      ["Answer", (run) => run.answer?.slice(0, 200)],
    ], runs) : html("p", {}, hasStore ? "There are no runs yet." : "This server keeps no runs: it has --no-store."),
    html("nav", {},
      page > 1 && html("a", { href: `?page=${page - 1}` }, "Newer"),
      hasMore && html("a", { href: `?page=${page + 1}` }, "Older")));
  [...document.links].find((link) => link.getAttribute("href") === focused)?.focus();
}

drawRuns(pageData);
follow(`?page=${pageData.page}&format=json`, REFRESH_MS, (data) => drawRuns(data) ?? true);
