// Draws a usage report with Chart.js.
import { now } from './ui.js';

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;

/** `hours` is the report's field, and `scale` turns a limit into its unit. */
export const RESOURCES = {
  pods: { title: 'Nodes', hours: 'nodeHours', scale: 1 },
  cores: { title: 'Cores', hours: 'coreHours', scale: 1 },
  ram: { title: 'GiB of memory', hours: 'memoryGibHours', scale: 1 / 1024 },
};

const COLOURS = ['#2563eb', '#f59e0b', '#8b5cf6', '#10b981', '#06b6d4', '#ec4899', '#84cc16', '#78716c'];
const LIMIT_LINE = { type: 'line', stack: 'limit', colour: '#dc2626', borderWidth: 1.5, pointRadius: 0 };

let drawn;
let charts = [];

const sum = amounts => amounts.reduce((total, amount) => total + amount, 0);

/** Today's limit: what the pools with the label allow together, or the tenant's own if that is less. It may be Infinity. */
function limitOf(capacity, { resource, tenant, label }) {
  const own = account => account?.limits[resource] ?? Infinity;
  const inScope = scope => capacity.filter(account => account.scope === scope);
  const pools = provider => inScope('pool').filter(pool => pool.name.startsWith(`${provider.name}/`) && (!label || pool.labels.includes(label)));
  const together = sum(inScope('provider').map(provider => Math.min(own(provider), sum(pools(provider).map(own)))));
  const tenantNamed = name => inScope('tenant').find(account => account.name === name);
  return Math.min(together, own(tenant ? tenantNamed(tenant) ?? tenantNamed('*') : undefined));
}

/** The rows of each tenant or label, largest first. Those for which no colour is left are taken together. */
function groupsOf({ choice, parts, totals }, hours) {
  if (!parts) return [['All', totals]];
  const size = ([, rows]) => sum(rows.map(row => row[hours]));
  const groups = [...Map.groupBy(parts.filter(row => row[hours]), row => row[choice.by])].sort((a, b) => size(b) - size(a));
  const rest = groups.splice(COLOURS.length - 1).flatMap(([, rows]) => rows);
  return rest.length ? [...groups, ['Others', rest]] : groups;
}

function chart(name, type, labels, series, scale = {}) {
  const datasets = series.map((set, i) => {
    const colour = set.colour ?? COLOURS[i % COLOURS.length];
    return { backgroundColor: colour, borderColor: colour, borderWidth: type === 'bar' ? 0 : 2, pointRadius: 2, clip: false, ...set };
  });
  return new Chart(`chart-${name}`, {
    type,
    data: { labels, datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: 'index', intersect: false },
      plugins: { legend: { position: 'bottom', labels: { boxWidth: 10, boxHeight: 10 } } },
      scales: {
        x: { stacked: true, offset: true, grid: { display: false }, ticks: { maxTicksLimit: 7, maxRotation: 0 } },
        y: { stacked: type === 'bar', beginAtZero: true, ...scale },
      },
    },
  });
}

/** Draws a report once, or clears the charts if there is none. */
export function drawCharts(report, capacity) {
  if (report === drawn) return;
  drawn = report;
  charts.forEach(old => old.destroy());
  charts = [];
  if (!report) return;

  const { choice, step, times, totals } = report;
  const { hours, scale } = RESOURCES[choice.resource];
  const format = step === DAY ? { month: 'short', day: 'numeric', timeZone: 'UTC' } : { weekday: 'short', hour: '2-digit', minute: '2-digit' };
  const labels = times.map(time => new Date(time).toLocaleString(undefined, format));
  const series = (label, rows, value) => {
    const byTime = Map.groupBy(rows, row => Date.parse(row.time));
    return { label, data: times.map(time => byTime.has(time) ? value(byTime.get(time), time) : null) };
  };
  // The last step is not over yet.
  const average = field => (rows, time) => sum(rows.map(row => row[field])) * HOUR / Math.max(1, Math.min(step, now() - time));
  const limit = limitOf(capacity, choice) * scale;
  const causes = [...new Set(totals.flatMap(row => Object.keys(row.failures)))].sort();
  const idle = choice.resource === 'pods' && totals.some(row => row.idleHours);

  Chart.defaults.color = getComputedStyle(document.querySelector('#caller')).color;
  Chart.defaults.borderColor = '#8883';
  charts = [
    chart('use', 'bar', labels, [
      ...groupsOf(report, hours).map(([name, rows]) => series(name, rows, average(hours))),
      ...idle ? [{ ...series('Kept warm', totals, average('idleHours')), colour: '#94a3b888' }] : [],
      ...limit < Infinity ? [{ ...LIMIT_LINE, label: "Today's limit", data: times.map(() => limit) }] : [],
    ], { grace: '5%' }),
    chart('wait', 'line', labels, [
      series('Median', totals, ([row]) => row.medianWaitSeconds),
      series('p95', totals, ([row]) => row.p95WaitSeconds),
    ]),
    chart('warm', 'line', labels, [series('Warm', totals, ([row]) => row.warmShare && 100 * row.warmShare)], { max: 100 }),
    chart('failures', 'bar', labels, causes.map(cause => series(cause, totals, ([row]) => row.failures[cause])), { ticks: { precision: 0 } }),
  ];
}
