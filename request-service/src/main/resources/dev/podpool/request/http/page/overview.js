// The pool as it is now: counts, what needs attention, capacity, the queue, the nodes and what has ended.
import { holdEnd, nodeActions, requestActions } from './actions.js';
import { isWebAddress, linkTo, nodeLink, requestLink, webLink } from './address.js';
import { capacitySection } from './capacity.js';
import { attentionList } from './health.js';
import { tableSection } from './table.js';
import { age, badge, html, labelsText, number, placeText, when } from './ui.js';

/** A link to a job shows the host that it leads to, because any requester can choose it. */
function job(id, alias, { url, ...metadata }) {
  const facts = Object.entries(metadata).sort().map(([key, value]) => `${key}=${value}`).join(' ');
  return when(id, () => html`
    ${requestLink(id, alias)}
    ${when(isWebAddress(url) || facts, () => html`
      <small class="muted clipped" title=${facts}>${when(isWebAddress(url), () => webLink(url, `${new URL(url).host} ↗`))} ${facts}</small>`)}`);
}

const stateAndWhy = (state, why) => html`${badge(state)} <span class="muted">${why}</span>`;

const REQUEST_COLUMNS = [
  { title: 'Request', kind: 'wide', cell: request => job(request.id, request.alias, request.metadata) },
  { title: 'Labels', cell: request => labelsText(request.labels) },
  { title: 'Tenant', cell: request => request.tenant },
];

const queueColumns = places => [
  { title: 'Place', kind: 'number', cell: request => placeText(places.get(request.id)) },
  ...REQUEST_COLUMNS,
  { title: 'Priority', kind: 'number', cell: request => request.priority },
  { title: 'Why', kind: 'widest', cell: request => stateAndWhy(request.state, request.reason.replace(/^waiting for /, '')) },
  { title: 'Age', kind: 'number', cell: request => age(request.createdAt) },
  { title: '', kind: 'actions', cell: requestActions },
];

const FINISHED_COLUMNS = [
  ...REQUEST_COLUMNS,
  { title: 'Outcome', kind: 'widest', cell: request => stateAndWhy(request.state, request.reason) },
  { title: 'Ago', kind: 'number', cell: request => age(request.updatedAt) },
];

const nodeState = node => node.hold
  ? html`${stateAndWhy('held', [node.hold.owner, node.hold.reason].filter(Boolean).join(': '))}<small class="muted">${holdEnd(node)}</small>`
  : stateAndWhy(node.stuck ? 'stuck' : node.state, node.reason);

const NODE_COLUMNS = [
  { title: 'Node', kind: 'node-id', cell: node => nodeLink(node.id) },
  { title: 'Label', cell: node => node.label },
  { title: 'Pool', cell: node => `${node.provider}/${node.pool}` },
  { title: 'Tenant', cell: node => node.tenant },
  { title: 'State', kind: 'wide', cell: nodeState },
  { title: 'Request', kind: 'wide', cell: node => job(node.requestId, node.requestAlias, node.metadata) },
  { title: 'For', kind: 'number', cell: node => age(node.stateSince) },
  { title: '', kind: 'actions three', cell: node => nodeActions(node) },
];

function tiles({ requestCounts: requests, nodeCounts: nodes }) {
  const all = [
    ['waiting', 'Waiting', requests.waiting], ['launching', 'Launching', nodes.launching],
    ['in-use', 'In use', nodes['in-use']], ['ready', 'Ready', nodes.ready],
    ['held', 'Held', nodes.held], ['deleting', 'Deleting', nodes.deleting],
    ...nodes.stray ? [['stray', 'Stray', nodes.stray]] : [],
  ];
  return html`
    <div id="tiles">
      ${all.map(([state, name, count = 0]) => html`
        <a class="card tile" data-tone=${state} href=${linkTo({ filter: state })} tabindex="-1"><span>${name}</span><b>${number(count)}</b></a>`)}
    </div>`;
}

const sum = counts => counts.reduce((total, count = 0) => total + count, 0);

export function overviewView(overview) {
  const { queue, nodes, requestCounts, nodeCounts } = overview;
  const filtered = overview.filter !== '';
  const empty = (unfiltered, none) => unfiltered ? `The filter matches none of the ${number(unfiltered)}.` : none;
  return html`
    ${attentionList(overview)}
    ${tiles(overview)}
    ${capacitySection(overview.capacity)}
    ${tableSection({
      id: 'queue', title: 'Queue', columns: queueColumns(new Map(Object.entries(overview.placesInLine))),
      items: queue.first, total: queue.total, filtered,
      empty: empty(sum([requestCounts.waiting, requestCounts.launching]), 'Nobody is waiting.'),
    })}
    ${tableSection({
      id: 'nodes', title: 'Nodes', columns: NODE_COLUMNS, items: nodes.first, total: nodes.total, filtered,
      empty: empty(sum(Object.values(nodeCounts)), 'There are no nodes.'),
    })}
    ${tableSection({
      id: 'finished', title: 'Recently ended', columns: FINISHED_COLUMNS,
      items: overview.finished, total: overview.finishedTotal, firstRows: 8, filtered,
      empty: filtered ? 'The filter matches nothing recent. A whole id finds a request until 7 days after it ended.' : 'Nothing has ended yet.',
    })}`;
}
