// A list that grows on demand, is one stop for Tab whatever its length, and turns into cards on a phone.
import { html, number, redraw, repeat, when } from './ui.js';

const FIRST_ROWS = 25;
const MAX_ROWS = 1000;

const rowsOf = new Map();

/** How many rows the longest list wants from the server. */
export const rowsWanted = () => Math.max(FIRST_ROWS, ...rowsOf.values());
export const foldTables = () => rowsOf.clear();

/**
 * @param columns each has a `title`, a `kind` for the style sheet, and `cell`, which draws an item's cell
 * @param items the start of the list, each with an `id`
 */
export function tableSection({ id, title, columns, items, total = items.length, firstRows = FIRST_ROWS, filtered, empty }) {
  const rows = rowsOf.get(id) ?? firstRows;
  const shown = items.slice(0, rows);
  const showMore = () => rowsOf.set(id, Math.min(MAX_ROWS, rows * 4)) && redraw();
  const count = `${shown.length < total ? `${number(shown.length)} of ` : ''}${number(total)}${filtered ? ' matching' : ''}`;
  const row = item => html`
    <tr>${columns.map(column => html`<td class=${column.kind ?? ''} data-label=${column.title}>${column.cell(item)}</td>`)}</tr>`;
  return html`
    <section id=${id}>
      <h2>${title} <span class="count">${count}</span></h2>
      <div class="card">
        ${shown.length ? html`
          <table aria-label="${title}. The up and down keys move between rows.">
            <thead><tr>${columns.map(column => html`<th class=${column.kind ?? ''}>${column.title}</th>`)}</tr></thead>
            <tbody @keydown=${moveBetweenRows}>${repeat(shown, item => item.id, row)}</tbody>
          </table>` : html`<p class="empty">${empty}</p>`}
        ${when(shown.length < total && rows < MAX_ROWS, () => html`<button class="more" @click=${showMore}>Show more</button>`)}
      </div>
    </section>`;
}

const controlsOf = row => [...row.querySelectorAll('a, button')];

function moveBetweenRows(key) {
  const row = key.target.closest('tr');
  const { firstElementChild, lastElementChild } = row.parentElement;
  const next = { ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling, Home: firstElementChild, End: lastElementChild }[key.key];
  if (!next) return;
  key.preventDefault();
  controlsOf(next)[0]?.focus();
  limitTabStops();
}

/** Leaves Tab one row of each table: the one with the focus, or else the first that has a button. */
export function limitTabStops() {
  for (const body of document.querySelectorAll('tbody')) {
    const active = body.querySelector('tr:focus-within') ?? body.querySelector('tr:has(button)') ?? body.rows[0];
    for (const row of body.rows) controlsOf(row).forEach(control => control.tabIndex = row === active ? 0 : -1);
  }
}
