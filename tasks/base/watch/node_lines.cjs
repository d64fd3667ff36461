// Runs a check with V8's coverage, and prints the Ochiai score of each line that a failing process
// ran. Each process counts as one test.
"use strict";
const { spawnSync } = require("child_process");
const fs = require("fs");
const os = require("os");
const path = require("path");
const { fileURLToPath } = require("url");

const NOTE_FAILURE = `process.on("exit", (code) => {
  if (code) require("fs").writeFileSync(__dirname + "/" + process.pid + ".failed", "");
});`;

// The lines that ran, each as "NUMBER PATH". A file that the runner transformed has none.
function linesOf({ url, functions }) {
  const file = url.startsWith("file:") ? fileURLToPath(url) : "/";
  const name = path.relative(".", file);
  if (/^\.\.|(^|\/)node_modules\//.test(name) || !fs.existsSync(file)) return [];
  const text = fs.readFileSync(file, "utf8");
  if (functions[0].ranges[0].endOffset !== text.length) return [];
  // An inner range comes after the one around it. What runs on loading is left out.
  const ran = new Uint8Array(text.length);
  for (const { startOffset, endOffset, count } of functions.slice(1).flatMap((it) => it.ranges))
    ran.fill(count > 0, startOffset, endOffset);
  let start = 0;
  return text.split("\n").flatMap((line, index) => {
    const first = start + line.search(/\S|$/);
    start += line.length + 1;
    return ran[first] ? [`${index + 1} ${name}`] : [];
  });
}

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "lines-"));
const hook = path.join(folder, "hook.cjs");
fs.writeFileSync(hook, NOTE_FAILURE);
const NODE_OPTIONS = `${process.env.NODE_OPTIONS ?? ""} -r "${hook}"`;
spawnSync(process.argv[1], process.argv.slice(2), {
  env: { ...process.env, NODE_OPTIONS, NODE_V8_COVERAGE: folder },
  stdio: "ignore",
});

const failed = new Map();
const ran = new Map();
let failures = 0;
for (const name of fs.readdirSync(folder).filter((it) => it.endsWith(".json"))) {
  const hasFailed = fs.existsSync(path.join(folder, `${name.split("-")[1]}.failed`));
  const lines = JSON.parse(fs.readFileSync(path.join(folder, name))).result.flatMap(linesOf);
  failures += hasFailed && lines.length > 0;
  for (const counts of hasFailed ? [ran, failed] : [ran])
    for (const line of lines) counts.set(line, (counts.get(line) ?? 0) + 1);
}
fs.rmSync(folder, { recursive: true });
const scores = [...failed].map(([line, count]) => [count / Math.sqrt(failures * ran.get(line)), line]);
for (const [score, line] of scores.sort((a, b) => b[0] - a[0]).slice(0, process.env.RECKON_MOST_LINES))
  console.log(`reckon-line ${score.toFixed(4)} ${line}`);
