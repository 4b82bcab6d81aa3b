// Use, waits, warm starts and failures over time: the choices, the usage reports behind them, and a table of the period.
import { go } from './address.js';
import { call } from './api.js';
import { DAY, drawCharts, HOUR, RESOURCES } from './charts.js';
import { tableSection } from './table.js';
import { alertText, duration, html, now, number, redraw, when } from './ui.js';

const PERIODS = {
  day: { title: 'Last day', step: HOUR, steps: 24 },
  week: { title: 'Last week', step: HOUR, steps: 168 },
  month: { title: 'Last month', step: DAY, steps: 30 },
};
const REFRESH_MILLIS = 60_000;
const RETRY_MILLIS = 5000;

/** With more tenants or labels than this, a report for each would have too many rows. */
const MAX_GROUPS = 100;

let asked;
let report;

const oneOf = (choices, wanted) => choices.includes(wanted) ? wanted : choices[0];

const choiceOf = wanted => ({
  period: oneOf(Object.keys(PERIODS), wanted.period),
  resource: oneOf(Object.keys(RESOURCES), wanted.resource),
  by: oneOf(['tenant', 'label'], wanted.by),
  tenant: wanted.tenant ?? '',
  label: wanted.label ?? '',
});

/** Keeps the report on what the address asks for, and draws it into the canvases. It must follow the page's drawing. */
export function syncTrends(wanted, overview) {
  const key = wanted.view === 'trends' ? JSON.stringify(choiceOf(wanted)) : undefined;
  if (key !== asked?.key || now() > asked?.until) {
    asked = key && { key };
    if (asked) load(asked, choiceOf(wanted));
    else report = undefined;
  }
  drawCharts(report, overview?.capacity);
}

async function load(question, choice) {
  const { step, steps } = PERIODS[choice.period];
  const times = Array.from({ length: steps }, (_, i) => (Math.floor(now() / step) - steps + 1 + i) * step);
  const only = Object.entries({ since: new Date(times[0]).toISOString(), tenant: choice.tenant, label: choice.label }).filter(([, value]) => value);
  const usage = more => call(`usage?${new URLSearchParams([...only, ...Object.entries(more)])}`);
  const overTime = by => usage({ by, step: step === DAY ? 'day' : 'hour' });
  let answer;
  try {
    const [rows, totals] = await Promise.all([usage({ by: 'tenant,label' }), overTime(''), import('./lib/chart.js/dist/chart.umd.js')]);
    const parts = new Set(rows.map(row => row[choice.by])).size <= MAX_GROUPS ? await overTime(choice.by) : undefined;
    answer = { choice, step, times, rows, totals, parts };
  } catch (failure) {
    question.problem = failure.message;
  }
  question.until = now() + (answer ? REFRESH_MILLIS : RETRY_MILLIS);
  if (question === asked) report = answer;
  redraw();
}

const select = (name, title, chosen, options) => html`
  <label>${title}
    <select name=${name} @change=${({ target }) => go({ [name]: target.value })}>
      ${options.map(([value, text]) => html`<option value=${value} .selected=${value === chosen}>${text}</option>`)}
    </select>
  </label>`;

const titles = choices => Object.entries(choices).map(([value, { title }]) => [value, title]);
const allOr = names => [['', 'All'], ...[...new Set(names)].filter(name => name && name !== '*').sort().map(name => [name, name])];

const wait = seconds => seconds === null ? '' : seconds < 60 ? `${number(seconds)} s` : duration(seconds);
const figure = (title, cell) => ({ title, kind: 'number roomy', cell });

const COLUMNS = [
  { title: 'Tenant', cell: row => row.tenant },
  { title: 'Label', cell: row => row.label },
  figure('Node hours', row => number(row.nodeHours)),
  figure('Served', row => number(row.fulfilled)),
  figure('Median wait', row => wait(row.medianWaitSeconds)),
  figure('p95 wait', row => wait(row.p95WaitSeconds)),
  figure('Warm', row => row.warmShare === null ? '' : `${Math.round(100 * row.warmShare)}%`),
  { title: 'Failed', kind: 'wide', cell: row => Object.entries(row.failures).map(([cause, count]) => `${number(count)} ${cause}`).join(', ') },
];

const chartCard = (name, title) => html`
  <section class="card"><h2>${title}</h2><div><canvas id="chart-${name}" role="img" aria-label="${title}. The table below has the totals."></canvas></div></section>`;

export function trendsView(wanted, { capacity }) {
  const choice = choiceOf(wanted);
  const rows = (report?.rows ?? []).filter(row => row.tenant);
  const tenants = capacity.filter(account => account.scope === 'tenant').map(account => account.name);
  return html`
    <form id="choices">
      ${select('period', 'Period', choice.period, titles(PERIODS))}
      ${select('tenant', 'Tenant', choice.tenant, allOr([choice.tenant, ...tenants, ...rows.map(row => row.tenant)]))}
      ${select('label', 'Label', choice.label, allOr([choice.label, ...capacity.flatMap(account => account.labels), ...rows.map(row => row.label)]))}
      ${select('resource', 'Use of', choice.resource, titles(RESOURCES))}
      ${select('by', 'Split by', choice.by, [['tenant', 'Tenant'], ['label', 'Label']])}
    </form>
    ${alertText(asked?.problem)}
    ${when(!report && !asked?.problem, () => html`<p class="muted" role="status">Adding up…</p>`)}
    ${when(report, () => html`
      <div id="charts">
        ${chartCard('use', `${RESOURCES[report.choice.resource].title} in use, on average`)}
        ${chartCard('wait', 'Wait, in seconds')}
        ${chartCard('warm', 'Served warm, in percent')}
        ${chartCard('failures', 'Failed requests, by cause')}
      </div>
      ${tableSection({
        id: 'totals', title: 'By tenant and label', columns: COLUMNS, empty: 'Nothing was used in this period.',
        items: rows.map(row => ({ ...row, id: JSON.stringify([row.tenant, row.label]) })).sort((a, b) => b.nodeHours - a.nodeHours),
      })}`)}`;
}
