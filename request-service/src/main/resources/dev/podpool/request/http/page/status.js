// Draws the whole page from the session and the address, whenever either changes.
import { confirmDialog, forgetActions, outcomeLine } from './actions.js';
import { address, amend, claimAddress, go, linkTo } from './address.js';
import { healthView, notices } from './health.js';
import { overviewView } from './overview.js';
import { panelDialog, syncPanel } from './panel.js';
import { connection, follow, session, signInForm, signOut } from './session.js';
import { foldTables, limitTabStops, rowsWanted } from './table.js';
import { syncTrends, trendsView } from './trends.js';
import { alertText, badge, html, nothing, redraw, render, when } from './ui.js';

const MAX_FILTER_LENGTH = 200;
const TYPING_MILLIS = 200;

const VIEWS = [
  { name: '', title: 'Now', draw: (wanted, overview) => overviewView(overview) },
  { name: 'trends', title: 'Over time', draw: trendsView },
  { name: 'health', title: 'Health', draw: (wanted, overview) => healthView(overview), count: overview => notices(overview).length },
];

let typing;

function onFilter({ target }) {
  clearTimeout(typing);
  typing = setTimeout(() => {
    typing = undefined;
    foldTables();
    // Back undoes a whole filter, and not each letter of it.
    if (target.isConnected) (address().filter ? amend : go)({ filter: target.value });
  }, TYPING_MILLIS);
}

const BRAND = html`<h1><span class="mark" aria-hidden="true"><i></i><i></i><i></i><i></i></span>podpool</h1>`;

function signedIn(wanted, overview) {
  const view = VIEWS.find(({ name }) => name === wanted.view) ?? VIEWS[0];
  const { tone, text, warning } = connection();
  const tab = other => html`
    <a href=${linkTo({ view: other.name })} aria-current=${other === view ? 'page' : nothing}>
      ${other.title} ${when(other.count?.(overview), count => badge('waiting', count))}
    </a>`;
  return html`
    <header>
      ${BRAND}
      <span id="link" role="status">${badge(tone, text)}</span>
      <nav aria-label="Views">${VIEWS.map(tab)}</nav>
      <input id="filter" type="search" maxlength=${MAX_FILTER_LENGTH} ?hidden=${view.name} @input=${onFilter}
        placeholder="Filter by id, label, tenant, state or metadata" aria-label="Filter">
      <div id="session"><span id="caller" class="muted clipped">${overview.caller}</span><button @click=${signOut}>Sign out</button></div>
      ${alertText(warning)}
      ${outcomeLine()}
    </header>
    <main class=${warning ? 'stale' : ''}>${view.draw(wanted, overview)}</main>
    ${panelDialog(warning)}
    ${confirmDialog()}`;
}

let drawing = false;
let opener;

function draw() {
  drawing = false;
  const { overview } = session;
  const filter = (address().filter ?? '').slice(0, MAX_FILTER_LENGTH);
  const wanted = overview ? address() : {};
  if (!overview) {
    forgetActions();
    foldTables();
  }
  follow({ filter, limit: rowsWanted() });
  syncPanel(wanted, overview);
  const focused = document.activeElement;
  render(overview ? signedIn(wanted, overview) : html`<header>${BRAND}</header>${signInForm()}`, document.body);
  syncTrends(wanted, overview);
  if (overview && !typing) document.querySelector('#filter').value = filter;

  // A row that moves loses the focus, and so does a dialog that goes.
  if (document.activeElement === document.body && focused !== document.body) {
    (focused.isConnected ? focused : opener)?.focus({ preventScroll: true });
  }
  for (const dialog of document.querySelectorAll('dialog:not([open], [data-shown])')) {
    opener = document.activeElement;
    dialog.dataset.shown = '';
    dialog.showModal();
  }
  limitTabStops();
}

// The changes of one moment, such as the lines of a timeline, are drawn together.
addEventListener('redraw', () => drawing ||= setTimeout(draw));
addEventListener('hashchange', () => {
  claimAddress();
  draw();
});
// Ages move on between overviews.
setInterval(redraw, 1000);
claimAddress();
draw();
