// Draws the tutor's judgements: the chances, a verdict and the hints.

import { $, html, replace, update } from "./dom.js";

export const GLYPHS = { best: "✓", inaccuracy: "?!", mistake: "?", blunder: "??" };

const percent = (chance) => `${(100 * chance).toFixed(1)}%`;
export const signed = (value, digits = 3) =>
  `${value <= -0.0005 ? "−" : "+"}${Math.abs(value).toFixed(digits)}`;
export const badge = (grade) =>
  html("span", { class: `badge ${grade}`, "aria-hidden": true }, GLYPHS[grade] ?? "≈");

// A lone player expects a score, and each of three or more a share of the wins.
export const worth = (value, players) =>
  players === 1 ? value.toFixed(2) : players > 2 ? percent(value) : signed(value);

// A proof is its mover's. Between two players it is told from the first one's side.
function proofText({ result, in: moves, player }, players) {
  if (result === "score") return "Exact score ";
  if (result === "draw") return "Proven draw";
  const turned = players.length === 2 && player === 1,
    wins = (result === "win") !== turned,
    { name, isYou } = players[turned ? 0 : player];
  const claim = isYou ? `You ${wins ? "win" : "lose"}` : `${name} ${wins ? "wins" : "loses"}`;
  return moves ? `${claim} in ${moves}` : claim;
}

// `rated` has a `value`, perhaps a result that is `proven`, and between two players `chances`.
export function showChances(advice, rated, players) {
  const host = $("#chances");
  host.hidden = !rated;
  if (!rated) return;
  const { outcomes, unit } = advice,
    count = players.length,
    { name, isYou } = players[rated.player ?? 0];
  const known = count === 2 && Object.keys(rated.chances).length > 0;
  const lead = count > 2 ? rated.value : 0.5 + rated.value / outcomes[0].points / 2;
  const parts = known
    ? outcomes.map(({ name, points }) => ({ name, points, chance: rated.chances[name] }))
    : [
        { points: 1, chance: lead },
        { points: -1, chance: 1 - lead },
      ];
  const figure = html("b", {}, worth(rated.value, count));
  const proof = rated.proven && proofText(rated.proven, players);
  const tone = ({ points }) =>
    `${["loss", "draw", "win"][Math.sign(points) + 1]} by-${Math.min(3, Math.ceil(Math.abs(points)))}`;
  const total = (sign) =>
    parts.reduce((sum, part) => sum + (Math.sign(part.points) === sign ? part.chance : 0), 0);

  // The segments are kept, so that they glide.
  if (host.querySelector(".bar")?.children.length !== parts.length) {
    replace(
      host,
      html("p", { class: "summary" }),
      html(
        "div",
        { class: "bar", "aria-hidden": true },
        parts.map(() => html("i")),
      ),
      html("ul", { class: "legend" }),
    );
  }
  const [summary, bar, legend] = host.children;
  replace(
    summary,
    proof && count > 1 && html("span", {}, html("b", {}, proof)),
    known &&
      !proof &&
      html("span", {}, isYou ? "You win " : `${name} wins `, html("b", {}, percent(total(1)))),
    count === 1 && html("span", {}, proof || "Expected score ", figure),
    count === 2 && html("span", {}, figure, ` ${unit}`),
    count > 2 && html("span", {}, `${isYou ? "Your" : `${name}'s`} share of the wins `, figure),
  );
  bar.hidden = count === 1;
  parts.forEach((part, n) => {
    bar.children[n].className = tone(part);
    bar.children[n].style.flexGrow = 100 * part.chance;
  });
  // Wins in one column and losses in the other, each from the plainest.
  const ordered =
    parts.length % 2
      ? parts
      : parts.slice(parts.length / 2).flatMap((loss, n) => [parts[parts.length / 2 - 1 - n], loss]);
  legend.classList.toggle("paired", parts.length % 2 === 0);
  replace(
    legend,
    known &&
      ordered.map((part) =>
        html(
          "li",
          {},
          html("i", { class: tone(part) }),
          html("span", {}, part.name),
          html("b", {}, percent(part.chance)),
        ),
      ),
  );
}

export function showVerdict(verdict, ply, players, look) {
  const host = $("#verdict");
  host.onclick = look;
  update(host, verdict && `${ply.player} ${ply.name} ${verdict.text}`, () => {
    if (!verdict) return null;
    const played = `${players[ply.player].name} ${ply.isAction ? "chose" : "played"} `;
    return html(
      "button",
      { class: "line" },
      badge(verdict.grade),
      html("span", {}, html("small", {}, played, html("b", {}, ply.name)), verdict.text),
    );
  });
}

export function showHints(hints, players, preview, play) {
  update($("#hints"), hints, () =>
    hints?.map(({ ply, worth: value, proven }, rank) =>
      html(
        "li",
        // Not `pointerenter`, which also fires when the list opens under a resting pointer.
        { onpointermove: () => preview(rank), onfocusin: () => preview(rank) },
        html(
          "button",
          { class: "line", onclick: () => preview(rank) },
          html("b", {}, ply.name),
          html(
            "span",
            { class: "figure" },
            proven && players > 1 ? proven.text : worth(value, players),
          ),
        ),
        play &&
          html(
            "button",
            { class: "small", "aria-label": `Play ${ply.name}`, onclick: () => play(ply) },
            "Play",
          ),
      ),
    ),
  );
}

const CUBE_ACTIONS = {
  no_double: "No double",
  double_take: "Double, take",
  double_pass: "Double, pass",
};

const figureLine = (name, ...figure) =>
  html("p", {}, name, html("span", { class: "figure" }, figure));

// A cube decision's three equities, for the player on roll.
const cubeLines = (cube, write) => [
  html("p", {}, "Proper action: ", html("b", {}, cube.action)),
  Object.entries(CUBE_ACTIONS).map(
    ([key, name]) => cube[key] !== null && figureLine(name, write(key)),
  ),
];

export function showEquities(cube) {
  update($("#equities"), cube, () => cube && cubeLines(cube, (key) => signed(cube[key])));
}

// `rollout` is a result, one that is `running`, or true for one that can be started.
export function showRollout(rollout, players, start) {
  const estimate = (value, [low, high]) => [
    worth(value, players),
    high > low && html("small", {}, ` ± ${worth((high - low) / 2, players).replace("+", "")}`),
  ];
  update($("#rollout"), rollout, () => {
    if (!rollout) return null;
    if (rollout === true) return html("button", { class: "small", onclick: start }, "Roll out");
    if (rollout.running) return html("p", {}, "Rolling out…");
    const { games, moves, cube } = rollout;
    return [
      html(
        "p",
        {},
        html("b", {}, "Rollout"),
        html("small", {}, `${games} games each, 95% intervals`),
      ),
      moves.map(({ move, value, interval }) => figureLine(move, estimate(value, interval))),
      cube && cubeLines(cube, (key) => estimate(cube[key], cube.interval[key])),
    ];
  });
}

export function markHint(rank) {
  [...$("#hints").children].forEach((item, n) => item.classList.toggle("current", n === rank));
}
