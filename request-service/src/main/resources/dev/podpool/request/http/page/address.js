// What is on the screen is in the address, as in #filter=blue&request=job-1, so that Back works and links can be sent.
import { html, when } from './ui.js';

export const address = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** The present address with some parts changed. An empty part is left out. */
export const linkTo = changes =>
  `#${new URLSearchParams(Object.entries({ ...address(), ...changes }).filter(([, value]) => value))}`;

export const go = changes => location.assign(linkTo(changes));

/** As go, without a step for Back to undo. */
export const amend = changes => location.replace(linkTo(changes));

/** Empties the address, and marks what this tab has visited as the last user's. */
export function forgetAddresses() {
  sessionStorage.visit = Number(sessionStorage.visit ?? 0) + 1;
  history.replaceState(null, '', '#');
}

/** A page cannot remove entries from the history, so one of an earlier user is emptied when Back arrives at it. */
export function claimAddress() {
  const visit = sessionStorage.visit ?? '0';
  history.replaceState({ visit }, '', (history.state?.visit ?? visit) === visit ? location.href : '#');
}

export const requestLink = (id, alias) =>
  when(id, () => html`<a class="id" href=${linkTo({ request: id, node: '' })} title=${id}>${alias ?? id}</a>`);

export const nodeLink = id => html`<a class="id" href=${linkTo({ node: id, request: '' })}>${id}</a>`;

/** Metadata is a requester's text, so only a web address becomes a link. */
export const isWebAddress = text => /^https?:\/\/\S+$/i.test(text ?? '') && URL.canParse(text);

export const webLink = (url, text = url) => html`<a href=${url} title=${url} target="_blank" rel="noopener noreferrer">${text}</a>`;
