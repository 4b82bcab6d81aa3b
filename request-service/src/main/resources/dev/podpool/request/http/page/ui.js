// What the page is built from. lit-html puts text from the server only into text nodes and attribute values.
import { html, nothing } from './lib/lit-html/lit-html.js';

export { html, nothing, render } from './lib/lit-html/lit-html.js';
export { repeat } from './lib/lit-html/directives/repeat.js';

/** Whoever changes what is to be shown calls this, and the whole page is drawn from the modules' state. */
export const redraw = () => dispatchEvent(new Event('redraw'));

/** A part that is there only if its value is. */
export const when = (value, part) => value ? part(value) : nothing;

export const badge = (tone, text = tone.replace('-', ' ')) => html`<span class="badge" data-tone=${tone}>${text}</span>`;
export const alertText = message => html`<p class="error" role="alert">${message}</p>`;
export const number = amount => amount.toLocaleString('en', { maximumFractionDigits: 2 });
export const localTime = time => time && new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

let clockOffset = 0;

/** Ages are counted on the server's clock. */
export function setClock(time) {
  clockOffset = Date.parse(time) - Date.now();
}

export const now = () => Date.now() + clockOffset;

export function duration(exactSeconds) {
  const seconds = Math.max(0, Math.floor(exactSeconds));
  const [days, hours, minutes] = [86400, 3600, 60].map(unit => Math.floor(seconds / unit));
  if (days) return `${days}d ${hours % 24}h`;
  if (hours) return `${hours}h ${minutes % 60}m`;
  return minutes ? `${minutes}m ${seconds % 60}s` : `${seconds}s`;
}

export const age = time => html`<time datetime=${time} title=${localTime(time)}>${duration((now() - Date.parse(time)) / 1000)}</time>`;

/** The allocator stops counting places at 10,000. */
export const placeText = place => place && (place < 10_000 ? number(place) : '10,000+');

export function labelsText(labels) {
  return [...Map.groupBy(labels, label => label)].map(([label, { length }]) => length > 1 ? `${label} × ${length}` : label).join(', ');
}
