// Usage: node dashboards.mjs PROMETHEUS NODES SERIES.json RULES.json DASHBOARD.json
// Loads a fleet made of copies of one node's series, evaluates the rules in order, and times the dashboard's queries.
// A series gets as much history as any query reads of it, and no more, which keeps the loading short.
import { readFileSync } from "node:fs";

const [url, nodes, ...files] = process.argv.slice(2);
const [template, ruleFile, dashboard] = files.map((file) => JSON.parse(readFileSync(file, "utf8")));
const NOW = Math.floor(Date.now() / 60_000) * 60;
const [SCRAPE_S, STEP_S, HOUR_S, DAY_S] = [30, 60, 3600, 86400];
const PANEL_TARGET_S = 2;

// Remote write is protobuf inside Snappy, and Snappy allows a block that is one literal.
const varint = (n) => (n < 128 ? [n] : [(n % 128) + 128, ...varint(Math.floor(n / 128))]);
const field = (number, ...parts) => {
  const body = Buffer.concat(parts);
  return Buffer.concat([Buffer.from([number * 8 + 2, ...varint(body.length)]), body]);
};
const remembered = new Map();
const once = (key, make) => remembered.get(key) ?? remembered.set(key, make()).get(key);
const label = ([name, value]) =>
  once(`${name}=${value}`, () => field(1, field(1, Buffer.from(name)), field(2, Buffer.from(value))));

function samples({ value, slope = 0, spanS, stepS }) {
  return once(`${value} ${slope} ${spanS} ${stepS}`, () => {
    const encoded = [];
    for (let ageS = spanS; ageS >= 0; ageS -= stepS) {
      const double = Buffer.from(new Float64Array([value + slope * (spanS - ageS)]).buffer);
      encoded.push(field(2, Buffer.from([9]), double, Buffer.from([16, ...varint((NOW - ageS) * 1000)])));
    }
    return Buffer.concat(encoded);
  });
}

async function write(series) {
  const byName = ([a], [b]) => (a < b ? -1 : 1);
  for (let first = 0; first < series.length; first += 5000) {
    const batch = series.slice(first, first + 5000);
    const message = Buffer.concat(
      batch.map((each) => field(1, ...Object.entries(each.labels).sort(byName).map(label), samples(each))),
    );
    const length = Buffer.from(new Uint32Array([message.length - 1]).buffer);
    const body = Buffer.concat([Buffer.from([...varint(message.length), 0xfc]), length, message]);
    const response = await fetch(`${url}/api/v1/write`, { method: "POST", body });
    if (!response.ok) throw new Error(await response.text());
  }
}

/** `seconds` is the whole request, and `engineS` is without the encoding of its answer, which a rule does not pay. */
async function ask(path, parameters) {
  const start = performance.now();
  const response = await fetch(`${url}/api/v1/${path}?${new URLSearchParams({ ...parameters, stats: "true" })}`);
  const { data, error } = await response.json();
  if (error) throw new Error(`${error}: ${JSON.stringify(parameters)}`);
  const seconds = (performance.now() - start) / 1000;
  return { result: data.result ?? data, seconds, engineS: data.stats?.timings.execTotalTime };
}

const groups = ruleFile.data.groups;
const rules = groups.flatMap((group) => group.rules);
const readOverTime = new Set(
  rules.flatMap((rule) => [...rule.query.matchAll(/([\w:]+)(?:\{[^}]*\})?\[/g)].map((match) => match[1])),
);
const panels = dashboard.panels.filter((panel) => panel.targets);
const graphed = new Set(
  panels.flatMap((panel) => panel.targets.flatMap((target) => (target.instant ? [] : target.expr.match(/belfry[\w:]+/g)))),
);

/** One node in a hundred is silent, one failing, one drifting, one slow, one cut off and one degraded. A tenth have other settings. */
function seriesOf(node) {
  const own = { job: "belfry", instance: `node-${node}` };
  const [silent, failing, drifting, slow, cutOff, degraded] = [0, 1, 2, 3, 4, 5].map((kind) => node % 100 === kind);
  const made = (metric, value, slope) => ({
    labels: { ...metric, ...own },
    value,
    slope,
    spanS: readOverTime.has(metric.__name__) ? HOUR_S : 0,
    stepS: SCRAPE_S,
  });
  if (silent) return [made({ __name__: "up" }, 0)];
  const series = template.map(({ metric, value }) => {
    const labels = { ...metric };
    if (labels.simulated) labels.simulated = "false";
    if (labels.digest && node % 10 === 9) labels.digest = `other-${node % 30}`;
    switch (labels.__name__) {
      case "belfry_probe_latency_seconds_sum":
        return made(labels, 0, (slow ? 5 : 1 + (node % 7) / 20) * 1e-6);
      case "belfry_probe_latency_seconds_count":
        return made(labels, 0, 1);
      case "belfry_peer_pairs_total":
        return made(labels, 0, cutOff ? 1 / 600 : 0);
      case "belfry_verdict":
        return made(labels, +(labels.outcome === (failing ? "failed" : "passed")));
      case "belfry_drift":
        return made(labels, +drifting);
      case "belfry_simulated":
        return made(labels, 0);
      default:
        return made(labels, +value[1]);
    }
  });
  const fault = { __name__: "belfry_verdict_fault", code: "doorbell_lost", device: "mlx5_3", transport: "rc_mlx5" };
  if (failing) series.push(made(fault, 1));
  if (degraded) series.push(made({ __name__: "belfry_rail_degraded", device: "mlx5_3" }, 1));
  if (drifting) series.push(made({ __name__: "belfry_findings", code: "drift", source: "drift", severity: "error" }, 1));
  return series;
}

function judge(what, seconds, target) {
  console.log(`${what}: ${seconds.toFixed(3)} s (target at most ${target}) ${seconds <= target ? "met" : "MISSED"}`);
  if (seconds > target) process.exitCode = 1;
}

let loaded = 0;
for (let node = 0; node < nodes; node++) {
  const series = seriesOf(node);
  await write(series);
  loaded += series.length;
}
console.log(`${nodes} synthetic nodes, ${loaded} series`);

for (const group of groups) {
  const times = [];
  for (const rule of group.rules) {
    let answer = await ask("query", { query: rule.query, time: NOW });
    if (rule.type === "recording") {
      const spanS = graphed.has(rule.name) ? DAY_S : readOverTime.has(rule.name) ? HOUR_S : 0;
      const recorded = ({ metric, value }) => ({ labels: { ...metric, __name__: rule.name }, value: +value[1], spanS, stepS: STEP_S });
      await write(answer.result.map(recorded));
      // A rule that reads its own results has them only the second time.
      if (rule.query.includes(rule.name)) answer = await ask("query", { query: rule.query, time: NOW });
    }
    times.push([answer.engineS, rule.name]);
  }
  const [seconds, slowest] = times.sort(([a], [b]) => b - a)[0];
  const what = `The ${times.length} rules of ${group.name} (the slowest is ${slowest}, ${seconds.toFixed(3)} s)`;
  judge(what, times.reduce((sum, [each]) => sum + each, 0), group.interval / 2);
}

const everything = (query) => query.replaceAll(/\$(node|device|transport)/g, ".*");
const day = { start: NOW - DAY_S, end: NOW };
for (const { name, query } of dashboard.templating.list.filter((variable) => variable.type === "query")) {
  const [, selector, wanted] = query.match(/label_values\((.*), (\w+)\)/);
  judge(`$${name}`, (await ask(`label/${wanted}/values`, { "match[]": everything(selector), ...day })).seconds, PANEL_TARGET_S);
}
for (const { title, targets } of panels) {
  let seconds = 0;
  for (const { expr, instant } of targets) {
    const query = everything(expr);
    const answer = await (instant ? ask("query", { query, time: NOW }) : ask("query_range", { query, ...day, step: STEP_S }));
    // The fleet here has no controller, whose few series the panels of rollouts read.
    if (answer.result.length === 0 && !query.includes("belfry_rollout")) throw new Error(`${title} has no data`);
    seconds += answer.seconds;
  }
  judge(title, seconds, PANEL_TARGET_S);
}
