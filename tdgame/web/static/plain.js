// The board of a game that brings none: its dice, its picture or attributes, and a button for each
// move.

import { describeChanges, drawAttributes } from "./attributes.js";
import { throwOf } from "./dice.js";
import { html, pause, range, replace, update } from "./dom.js";

const COLOURS = ["dark", "light", "red", "yellow", "purple", "blue"];

// A Board numbers its players from the one who starts, and the page from the person.
export const seatOf = (position, player, count) =>
  (position.seat - position.player + player + count) % count;

export const colourOfSeat = (seat) => COLOURS[seat];

export default function createBoard(host, hands, { players: count, rolls }) {
  const parts = {
    dice: html("div", { class: "throws", "aria-hidden": true }),
    picture: html("pre"),
    attributes: html("div", { class: "attributes" }),
    buttons: html("div", { class: "row" }),
  };
  const root = html("div", { class: "plain", tabindex: -1 }, Object.values(parts));
  host.append(root);
  let shown, chosen;

  function showButtons(moves, position) {
    const changes = moves.map(({ frames }) =>
      describeChanges(position.attributes, frames.at(-1).attributes),
    );
    // What each move does is spelt out if that is brief, and the names are only numbers.
    const brief = moves.every(({ name }, n) => /^\d+$/.test(name) && changes[n].length === 1);
    const button = (ply, n) => {
      const onclick = () => {
        chosen = ply.name;
        hands.play(ply);
      };
      const title = changes[n].join("\n");
      return html("button", { onclick, title }, ply.name, brief && html("small", {}, title));
    };
    // The keyboard stays on the move of the same name, and never lands on another.
    const focused = root.contains(document.activeElement);
    replace(parts.buttons, moves.map(button));
    const same = parts.buttons.children[moves.findIndex(({ name }) => name === chosen)];
    if (focused) (same ?? root).focus({ preventScroll: true });
  }

  function showAttributes(position, last, players) {
    const seats = range(count).map((seat) => () => [
      html("i", { class: `chip ${COLOURS[seat]}` }),
      html("span", {}, players[(seat - seatOf(position, 0, count) + count) % count].name),
    ]);
    const before = last?.frames[0].attributes;
    replace(parts.attributes, drawAttributes(position.attributes ?? {}, before, seats));
  }

  return {
    colour: (position, yours, player) =>
      COLOURS["seat" in position ? seatOf(position, player, count) : Number(yours)],

    show({ position, dice: [thrown], moves: plies = [], previews = [], last, players }) {
      const moves = plies.flatMap((ply) =>
        ply.names?.length > 1 ? ply.names.map((name) => ({ ...ply, name })) : ply,
      );
      const picture = position.picture ?? "";
      parts.picture.textContent = picture;
      parts.picture.style.setProperty(
        "--columns",
        Math.max(...picture.split("\n").map((line) => line.length)),
      );
      showAttributes(position, last, players);
      parts.dice.className = `throws ${thrown.yours ? "you" : "them"}`;
      update(
        parts.dice,
        thrown.tumble ? {} : thrown.roll,
        () => thrown.roll && throwOf(thrown.roll, rolls, thrown.tumble),
      );
      const key = JSON.stringify([position.state, thrown.roll, moves.length]);
      if (key !== shown) showButtons(moves, position);
      shown = key;
      moves.forEach(({ name }, n) =>
        parts.buttons.children[n].classList.toggle(
          "primary",
          previews.some(({ ply }) => ply.name === name),
        ),
      );
      return pause(200); // nothing slides, so each position needs a moment to be seen
    },
  };
}
