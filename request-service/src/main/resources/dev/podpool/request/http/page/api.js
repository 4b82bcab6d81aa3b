// Calls to the API, and streams that notice when they have gone quiet.

/** The server sends something on every stream at least every seven seconds. */
const SILENCE_MILLIS = 10_000;
const ANSWER_MILLIS = 30_000;

export const requestPath = id => `requests/${encodeURIComponent(id)}`;
export const nodePath = id => `nodes/${encodeURIComponent(id)}`;

/** Control characters in someone's text could reorder what stands beside it. */
export const parse = json =>
  JSON.parse(json, (key, value) => typeof value === 'string' ? value.replace(/[\p{Cc}\p{Bidi_Control}]/gu, ' ') : value);

const noAnswer = () => Promise.reject(new Error('The server does not answer.'));

async function send(path, { body, ...options }) {
  const headers = { Authorization: `Bearer ${sessionStorage.token}` };
  if (body) headers['Content-Type'] = 'application/json';
  const response = await fetch(`v1/${path}`, { ...options, headers, body: JSON.stringify(body) }).catch(noAnswer);
  if (response.ok) return response;
  // A proxy's error has no detail.
  const detail = await response.text().then(text => parse(text).detail).catch(() => '') || `the server answered ${response.status}`;
  throw Object.assign(new Error(`${detail[0].toUpperCase()}${detail.slice(1)}.`), {
    status: response.status,
    retryAfter: Number(response.headers.get('Retry-After')),
  });
}

/** Returns the answer's JSON. It throws the problem's detail, with its status. */
export async function call(path, options) {
  const response = await send(path, { signal: AbortSignal.timeout(ANSWER_MILLIS), ...options });
  return response.text().then(parse, noAnswer);
}

/** Yields the lines of a stream. EventSource will not do: it cannot send a token. */
export async function* lines(path, signal) {
  const silence = new AbortController();
  let timer;
  const heard = () => {
    clearTimeout(timer);
    timer = setTimeout(() => silence.abort(), SILENCE_MILLIS);
  };
  heard();
  try {
    const response = await send(path, { signal: AbortSignal.any([signal, silence.signal]) });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let rest = '';
    for (let chunk; !(chunk = await reader.read().catch(noAnswer)).done && !signal.aborted;) {
      heard();
      const parts = chunk.value.split('\n');
      parts[0] = rest + parts[0];
      rest = parts.pop();
      yield* parts.filter(Boolean);
    }
  } finally {
    clearTimeout(timer);
    silence.abort();
  }
}

/** Runs an attempt again and again, until it returns true or the signal aborts. */
export async function keepTrying(signal, attempt, failed) {
  while (!signal.aborted) {
    let seconds = 1;
    try {
      if (await attempt()) return;
    } catch (failure) {
      if (!signal.aborted) failed(failure);
      seconds = failure.retryAfter || 1;
    }
    await new Promise(resume => setTimeout(resume, seconds * 1000));
  }
}
