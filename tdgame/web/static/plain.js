// The board of a game that brings none: its text picture, and a button for each move.

import { html, replace } from "./dom.js";

export default function createBoard(host, hands) {
  const picture = html("pre"),
    buttons = html("div", { class: "row" });
  host.append(html("div", { class: "plain", tabindex: -1 }, picture, buttons));
  let shown;
  return {
    colour: (position, yours) => (yours ? "light" : "dark"),
    show({ position, moves = [], previews = [] }) {
      picture.textContent = position.picture;
      if (moves !== shown) {
        // The keyboard keeps its place while the buttons are replaced.
        const focused = host.contains(document.activeElement);
        replace(
          buttons,
          moves.map((ply) => html("button", { onclick: () => hands.play(ply) }, ply.name)),
        );
        if (focused) (buttons.firstChild ?? host.firstChild).focus();
      }
      shown = moves;
      moves.forEach((ply, n) =>
        buttons.children[n].classList.toggle(
          "primary",
          previews.some((preview) => preview.ply.name === ply.name),
        ),
      );
    },
  };
}
