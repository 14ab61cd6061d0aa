// The dialogs for a new game and for a position.

import { $, html, replace } from "./dom.js";
import { ask, gamePath } from "./server.js";

// Runs a step of a dialog, and shows in it what went wrong.
async function attempt(dialog, step) {
  const problem = dialog.querySelector(".problem"),
    submit = dialog.querySelector(".primary");
  problem.textContent = "";
  submit.disabled = true;
  try {
    await step();
  } catch (error) {
    problem.textContent = error.message;
  }
  submit.disabled = false;
}

function open(dialog, submit) {
  dialog.querySelector(".problem").textContent = "";
  dialog.querySelector(".close").onclick = () => dialog.close();
  dialog.querySelector("form").onsubmit = (event) => {
    event.preventDefault();
    attempt(dialog, () => submit().then(() => dialog.close()));
  };
  dialog.showModal();
  return dialog.querySelector("form").elements;
}

const option = (name) => html("option", { value: name }, name);

export function openSetup(games, view, start) {
  const dialog = $("#setup");
  const { game, opponent, first } = open(dialog, () =>
    start({ game: game.value, opponent: opponent.value, first: JSON.parse(first.value) }),
  );
  replace(game, games.map(option)).value = view.game;
  first.value = JSON.stringify(view.first);
  const list = (wanted) =>
    attempt(dialog, async () => {
      const name = game.value,
        groups = await ask(gamePath(name, "opponents"));
      if (name !== game.value) return;
      replace(
        opponent,
        Object.entries(groups).map(
          ([label, names]) => names.length > 0 && html("optgroup", { label }, names.map(option)),
        ),
      );
      const names = Object.values(groups).flat();
      opponent.value = [wanted, "best", names[0]].find((choice) => names.includes(choice));
    });
  game.onchange = () => list(opponent.value);
  list(view.opponent);
}

export function openPosition(position, setUp) {
  const dialog = $("#position");
  const { text, copy } = open(dialog, () => setUp(text.value));
  text.value = position;
  text.select();
  copy.textContent = "Copy";
  copy.onclick = () =>
    attempt(dialog, async () => {
      await navigator.clipboard.writeText(text.value);
      copy.textContent = "Copied";
    });
}
