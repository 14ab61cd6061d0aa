// The board of a game that brings none: its text picture, and a button for each move.

import { html, replace } from "./dom.js";

export default function createBoard(host, hands) {
  const picture = html("pre"),
    buttons = html("div", { class: "row" });
  host.append(html("div", { class: "plain", tabindex: -1 }, picture, buttons));
  let shown, chosen;
  const button = (ply) => {
    const onclick = () => {
      chosen = ply.name;
      hands.play(ply);
    };
    return html("button", { onclick }, ply.name);
  };
  return {
    colour: (position, yours) => (yours ? "light" : "dark"),
    show({ position, moves = [], previews = [] }) {
      picture.textContent = position.picture;
      const lengths = position.picture.split("\n").map((line) => line.length);
      picture.style.setProperty("--columns", Math.max(...lengths));
      if (moves !== shown) {
        // The keyboard stays on the move of the same name, and never lands on another.
        const focused = host.contains(document.activeElement);
        replace(buttons, moves.map(button));
        const same = buttons.children[moves.findIndex(({ name }) => name === chosen)];
        if (focused) (same ?? host.firstChild).focus({ preventScroll: true });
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
