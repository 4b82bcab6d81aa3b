// Signs in, follows the overview that the server pushes, and knows whether that is still the truth.
import { forgetAddresses } from './address.js';
import { keepTrying, lines, parse } from './api.js';
import { alertText, html, localTime, redraw, setClock } from './ui.js';

const MAX_TOKEN_LENGTH = 8000;

/** `overview` is the last one, and there is none until the server has taken the token. `problem` is why no newer comes. */
export const session = { overview: undefined, problem: '' };

let query = '';
let following;

/** Has the server send overviews for this filter and number of rows. */
export function follow(wanted) {
  const next = String(new URLSearchParams(wanted));
  if (next === query) return;
  query = next;
  connect();
}

function connect() {
  following?.abort();
  // A browser has few connections to one server, so a tab that nobody sees gives its own back.
  if (!sessionStorage.token || document.hidden) return;
  const { signal } = following = new AbortController();
  keepTrying(signal, async () => {
    for await (const line of lines(`overview?${query}`, signal)) {
      if (line.startsWith('data:')) take(parse(line.slice('data:'.length)));
    }
    throw new Error('The server closed the connection.');
  }, lost);
}

document.onvisibilitychange = () => {
  if (document.hidden && session.overview) session.problem ||= 'This tab was in the background.';
  connect();
  redraw();
};

function take(overview) {
  // After a token has run out, its owner returns to the same address, and anyone else starts afresh.
  if ((sessionStorage.caller ?? overview.caller) !== overview.caller) forgetAddresses();
  sessionStorage.caller = overview.caller;
  Object.assign(session, { overview, problem: '' });
  setClock(overview.time);
  redraw();
}

function lost(failure) {
  if (failure.status === 401) {
    return endSession(session.overview ? 'Your token has run out or was withdrawn. Sign in again.' : failure.message);
  }
  if ([413, 431].includes(failure.status)) return endSession('That token is too long for the server.');
  session.problem = session.overview ? failure.message : `${failure.message} Trying again.`;
  redraw();
}

function endSession(problem) {
  delete sessionStorage.token;
  Object.assign(session, { overview: undefined, problem });
  connect();
  redraw();
}

export function signOut() {
  delete sessionStorage.caller;
  forgetAddresses();
  endSession('');
}

function signIn(submit) {
  submit.preventDefault();
  const token = submit.target.elements.token.value.trim().replace(/^Bearer\s+/i, '');
  submit.target.reset();
  if (token.length > MAX_TOKEN_LENGTH) return endSession('That is too long to be a token.');
  if (!/^[!-~]+$/.test(token)) return endSession('A token is one word of ASCII characters.');
  sessionStorage.token = token;
  session.problem = '';
  connect();
  redraw();
}

/** The state of the connection. Anything but "Live" comes with a warning. */
export function connection() {
  const { overview, problem } = session;
  if (problem) return { tone: 'failed', text: 'Reconnecting', warning: `${problem} This is how it was at ${localTime(overview.time)}.` };
  if (overview.current) return { tone: 'live', text: 'Live', warning: '' };
  return { tone: 'waiting', text: 'Out of date', warning: 'The server cannot reach Kafka or the allocator, so what is shown may be out of date.' };
}

export const signInForm = () => html`
  <form id="sign-in" class="card" @submit=${signIn}>
    <h2>Sign in</h2>
    <p class="muted">Paste a token. A standalone keeps the admin's in its data folder, as <code>admin-token</code>.</p>
    <input id="token" type="password" aria-label="Token" placeholder="Token" autocomplete="off" required autofocus>
    ${alertText(session.problem)}
    <p class="muted" role="status" ?hidden=${!sessionStorage.token || session.problem}>Signing in…</p>
    <button class="primary">Sign in</button>
  </form>`;
