// Starts the page, and connects its buttons and keys.

import { openPosition, openSetup } from "./dialogs.js";
import { $, html, replace } from "./dom.js";
import { ask, askAbout } from "./server.js";
import { Session } from "./session.js";
import { load, save, savedSessions } from "./storage.js";

const root = document.documentElement;
root.style.colorScheme = load("theme") ?? "";
$("#theme").onclick = () => {
  const dark = root.style.colorScheme
    ? root.style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  save("theme", (root.style.colorScheme = dark ? "light" : "dark"));
};

async function start() {
  const { games, files, choice, tutor } = await ask("/defaults");
  const session = new Session(Boolean(files) || (tutor && (load("tutoring") ?? true)));
  // The address names the session, so a reload or a bookmark comes back to it.
  const wanted = location.hash.slice(1),
    id = files && !(wanted in files) ? "" : wanted;
  let lost;
  const kept = id && (await askAbout(id).catch((error) => void (lost = error)));
  const view = kept || (await ask("/sessions", choice));
  addEventListener("hashchange", () => location.reload());
  connectDialogs(session, games);
  connectButtons(session);
  connectKeys(session);
  if (files) offerFiles(files, view);
  else if (!id) offerToResume(view);
  await session.enter(view);
  if (lost) session.set({ notice: `${lost.message} This is a new game.` });
}

// A restarted server opens the bare address, perhaps long after the game's own tab was closed.
function offerToResume({ game }) {
  const last = savedSessions().find(({ replay }) => replay.game === game);
  if (last?.resume) replace($("#resume"), html("a", { href: `#${last.replay.id}` }, last.resume));
}

function offerFiles(files, { id }) {
  document.body.classList.add("analysing");
  const options = Object.entries(files).map(([value, name]) => html("option", { value }, name));
  Object.assign(replace($("#files"), options), { value: id, hidden: options.length < 2 });
  $("#files").onchange = ({ target }) => (location.hash = target.value);
}

function connectDialogs(session, games) {
  const begin = async (choice, signal) => {
    const { id, replay } = session.view;
    const same = (key) => JSON.stringify(choice[key]) === JSON.stringify(replay[key]);
    // The same players keep their score, except in a match. A rematch cannot be called back, so it
    // waits for a server that answers.
    if (
      Object.keys(choice).every(same) &&
      !choice.stakes?.match &&
      (await askAbout(id, "", null, signal).catch(() => null))
    ) {
      await session.finish(signal);
      return void session.act("rematch");
    }
    const view = await ask("/sessions", choice, signal);
    history.pushState(null, "", location.href); // so that Back returns to the session being left
    session.enter(view).catch((error) => session.report(error));
  };
  $("#open-setup").onclick = () =>
    session.analysing || openSetup(games, session.view.replay, begin);
  $("#open-position").onclick = () => {
    const { game, place } = session;
    const shown = place === null ? (game.turn ?? game.plies.at(-1)) : game.plies[place];
    openPosition(shown.text, async (text, signal) => {
      if (session.analysing) return;
      await session.finish(signal);
      await session.change("position", { text });
    });
  };
}

function connectButtons(session) {
  const on = (id, act) =>
    ($(id).onclick = () => $(id).hidden || $(id).ariaDisabled === "true" || act());
  on("#primary", () => {
    if (session.canSkip) session.finish();
    else if (session.browsing) session.lookAtGame(session.view.number);
    else if (session.view.result) session.act("rematch");
    else if (session.view.turn.actions) session.play(session.view.turn.actions[0]);
    else session.confirm();
  });
  on("#secondary", () => session.play(session.view.turn.actions[1]));
  on("#save", () => session.download());
  on("#back", () => session.takeBack());
  on("#undo", () => session.act("undo"));
  on("#hint", () => session.toggleHint());
  on("#previous", () => session.lookBeside(-1));
  on("#next", () => session.lookBeside(1));
  $("#tutoring").onchange = ({ target }) => session.setTutoring(target.checked);
  $("#typing").onsubmit = async (event) => {
    event.preventDefault();
    const text = $("#typed").value;
    if (!text.trim()) return session.confirm();
    if (!session.free) return;
    $("#typed").value = "";
    await session.act("move", { text });
    if (session.notice) $("#typed").value ||= text;
  };
}

function connectKeys(session) {
  const keys = {
    h: () => $("#hint").click(),
    u: () => $("#undo").click(),
    n: () => $("#open-setup").click(),
    Backspace: () => session.takeBack(),
    ArrowLeft: () => session.lookBeside(-1),
    ArrowRight: () => session.lookBeside(1),
    Escape: () =>
      session.analysing ? session.set({ hint: null }) : session.lookAtGame(session.view.number),
  };
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    if (event.defaultPrevented || modified || target.closest("#typed, #files, dialog")) return;
    // A key that is held down must not press whatever comes next.
    if (key === "Enter" && event.repeat) return event.preventDefault();
    if (key === "Enter" && target === document.body) $("#primary").click();
    keys[key]?.();
    if (key in keys) event.preventDefault();
    session.board.key?.(key);
  });
  // Enter confirms a finished move even if the mouse left the focus on the board.
  const confirm = (event) => {
    if (event.key !== "Enter" || !session.free) return;
    const { mustPass, actions } = session.view.turn;
    if (!session.draft.move && !mustPass && !actions) return;
    event.preventDefault();
    event.stopPropagation();
    session.confirm();
  };
  $("#board").addEventListener("keydown", confirm, { capture: true });
}

start().catch((error) => {
  $("#splash").hidden = false;
  $("#splash").textContent = error.message;
});
