// What the browser remembers: preferences, and enough of each session to replay it.

const MAX_SESSIONS = 64;
const PREFIX = "session ";

// Storage may be full or switched off. This page then still remembers until it is closed.
const unsaved = new Map();

export function load(key) {
  try {
    return unsaved.get(key) ?? JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

export function save(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
    unsaved.delete(key);
  } catch {
    unsaved.set(key, value);
  }
}

export const savedSession = (id) => load(PREFIX + id);

export function saveSession(id, changes) {
  const before = savedSession(id);
  save(PREFIX + id, { ...before, ...changes, time: Date.now() });
  if (before) return;
  for (const { replay } of savedSessions().slice(MAX_SESSIONS))
    localStorage.removeItem(PREFIX + replay.id);
}

// Those that were played in come first, and of them the latest.
export function savedSessions() {
  const played = ({ replay }) => replay.version > 0;
  try {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(PREFIX))
      .map(load)
      .filter((saved) => saved?.replay)
      .sort((a, b) => played(b) - played(a) || b.time - a.time);
  } catch {
    return [];
  }
}

// Calls back when another tab saves a session.
export function watchSessions(changed) {
  addEventListener("storage", ({ key }) => {
    if (key?.startsWith(PREFIX)) changed(key.slice(PREFIX.length));
  });
}
