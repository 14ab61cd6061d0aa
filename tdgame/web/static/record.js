// Draws the players' plates, the list of moves and the score sheet.

import { $, html, replace, update } from "./dom.js";
import { GLYPHS } from "./tutor.js";

export function showPlates({ view, board, settled }, position, over) {
  const { points, points_against: against } = settled.score;
  $("#them .name").textContent = view.opponentTitle;
  [$("#you"), $("#them")].forEach((plate, side) => {
    plate.classList.toggle("on-roll", !over && position.yours === !side);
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
  const key = JSON.stringify([plies.map((ply) => ply.text + ply.name), Object.keys(verdicts)]);
  $("#numbering").textContent = board.note ?? "";
  update($("#moves"), key, () =>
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

// The score sheet, once there is an earlier game to go back to.
export function showGames({ games, score: { wins, draws, losses } }, shown, look) {
  $("#games").hidden = games.length < 2;
  $("#series").textContent = `${wins} won · ${draws} drawn · ${losses} lost`;
  update($("#sheet"), JSON.stringify(games), () =>
    games.map(({ number, text, score }) =>
      html(
        "li",
        {},
        html(
          "button",
          { class: "line", "data-game": number, onclick: () => look(number) },
          html("small", {}, `Game ${number}`),
          html("span", {}, text),
          html("span", { class: "figure" }, score.join("–")),
        ),
      ),
    ),
  );
  for (const line of $("#sheet").querySelectorAll("[data-game]"))
    line.classList.toggle("current", Number(line.dataset.game) === shown);
  scroll($("#sheet"));
}

export function markPlace(place) {
  for (const element of document.querySelectorAll("[data-place]")) {
    element.classList.toggle("current", Number(element.dataset.place) === place);
  }
  scroll($("#moves"));
}

// Keeps a list's current line in sight.
function scroll(host) {
  const item = host.querySelector(".current")?.parentNode ?? host.lastChild;
  if (!item) return;
  host.scrollTop = Math.min(
    item.offsetTop,
    Math.max(host.scrollTop, item.offsetTop + item.offsetHeight - host.clientHeight),
  );
}

new ResizeObserver(() => scroll($("#moves"))).observe($("#moves"));
