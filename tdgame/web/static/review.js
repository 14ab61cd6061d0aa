// Draws the review of a game that is over: a graph, the error rate, and every error.

import { $, html, svg, update } from "./dom.js";
import { chip } from "./record.js";
import { badge, signed } from "./tutor.js";

const ERRORS = { blunder: "blunders", mistake: "mistakes", inaccuracy: "inaccuracies" };
const WIDTH = 320,
  HEIGHT = 96,
  LEFT = 34, // room for the scale
  EDGE = 8;

export function showReview(advice, session) {
  const { game, board, analysing } = session,
    look = (place) => session.look(place);
  update($("#review"), advice, () => {
    if (advice?.errorRate == null) return null;
    const moves = Object.entries(advice.verdicts)
      .map(([place, verdict]) => ({ ...game.plies[place], ...verdict, place: Number(place) }))
      .filter(({ place }) => session.isListed(place));
    if (!moves.length) return null;
    const errors = moves.filter(({ grade }) => grade in ERRORS).sort(worstFirst);
    const whose = ({ frames, player }) => analysing && chip(board, frames[0], player);
    return [
      graph(moves, advice.final?.value, game.players.length, look),
      !analysing &&
        html(
          "p",
          { class: "summary" },
          html("span", {}, "Error rate ", html("b", {}, advice.errorRate.toFixed(1))),
          html("small", {}, "thousandths of a point a choice"),
        ),
      html("h3", {}, count(errors, moves)),
      errors.length > 0 &&
        html(
          "ol",
          { "aria-label": analysing ? "The worst moves" : "Your worst moves" },
          errors.map((move) => line(move, whose(move), look)),
        ),
    ];
  });
}

// A blunder may cost nothing, where the game was lost anyway.
const worstFirst = (a, b) => (b.grade === "blunder") - (a.grade === "blunder") || b.loss - a.loss;

function count(errors, moves) {
  if (!errors.length)
    return moves.some(({ loss }) => loss) ? "No errors." : "You gave nothing away.";
  const some = (n, one, many) => n > 0 && `${n} ${n > 1 ? many : one}`;
  const kinds = Object.entries(ERRORS).map(([grade, plural]) =>
    some(errors.filter((error) => error.grade === grade).length, grade, plural),
  );
  return `${some(errors.length, "error", "errors")}: ${kinds.filter(Boolean).join(", ")}`;
}

function line({ place, number, name, grade, best, loss }, chip, look) {
  return html(
    "li",
    {},
    html(
      "button",
      { class: "line", "data-place": place, onclick: () => look(place) },
      badge(grade),
      chip,
      html(
        "span",
        {},
        html("small", {}, `Move ${number}: `),
        html("b", {}, name),
        html("small", {}, `, best was ${best.name}`),
      ),
      html("span", { class: "figure" }, signed(-loss)),
    ),
  );
}

// Returns the graph's lowest value, the one of an even game, and the highest.
function scale(values, players) {
  if (players > 2) return [0, 1 / players, 1];
  const reach = Math.ceil(Math.max(1, ...values.map(Math.abs)) - 0.001);
  return [players === 1 && Math.min(...values) >= 0 ? 0 : -reach, 0, reach];
}

// The person's expected result after each of their moves, and then the real one if there is one.
function graph(moves, final, players, look) {
  const values = [moves[0].bestValue, ...moves.map(({ value }) => value), final ?? []].flat();
  const [low, even, high] = scale(values, players);
  const label = (value) =>
    players > 2
      ? `${Math.round(100 * value)}%`
      : players === 2 && value
        ? signed(value, 0)
        : `${value}`;
  const pitch = (WIDTH - LEFT - EDGE) / (values.length - 1),
    y = (value) => EDGE + ((high - value) / (high - low)) * (HEIGHT - 2 * EDGE),
    zero = y(even);
  const points = values.map((value, n) => [LEFT + n * pitch, y(value)]);
  const area = `M${LEFT} ${zero}L${points.join("L")}V${zero}z`;
  const half = (side, top, height) =>
    svg(
      "svg",
      { y: top, width: WIDTH, height, viewBox: `0 ${top} ${WIDTH} ${height}` },
      svg("path", { d: area, class: side }),
    );
  return svg(
    "svg",
    {
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      class: "graph",
      role: "img",
      "aria-label": "The expected result through the game",
    },
    half("ahead", 0, zero),
    half("behind", zero, HEIGHT - zero),
    [...new Set([high, even, low])].map((value) => [
      svg("path", { d: `M${LEFT} ${y(value)}H${WIDTH - EDGE}`, class: "axis" }),
      svg("text", { x: LEFT - 6, y: y(value) }, label(value)),
    ]),
    svg("path", { d: `M${points.join("L")}`, class: "curve" }),
    moves.map(({ place, name, grade, text }, n) => {
      const [cx, cy] = points[n + 1];
      return svg(
        "g",
        { "data-place": place, onclick: () => look(place) },
        svg("title", {}, `${name} · ${text}`),
        svg("rect", { x: cx - pitch / 2, width: pitch, height: HEIGHT }),
        grade in ERRORS && svg("circle", { cx, cy, r: 4, class: grade }),
      );
    }),
  );
}
