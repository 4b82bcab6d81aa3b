// How full each provider, pool and tenant is.
import { badge, html, number, redraw, when } from './ui.js';

const RESOURCES = { 'ram': 'ram MiB', 'volume-gb': 'volume GiB', 'starting pods': 'starting' };
const ALWAYS_SHOWN = 4;

const unfolded = new Set();

const isFull = (account, resource) => (account.used[resource] ?? 0) >= account.limits[resource];
const needsAttention = account =>
  account.waiting > 0 || account.drained || Object.keys(account.limits).some(resource => isFull(account, resource));

function meter(account, resource) {
  const used = account.used[resource] ?? 0;
  const limit = account.limits[resource];
  const full = isFull(account, resource);
  return html`
    <div class="meter">
      <span title=${resource}>${RESOURCES[resource] ?? resource}</span>
      ${limit === undefined
        ? html`<span class="muted">no limit of its own</span>`
        : html`<div class="bar"><i data-tone=${full ? 'full' : 'in-use'} .style=${`width: ${full ? 100 : 100 * used / limit}%`}></i></div>`}
      <span class="number">${number(used)}${when(limit !== undefined, () => html`<span class="muted"> / ${number(limit)}</span>`)}</span>
    </div>`;
}

const accountBlock = account => html`
  <div class="account">
    <h3 title=${account.labels.join(', ')}>
      ${account.name} <span class="muted">${account.scope}</span>
      ${when(account.drained, () => badge('held', 'drained'))}
      ${when(account.waiting, () => badge('waiting', `${number(account.waiting)} waiting`))}
    </h3>
    ${[...new Set(['pods', ...Object.keys(account.limits).sort()])].map(resource => meter(account, resource))}
  </div>`;

/** A long card folds away only what has room and nobody waiting. */
function card([name, accounts]) {
  const shown = accounts.filter((account, place) => place < ALWAYS_SHOWN || needsAttention(account) || unfolded.has(name));
  const unfold = () => unfolded.add(name) && redraw();
  return html`
    <div class="card">
      ${shown.map(accountBlock)}
      ${when(accounts.length - shown.length, more => html`<button class="more" @click=${unfold}>Show ${more} more with room</button>`)}
    </div>`;
}

/** One card for each provider with its pools, which follow it in the list, and one for all tenants. */
export function capacitySection(accounts) {
  let provider;
  const cards = Map.groupBy(accounts, ({ scope, name }) => scope === 'tenant' ? '' : provider = scope === 'provider' ? name : provider);
  return when(accounts.length, () => html`<section><h2>Capacity</h2><div id="capacity">${[...cards].map(card)}</div></section>`);
}
