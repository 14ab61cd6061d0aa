// Asks the server until it answers. A refusal becomes an Error with its message and `status`.
//
// Asking twice is safe: a change names the version that it applies to, and is made only once.

import { sleep } from "./dom.js";
import { savedSession } from "./storage.js";

const PATIENCE = 900; // milliseconds before the page says that it is waiting
const TIMEOUT = 60_000; // and before it gives a request up for lost
const LONGEST_PAUSE = 1500;

const late = new Map(); // what to say about each request that is overdue

function sayLate(request, message) {
  if (message) late.set(request, message);
  else late.delete(request);
  for (const element of document.querySelectorAll(".waiting"))
    element.textContent = [...late.values()].at(-1) ?? "";
}

async function fetchOnce(path, body, signal) {
  const post = { method: "POST", headers: { "content-type": "application/json" } };
  const response = await fetch(path, {
    ...(body && { ...post, body: JSON.stringify(body) }),
    signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT)].filter(Boolean)),
  });
  return { status: response.status, text: await response.text() };
}

export async function ask(path, body, signal) {
  const request = Symbol();
  const timer = setTimeout(sayLate, PATIENCE, request, "Waiting for the server…");
  try {
    for (let tries = 1; ; tries++) {
      const reply = await fetchOnce(path, body, signal).catch(() => null);
      signal?.throwIfAborted();
      if (reply && (reply.status < 500 || tries > 1)) return read(reply);
      if (tries > 1) {
        clearTimeout(timer);
        sayLate(request, "The server does not answer. Play goes on when tdgame runs again.");
      }
      await sleep(Math.min(100 * 2 ** tries, LONGEST_PAUSE));
    }
  } finally {
    clearTimeout(timer);
    sayLate(request, null);
  }
}

function read({ status, text }) {
  if (status < 300) return JSON.parse(text);
  const message =
    status < 500 ? JSON.parse(text).error : "The server failed. Its terminal says why.";
  throw Object.assign(new Error(message), { status });
}

// Asks about a session. If the server has lost it, as in a restart, it is replayed first.
export async function askAbout(id, verb, body, signal) {
  const path = `/sessions/${encodeURIComponent(id)}${verb ? `/${verb}` : ""}`;
  try {
    return await ask(path, body, signal);
  } catch (error) {
    const replay = savedSession(id)?.replay;
    if (error.status !== 404 || !replay) throw error;
    await ask("/sessions", replay, signal).catch((refusal) => {
      if (refusal.status) refusal.message = `That game cannot be resumed. ${refusal.message}`;
      throw refusal;
    });
    return ask(path, body, signal);
  }
}

let queue = Promise.resolve();
const outdated = new WeakSet();

// Requests go one at a time. One about a view that this page has since changed gets null.
export function askInTurn(view, verb, body = {}) {
  const answer = queue.then(async () => {
    if (outdated.has(view)) return null;
    const result = await askAbout(view.id, verb, { ...body, version: view.version });
    if (result.version) outdated.add(view);
    return result;
  });
  queue = answer.catch(() => {});
  return answer;
}

export const gamePath = (game, part) => `/games/${encodeURIComponent(game)}/${part}`;
