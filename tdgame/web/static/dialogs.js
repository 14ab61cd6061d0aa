// The dialogs for a new game and for a position.

import { $, html, replace } from "./dom.js";
import { ask, gamePath } from "./server.js";

// Shows a dialog. Returns its fields, and `attempt`, which runs a step and shows what went wrong.
// Each step gets a signal that closing the dialog aborts.
function open(dialog, submit) {
  const problem = dialog.querySelector(".problem"),
    button = dialog.querySelector(".primary"),
    form = dialog.querySelector("form"),
    closed = new AbortController();
  const attempt = async (step) => {
    problem.textContent = "";
    try {
      await step(closed.signal);
    } catch (error) {
      if (!closed.signal.aborted) problem.textContent = error.message;
    }
  };
  const close = () => {
    closed.abort();
    dialog.close();
  };
  problem.textContent = "";
  button.disabled = false;
  dialog.oncancel = dialog.querySelector(".close").onclick = close;
  form.onsubmit = async (event) => {
    event.preventDefault();
    button.disabled = true;
    await attempt((signal) => submit(signal).then(() => signal.aborted || close()));
    if (!closed.signal.aborted) button.disabled = false;
  };
  dialog.showModal();
  return [form.elements, attempt];
}

const option = (name) => html("option", { value: name }, name);

function optionField([key, value]) {
  const input = html("input", { "data-option": key });
  if (typeof value === "boolean") Object.assign(input, { type: "checkbox", checked: value });
  else Object.assign(input, { type: "number", step: "any", required: true, value });
  return html("label", {}, key.replaceAll("_", " "), input);
}

const chosenOptions = () =>
  Object.fromEntries(
    [...$("#options").querySelectorAll("input")].map((input) => [
      input.dataset.option,
      input.type === "checkbox" ? input.checked : input.valueAsNumber,
    ]),
  );

// `current` is the choice that the present session was made with.
export function openSetup(games, current, begin) {
  const [{ game, opponent, first, stakes, points }, attempt] = open($("#setup"), async (signal) => {
    await listed; // for the options as they now stand
    const choice = { game: game.value, options: chosenOptions(), opponent: opponent.value };
    return begin({ ...choice, first: JSON.parse(first.value), stakes: chosenStakes() }, signal);
  });
  const chosenStakes = () =>
    $("#stakes").hidden || !stakes.value
      ? null
      : {
          jacoby: stakes.value === "jacoby",
          match: stakes.value === "match" ? points.valueAsNumber : 0,
        };
  const listOpponents = async (query, signal) => {
    const name = game.value,
      { groups, players } = await ask(gamePath(name, `opponents${query}`), null, signal);
    if (name !== game.value) return;
    opponent.parentNode.hidden = $("#setup fieldset").hidden = players === 1;
    const names = Object.values(groups).flat(),
      wanted = [opponent.value, "best", names[0]].find((choice) => names.includes(choice));
    const group = ([label, names]) =>
      names.length > 0 && html("optgroup", { label }, names.map(option));
    replace(opponent, Object.entries(groups).map(group)).value = wanted;
  };
  const forOptions = (signal) => {
    const options = JSON.stringify(chosenOptions());
    return listOpponents(options === "{}" ? "" : `?${new URLSearchParams({ options })}`, signal);
  };
  const forGame = async (signal) => {
    const name = game.value,
      { options, cube } = await ask(gamePath(name, "options"), null, signal);
    if (name !== game.value) return;
    const fields = Object.entries(name === current.game ? current.options : options).map(
      optionField,
    );
    replace($("#options"), fields);
    $("#stakes").hidden = !cube;
    await forOptions(signal);
  };
  replace(game, games.map(option)).value = current.game;
  replace(opponent, option(current.opponent));
  first.value = JSON.stringify(current.first);
  const { match, jacoby } = current.stakes ?? {};
  stakes.value = match ? "match" : jacoby ? "jacoby" : current.stakes ? "money" : "";
  points.value = match || 5;
  stakes.onchange = () => (points.parentNode.hidden = points.disabled = stakes.value !== "match");
  stakes.onchange();
  let listed = attempt(forGame);
  game.onchange = () => (listed = attempt(forGame));
  $("#options").onchange = () => (listed = attempt(forOptions));
}

export function openPosition(position, setUp) {
  const [{ text, copy }, attempt] = open($("#position"), (signal) => setUp(text.value, signal));
  text.value = position;
  text.select();
  copy.textContent = "Copy";
  copy.onclick = () =>
    attempt(async () => {
      await navigator.clipboard.writeText(text.value);
      copy.textContent = "Copied";
    });
}
