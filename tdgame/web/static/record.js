// Draws the players' plates, the list of moves and the score sheet.

import { $, html, replace, update } from "./dom.js";
import { GLYPHS, signed } from "./tutor.js";

export const chip = (board, position, player) =>
  html("i", { class: `chip ${board.colour(position, player === 0, player)}` });

export function showPlates({ game, board }, position, over) {
  const scores = over ? game.scores.after : game.scores.before;
  const plates = game.players.map(({ title }, player) =>
    html(
      "div",
      { class: `plate ${!over && position.player === player ? "on-roll" : ""}` },
      chip(board, position, player),
      html("b", { class: "name", title }, title),
      html(
        "span",
        { class: "tally" },
        Object.entries(position.tally).map(([name, counts]) =>
          html("span", {}, html("b", {}, counts[player]), ` ${name}`),
        ),
      ),
      player === 0 && html("span", { class: "stakes" }, game.stakes),
      player in scores && html("span", { class: "score" }, "Score ", html("b", {}, scores[player])),
    ),
  );
  replace($("#you"), plates[0]);
  replace($("#them"), plates.slice(1));
}

export function showMoves(session, plies, verdicts) {
  const { board, game } = session;
  const key = JSON.stringify([plies.map((ply) => ply.text + ply.name), Object.keys(verdicts)]);
  const listed = [...plies.keys()].filter((place) => session.isListed(place));
  const line = (place) => {
    const { player, roll, name, number, frames, isAction } = plies[place],
      { grade, loss } = verdicts[place] ?? {};
    return html(
      "button",
      {
        class: "line",
        "data-place": place,
        "aria-label": `${game.players[player].name}: ${roll} ${name} ${grade ?? ""}`,
        tabindex: place === listed.at(-1) ? 0 : -1,
        onclick: () => session.look(place),
      },
      html("small", {}, !isAction && number),
      chip(board, frames[0], player),
      roll && html("span", { class: "roll" }, roll),
      html(isAction ? "b" : "span", {}, name),
      html(
        "span",
        { class: `figure ${grade ?? ""}` },
        loss > 0 && `−${loss.toFixed(3)} `,
        GLYPHS[grade],
      ),
    );
  };
  $("#numbering").textContent = board.note ?? "";
  update($("#moves"), key, () => listed.map((place) => html("li", {}, line(place))));
}

// The score sheet, and for a file its players' totals.
export function showGames(session) {
  const { games, series = "", summary, canSave } = session.settled,
    shown = session.game.number;
  $("#games").hidden =
    games.length < 2 && !summary && !session.game.stakes && !session.settled.result;
  $("#series").textContent = series;
  $("#save").hidden = !canSave;
  update($("#totals"), summary, () => summary && totals(summary));
  update($("#sheet"), JSON.stringify(games), () =>
    games.map(({ number, text, score }) =>
      html(
        "li",
        {},
        html(
          "button",
          { class: "line", "data-game": number, onclick: () => session.lookAtGame(number) },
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

function totals(players) {
  const row = (tag, first, ...cells) =>
    html(
      "tr",
      {},
      html("th", {}, first),
      cells.map((cell) => html(tag, {}, cell)),
    );
  return [
    row("th", "", "PR", "Checker", "Cube", "Luck"),
    players.map(({ name, pr, checker_loss, cube_loss, luck }) =>
      row(
        "td",
        name,
        pr?.toFixed(1),
        signed(-checker_loss, 2),
        signed(-cube_loss, 2),
        signed(luck, 2),
      ),
    ),
  ];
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
