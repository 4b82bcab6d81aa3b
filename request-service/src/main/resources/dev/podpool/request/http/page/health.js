// What an operator has to look after: doors, resting labels, and what doctor has found.
import { linkTo } from './address.js';
import { tableSection } from './table.js';
import { age, badge, html, number, when } from './ui.js';

const TONES = { ok: 'ready', unchecked: 'deleting', warning: 'waiting', problem: 'failed' };
const NOTICES_SHOWN = 3;

const isFault = finding => ['warning', 'problem'].includes(finding.level);

const restingLabels = ({ capacity }) => capacity.flatMap(pool =>
  Object.entries(pool.resting).map(([label, why]) => ({ id: `${pool.name} ${label}`, pool: pool.name, label, why })));

/** Each thing that is wrong, in one line. */
export const notices = overview => [
  ...overview.conditions.filter(isFault).map(({ subject, message }) => `${subject}: ${message}`),
  ...restingLabels(overview).map(({ pool, label, why }) => `Label ${label} rests in pool ${pool}: ${why}`),
  ...(overview.examination?.findings ?? []).filter(isFault).map(({ subject, message }) => `${subject}: ${message}`),
];

export function attentionList(overview) {
  const all = notices(overview);
  return html`
    ${when(!overview.configVersion, () => html`<p class="card notice">No config is in force yet. Requests wait for the first.</p>`)}
    ${when(all.length, () => html`
      <ul id="notices" class="card notice">
        ${all.slice(0, NOTICES_SHOWN).map(notice => html`<li>${notice}</li>`)}
        <li><a href=${linkTo({ view: 'health' })}>${all.length > NOTICES_SHOWN ? `See all ${all.length}` : 'See more'}</a></li>
      </ul>`)}`;
}

const finding = ({ level, subject, message, cure }) => html`
  <p>${badge(TONES[level], level)} ${subject}: ${message}${when(cure, () => html`<small class="muted">Cure: ${cure}</small>`)}</p>`;

const DOOR_COLUMNS = [
  { title: 'Door', cell: door => html`<a href=${linkTo({ view: '', filter: `${door.id}:` })}>${door.id}</a>` },
  { title: 'Waiting', kind: 'number', cell: door => number(door.waiting) },
  { title: 'Running', kind: 'number', cell: door => number(door.running) },
];

const RESTING_COLUMNS = [
  { title: 'Label', cell: rest => rest.label },
  { title: 'Pool', cell: rest => rest.pool },
  { title: 'Why', kind: 'most', cell: rest => rest.why },
];

function examinationSection({ examination, configVersion }) {
  const older = examination?.configVersion < configVersion ? `, and version ${configVersion} is now in force` : '';
  return html`
    <section id="doctor">
      <h2>Doctor</h2>
      <div class="card findings">
        ${examination ? html`
          ${examination.findings.map(finding)}
          <p class="muted">
            ${age(examination.time)} ago the reconciler examined config version ${examination.configVersion}${older}.
            <code>podpool doctor</code> looks again, and also checks rights.
          </p>` : html`<p class="muted">No reconciler has examined a config. Run <code>podpool doctor</code>.</p>`}
      </div>
    </section>`;
}

export const healthView = overview => html`
  ${tableSection({
    id: 'doors', title: 'Doors', columns: DOOR_COLUMNS, items: overview.doors.map(door => ({ ...door, id: door.name })),
    empty: 'No request that came through a door is open.',
  })}
  ${when(overview.conditions.length, () => html`
    <section id="conditions"><h2>Connections and tokens</h2><div class="card findings">${overview.conditions.map(finding)}</div></section>`)}
  ${tableSection({
    id: 'resting', title: 'Resting labels', columns: RESTING_COLUMNS, items: restingLabels(overview),
    empty: 'No label is resting after failed launches.',
  })}
  ${when(overview.admin, () => examinationSection(overview))}`;
