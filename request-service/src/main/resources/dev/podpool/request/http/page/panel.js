// The panel for one request with its timeline, or for one node. It asks again with each overview.
import { holdEnd, nodeActions, outcomeLine, requestActions } from './actions.js';
import { go, isWebAddress, nodeLink, requestLink, webLink } from './address.js';
import { call, keepTrying, lines, nodePath, parse, requestPath } from './api.js';
import { alertText, badge, html, labelsText, localTime, placeText, redraw, repeat, when } from './ui.js';

const hasEnded = request => ['failed', 'cancelled', 'released'].includes(request?.state);

let shown;

/** Keeps the panel on the request or the node that the address names, and as new as the overview. */
export function syncPanel({ request, node }, overview) {
  const title = request ? `Request ${request}` : node && `Node ${node}`;
  if (title !== shown?.title) {
    shown?.closed.abort();
    shown = title ? { title, id: request || node, ask: request ? askRequest : askNode, closed: new AbortController(), events: [] } : undefined;
  }
  if (shown && !shown.asking && shown.overview !== overview && !hasEnded(shown.request)) refresh(shown, overview);
}

async function refresh(panel, overview) {
  Object.assign(panel, { asking: true, overview });
  try {
    // A browser would read an id such as ".." as a step in the path.
    if (!/^\w/.test(panel.id)) throw new Error('That is not an id.');
    Object.assign(panel, await panel.ask(panel), { problem: '' });
  } catch (failure) {
    const kept = panel.ask === askNode ? 'A node is known until it is deleted.' : 'A request is known until 7 days after it ended.';
    Object.assign(panel, { request: undefined, node: undefined, problem: failure.status === 404 ? `${failure.message} ${kept}` : failure.message });
  }
  panel.asking = false;
  if (panel.request) panel.timeline ??= followTimeline(panel, panel.request.id);
  redraw();
}

const askNode = async ({ id }) => ({ node: await call(nodePath(id)) });

/** Only the allocator knows the place and the present reason of a waiting request. */
async function askRequest(panel) {
  const request = panel.request?.state === 'waiting' ? panel.request : await call(requestPath(panel.id));
  return request.state === 'waiting' ? call(`${requestPath(request.id)}/explanation`) : { request, placeInLine: undefined };
}

/** The stream starts over after each break, and ends by itself once the request has ended and its nodes are gone. */
const followTimeline = (panel, id) => keepTrying(panel.closed.signal, async () => {
  const events = [];
  for await (const line of lines(`events?follow=true&request=${encodeURIComponent(id)}`, panel.closed.signal)) {
    events.push(parse(line));
    if (events.length >= panel.events.length) Object.assign(panel, { events, timelineProblem: '' });
    redraw();
  }
  return events.some(event => hasEnded(event.request));
}, failure => {
  panel.timelineProblem = `The timeline may be incomplete. ${failure.message}`;
  redraw();
});

const facts = pairs => html`<dl>${pairs.filter(([, value]) => value).map(([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;

const metadataFacts = metadata => facts(Object.entries(metadata).sort().map(([key, value]) => [key, isWebAddress(value) ? webLink(value) : value]));

const requestFacts = (request, placeInLine) => html`
  ${facts([
    ['State', badge(request.state)],
    ['Why', request.reason],
    ['Place in line', placeText(placeInLine)],
    ['Labels', labelsText(request.labels)],
    ['Nodes', request.nodes.length && request.nodes.map(node => html`${nodeLink(node.id)} `)],
    ['Tenant', request.tenant],
    ['Requestor', request.requestor],
    ['Priority', String(request.priority)],
    ['Asked at', localTime(request.createdAt)],
    ['Lease ends', localTime(request.leaseExpiresAt)],
  ])}
  <p class="actions">${requestActions(request)}</p>
  ${metadataFacts(request.metadata)}`;

const nodeFacts = node => html`
  ${facts([
    ['State', badge(node.stuck ? 'stuck' : node.state)],
    ['Since', localTime(node.stateSince)],
    ['Why', node.hold?.reason || node.reason],
    ['Held', node.hold && `by ${node.hold.owner} ${holdEnd(node)}`],
    ['Label', node.label],
    ['Pool', `${node.provider}/${node.pool}`],
    ['Namespace', node.namespace],
    ['Pod', node.pod],
    ['Host', node.host],
    ['Tenant', node.tenant],
    ['Request', node.requestId && requestLink(node.requestId, node.requestAlias)],
  ])}
  <p class="actions">${nodeActions(node, true)}</p>
  ${metadataFacts(node.metadata)}`;

function step({ time, by, request, node }, start) {
  const { state, reason } = request ?? node;
  return html`
    <li data-tone=${state}>
      <span class="number" title=${localTime(time)}>+${((Date.parse(time) - Date.parse(start)) / 1000).toFixed(2)} s</span>
      <div>
        ${request ? 'Request' : `Node ${node.id}`} ${badge(state)}
        ${when(by && by !== 'podpool', () => html`<span class="muted">by ${by}</span>`)}
        <p class="muted">${node?.hold?.reason || reason}</p>
      </div>
    </li>`;
}

const close = () => go({ request: '', node: '' });
const closeFromOutside = ({ target, currentTarget, clientX }) => target === currentTarget && clientX < target.offsetLeft && close();

/** @param warning why the page may be out of date */
export const panelDialog = warning => repeat(shown ? [shown] : [], panel => panel, panel => html`
  <dialog id="panel" aria-labelledby="panel-title" @close=${() => panel === shown && close()} @click=${closeFromOutside}>
    <header><h2 id="panel-title">${panel.title}</h2><button @click=${close}>Close</button></header>
    ${alertText(warning || panel.problem)}
    ${outcomeLine()}
    <div class=${warning ? 'stale' : ''}>
      ${when(panel.request, request => requestFacts(request, panel.placeInLine))}
      ${when(panel.node, nodeFacts)}
      <ol>${panel.events.map(event => step(event, panel.events[0].time))}</ol>
    </div>
    ${alertText(warning ? '' : panel.timelineProblem)}
  </dialog>`);
