// The buttons that change something, and the question before each. Every call names the state that the user saw, so
// the server refuses it if the node or request has moved on meanwhile.
import { call, nodePath, requestPath } from './api.js';
import { session } from './session.js';
import { alertText, duration, html, localTime, now, redraw, repeat, when } from './ui.js';

const HOLD_LENGTHS = [[3600, '1 hour'], [14_400, '4 hours'], [86_400, '1 day'], [604_800, '1 week']];
const USUAL_HOLD = 14_400;
const OUTCOME_MILLIS = 10_000;
const FAILURE_MILLIS = 60_000;

let question;
let outcome;

export function forgetActions() {
  question = outcome = undefined;
}

function ask(next) {
  question = next;
  outcome = undefined;
  redraw();
}

function dismiss(asked) {
  if (question === asked) question = undefined;
  redraw();
}

/** The answer may come when the user has gone on to another question, which it must leave alone. */
async function confirm(submit, asked) {
  submit.preventDefault();
  Object.assign(asked, { locked: true, problem: '' });
  redraw();
  try {
    outcome = { text: await asked.act(submit.target.elements), until: now() + OUTCOME_MILLIS };
    dismiss(asked);
  } catch (failure) {
    const refused = failure.status < 500;
    asked.problem = `${failure.message} ${refused ? 'Nothing was changed.' : 'The change may still take effect.'}`;
    asked.locked = [404, 409].includes(failure.status);
    if (question !== asked) outcome = { text: `${asked.verb} ${asked.subject}: ${asked.problem}`, until: now() + FAILURE_MILLIS };
    redraw();
  }
}

const release = (id, state) => ask({
  verb: state === 'fulfilled' ? 'Release' : 'Cancel',
  subject: `request ${id}`,
  endsJob: state === 'fulfilled',
  effect: state === 'fulfilled'
    ? 'All of its nodes that are not held are deleted, and any job in them ends.'
    : 'Its requester gets no nodes.',
  act: async () => `Request ${id} is ${(await call(`${requestPath(id)}?ifState=${state}`, { method: 'DELETE' })).state}.`,
});

const remove = node => ask({
  verb: 'Delete',
  subject: `node ${node.id}`,
  endsJob: node.hasJob,
  effect: `${node.hasJob ? `It is in use, so the job of request ${node.requestId} fails. ` : ''}Its pod and its volumes are deleted.`,
  act: async () => `Node ${node.id} is ${(await call(`${nodePath(node.id)}?ifState=${node.state}`, { method: 'DELETE' })).state}.`,
});

/** When max-hold-age ends a hold, in milliseconds. It counts from the first hold, and not from an extension. */
function latestEnd(node) {
  const { maxHoldSeconds } = session.overview;
  return maxHoldSeconds ? (node.hold ? Date.parse(node.stateSince) : now()) + maxHoldSeconds * 1000 : Infinity;
}

const endOf = node => Math.min(latestEnd(node), Date.parse(node.hold.expiresAt) || Infinity);

export const holdEnd = node => endOf(node) < Infinity ? `until ${localTime(endOf(node))}` : 'until it is deleted';

/** Offers only the lengths that max-hold-age allows and, for an extension, that end later than the hold does. */
function holdTerms(node) {
  const latest = latestEnd(node);
  const present = node.hold && endOf(node) < Infinity ? endOf(node) : 0;
  const lengths = HOLD_LENGTHS.filter(([seconds]) => present < now() + seconds * 1000 && now() + seconds * 1000 < latest);
  const longest = latest < Infinity ? `${duration(Math.round((latest - now()) / 1000))}, the most allowed` : 'Until it is deleted';
  const usual = lengths.find(([seconds]) => seconds >= USUAL_HOLD)?.[0] ?? 0;
  return html`
    <label>Reason <input name="reason" maxlength="1024" autocomplete="off" value=${node.hold?.reason ?? ''}></label>
    <label>From now, for
      <select name="seconds">
        ${[...lengths, [0, longest]].map(([seconds, text]) => html`<option value=${seconds} ?selected=${seconds === usual}>${text}</option>`)}
      </select>
    </label>
    ${when(latest < Infinity, () => html`<p class="muted">The config's max-hold-age ends this hold by ${localTime(latest)}.</p>`)}`;
}

const hold = node => ask({
  verb: node.hold ? 'Extend' : 'Hold',
  subject: node.hold ? `the hold on node ${node.id}` : `node ${node.id}`,
  effect: node.hold
    ? `It is held ${holdEnd(node)}.`
    : 'It stays, with its volumes, after its request is released, and still counts against its tenant.',
  terms: holdTerms(node),
  act: async ({ reason, seconds }) => {
    const body = { owner: node.hold?.owner, reason: reason.value, seconds: Number(seconds.value) };
    return `Node ${node.id} is held ${holdEnd(await call(`${nodePath(node.id)}/hold?ifState=${node.state}`, { method: 'POST', body }))}.`;
  },
});

const button = (offered, text, action) => when(offered, () => html`<button type="button" @click=${action}>${text}</button>`);

export const requestActions = ({ id, state }) => [
  button(['waiting', 'launching'].includes(state), 'Cancel', () => release(id, state)),
  button(state === 'fulfilled', 'Release', () => release(id, state)),
];

/** A node's own panel also offers to delete one that is in use. */
export const nodeActions = (node, inPanel) => [
  button(node.state === 'in-use', 'Hold', () => hold(node)),
  button(node.state === 'held', 'Extend', () => hold(node)),
  button(node.hasJob, 'Release', () => release(node.requestId, 'fulfilled')),
  button(['held', 'stray'].includes(node.state) || node.stuck || (node.state === 'ready' && !node.requestId) || (inPanel && node.hasJob),
    'Delete', () => remove(node)),
];

export const outcomeLine = () => html`<p class="outcome" role="status">${outcome?.until > now() ? outcome.text : ''}</p>`;

/** Each question gets a dialog of its own, so that nothing typed into the last one remains. */
export const confirmDialog = () => repeat(question ? [question] : [], asked => asked, asked => html`
  <dialog id="confirm" aria-labelledby="confirm-title" @close=${() => dismiss(asked)}>
    <form @submit=${submit => confirm(submit, asked)}>
      <h2 id="confirm-title">${asked.verb} ${asked.subject}?</h2>
      <p class=${asked.endsJob ? 'error' : 'muted'}>${asked.effect}</p>
      ${asked.terms}
      ${alertText(asked.problem)}
      <footer>
        <button type="button" @click=${() => dismiss(asked)}>Back</button>
        <button class="primary" data-tone=${asked.endsJob ? 'failed' : 'in-use'} ?disabled=${asked.locked}>${asked.verb}</button>
      </footer>
    </form>
  </dialog>`);
