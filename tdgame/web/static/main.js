// Starts the page, and connects its buttons and keys.

import { openPosition, openSetup } from "./dialogs.js";
import { $ } from "./dom.js";
import { ask } from "./server.js";
import { Sitting } from "./sitting.js";

const root = document.documentElement;
root.style.colorScheme = localStorage.getItem("theme") ?? "";
$("#theme").onclick = () => {
  const dark = root.style.colorScheme
    ? root.style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("theme", (root.style.colorScheme = dark ? "light" : "dark"));
};

async function start() {
  const { games, game, first, tutor } = await ask("/defaults");
  const sitting = new Sitting(JSON.parse(sessionStorage.getItem("tutor")) ?? tutor);
  const sit = (view) => {
    $("#title").textContent = view.game;
    document.title = `${view.game} · tdgame`;
    $("main").hidden = false;
    $("#splash").hidden = true;
    return sitting.sit(view);
  };
  // The address names the table, so a reload or a bookmark comes back to it.
  const id = location.hash.slice(1);
  const kept = id && (await ask(`/tables/${encodeURIComponent(id)}`).catch(() => null));
  await sit(kept || (await ask("/tables", { game, first })));
  if (id && !kept)
    sitting.set({ notice: "The server no longer has that game, so this is a new one." });
  addEventListener("hashchange", () => location.reload());

  const open = async (choice) => {
    const { view } = sitting;
    // The same players keep their score.
    if (Object.keys(choice).every((key) => choice[key] === view[key])) {
      const kept = await ask(`/tables/${view.id}`).catch(() => null);
      if (kept) return void sitting.act("rematch");
    }
    history.pushState(null, "", location.href); // so that Back returns to the table being left
    sit(await ask("/tables", choice)).catch((error) => sitting.report(error));
  };
  $("#open-setup").onclick = () => sitting.busy || openSetup(games, sitting.view, open);
  $("#open-position").onclick = () => {
    const { view, place, busy } = sitting;
    const shown = place === null ? (view.turn ?? view.plies.at(-1)) : view.plies[place];
    if (!busy)
      openPosition(`${shown.text} ${shown.roll}`.trim(), (text) =>
        sitting.change("position", { text }),
      );
  };
  connectButtons(sitting);
  connectKeys(sitting);
}

function connectButtons(sitting) {
  $("#primary").onclick = () => {
    if (sitting.place !== null) sitting.set({ place: null });
    else if (sitting.view.result) sitting.act("rematch");
    else sitting.confirm();
  };
  $("#back").onclick = () => sitting.takeBack();
  $("#undo").onclick = () => sitting.view.canUndo && sitting.act("undo");
  $("#hint").onclick = () => sitting.toggleHint();
  $("#tutoring").onchange = ({ target: { checked } }) => {
    sessionStorage.setItem("tutor", checked);
    sitting.set({ tutoring: checked, hint: null, advice: null });
    sitting.consult();
  };
  $("#typing").onsubmit = async (event) => {
    event.preventDefault();
    const text = $("#typed").value;
    if (!text.trim()) return sitting.confirm();
    if (!sitting.free) return;
    $("#typed").value = "";
    await sitting.act("move", { text });
    if (sitting.notice) $("#typed").value ||= text;
  };
}

function connectKeys(sitting) {
  const browse = (step) =>
    sitting.look(Math.max(0, (sitting.place ?? sitting.view.plies.length) + step));
  const keys = {
    h: () => $("#hint").click(),
    u: () => $("#undo").click(),
    n: () => $("#open-setup").click(),
    Backspace: () => sitting.takeBack(),
    ArrowLeft: () => browse(-1),
    ArrowRight: () => browse(1),
    Escape: () => sitting.set({ place: null, hint: null }),
  };
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (
      event.defaultPrevented ||
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      target.closest("#typed, dialog")
    )
      return;
    if (key === "Enter" && target === document.body) $("#primary").click();
    keys[key]?.();
    if (key in keys) event.preventDefault();
    sitting.board.key?.(key);
  });
  // Enter confirms a finished move even if the mouse left the focus on the board.
  $("#board").addEventListener(
    "keydown",
    (event) => {
      if (
        event.key !== "Enter" ||
        !sitting.free ||
        !(sitting.draft.move || sitting.view.turn.mustPass)
      )
        return;
      event.preventDefault();
      event.stopPropagation();
      sitting.confirm();
    },
    { capture: true },
  );
}

start().catch((error) => {
  $("#splash").hidden = false;
  $("#splash").textContent = error.message;
});
