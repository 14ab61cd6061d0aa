// Draws the players' plates and the list of moves.

import { $, html, replace } from "./dom.js";
import { GLYPHS } from "./tutor.js";

export function showPlates({ view, board, score }, position, yoursToMove) {
  const { wins, draws, losses, points, points_against: against } = score;
  $("#them .name").textContent = view.opponentTitle;
  $("#series").textContent =
    wins + draws + losses ? `${wins} won · ${draws} drawn · ${losses} lost` : "";
  [$("#you"), $("#them")].forEach((plate, side) => {
    plate.classList.toggle("on-roll", yoursToMove === !side);
    plate.querySelector(".chip").className = `chip ${board.colour(position, !side)}`;
    replace(
      plate.querySelector(".tally"),
      Object.entries(position.tally).map(([name, counts]) =>
        html("span", {}, html("b", {}, counts[side]), ` ${name}`),
      ),
    );
    replace(plate.querySelector(".score"), "Score ", html("b", {}, side ? against : points));
  });
}

export function showMoves(plies, verdicts, board, look) {
  const host = $("#moves"),
    key = JSON.stringify([plies.map((ply) => ply.roll + ply.name), Object.keys(verdicts)]);
  if (host.key === key) return;
  host.key = key;
  replace(
    host,
    plies.map((ply, place) => {
      const { grade, loss } = verdicts[place] ?? {};
      const label = `${ply.yours ? "You" : "Opponent"}: ${ply.roll} ${ply.name} ${grade ?? ""}`;
      return html(
        "li",
        {},
        html(
          "button",
          {
            class: "line",
            "data-place": place,
            "aria-label": label,
            tabindex: place === plies.length - 1 ? 0 : -1,
            onclick: () => look(place),
          },
          html("small", {}, place + 1),
          html("i", { class: `chip ${board.colour(ply.frames[0], ply.yours)}` }),
          ply.roll && html("span", { class: "roll" }, ply.roll),
          html("span", {}, ply.name),
          html(
            "span",
            { class: `figure ${grade ?? ""}` },
            loss > 0 && `−${loss.toFixed(3)} `,
            GLYPHS[grade],
          ),
        ),
      );
    }),
  );
}

export function markPlace(place) {
  for (const element of document.querySelectorAll("[data-place]")) {
    element.classList.toggle("current", Number(element.dataset.place) === place);
  }
  scroll();
}

// Keeps the move that is on the board in sight.
function scroll() {
  const host = $("#moves"),
    item = host.querySelector(".current")?.parentNode ?? host.lastChild;
  if (!item) return;
  host.scrollTop = Math.min(
    item.offsetTop,
    Math.max(host.scrollTop, item.offsetTop + item.offsetHeight - host.clientHeight),
  );
}

new ResizeObserver(scroll).observe($("#moves"));
