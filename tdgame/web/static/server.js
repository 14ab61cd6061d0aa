// Asks the server. A refusal becomes an Error with its message and `status`.

export async function ask(path, body) {
  const post = { method: "POST", headers: { "content-type": "application/json" } };
  const response = await fetch(path, body && { ...post, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The server does not answer. Is tdgame still running?");
  });
  const answer = await response.json().catch(() => null);
  if (response.ok) return answer;
  const message = answer?.error ?? "The server failed. Its terminal says why.";
  throw Object.assign(new Error(message), { status: response.status });
}

let queue = Promise.resolve();
const outdated = new WeakSet();

// Requests go one at a time. One about a view that this page has since changed gets null.
export function askTable(view, verb, body = {}) {
  const answer = queue.then(async () => {
    if (outdated.has(view)) return null;
    const result = await ask(`/tables/${view.id}/${verb}`, { ...body, version: view.version });
    if (result.version) outdated.add(view);
    return result;
  });
  queue = answer.catch(() => {});
  return answer;
}

export const gamePath = (game, part) => `/games/${encodeURIComponent(game)}/${part}`;
