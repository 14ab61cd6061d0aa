// Draws the tutor's judgements: the chances, the last verdict, the hints and the review.

import { $, html, replace, svg } from "./dom.js";

export const GLYPHS = { best: "✓", inaccuracy: "?!", mistake: "?", blunder: "??" };

const percent = (chance) => `${(100 * chance).toFixed(1)}%`;
const signed = (value) => `${value <= -0.0005 ? "−" : "+"}${Math.abs(value).toFixed(3)}`;
const badge = (grade) =>
  html("span", { class: `badge ${grade}`, "aria-hidden": true }, GLYPHS[grade] ?? "≈");

// `rated` has a `value` and perhaps `chances`, from the person's side.
export function showChances(outcomes, rated) {
  const host = $("#chances");
  host.hidden = !rated;
  if (!rated) return;
  const known = Object.keys(rated.chances).length > 0;
  const lead = 0.5 + rated.value / outcomes[0].points / 2;
  const parts = known
    ? outcomes.map(({ name, points }) => ({ name, points, chance: rated.chances[name] }))
    : [
        { points: 1, chance: lead },
        { points: -1, chance: 1 - lead },
      ];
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
    known && html("span", {}, "You win ", html("b", {}, percent(total(1)))),
    html("span", {}, html("b", {}, signed(rated.value)), " points"),
  );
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

export function showVerdict(verdict, ply, look) {
  const host = $("#verdict"),
    key = verdict && `${ply.name} ${verdict.text}`;
  host.onclick = look;
  if (host.key === key) return; // or a screen reader would say it again
  host.key = key;
  replace(
    host,
    verdict &&
      html(
        "button",
        { class: "line" },
        badge(verdict.grade),
        html("span", {}, html("small", {}, "You played ", html("b", {}, ply.name)), verdict.text),
      ),
  );
}

export function showHints(hints, preview, play) {
  const host = $("#hints");
  if (host.hints === hints) return;
  host.hints = hints;
  replace(
    host,
    hints?.map(({ ply, value }, rank) =>
      html(
        "li",
        { onpointerenter: () => preview(rank), onfocusin: () => preview(rank) },
        html(
          "button",
          { class: "line", onclick: () => preview(rank) },
          html("b", {}, ply.name),
          html("span", { class: "figure" }, signed(value)),
        ),
        html(
          "button",
          { class: "small", "aria-label": `Play ${ply.name}`, onclick: () => play(ply) },
          "Play",
        ),
      ),
    ),
  );
}

export function markHint(rank) {
  [...$("#hints").children].forEach((item, n) => item.classList.toggle("current", n === rank));
}

export function showReview(advice, view, look) {
  const host = $("#review");
  if (host.advice === advice) return;
  host.advice = advice;
  if (advice?.errorRate == null) return replace(host);
  const worst = advice.worst.map((place) => {
    const { grade, best, loss } = advice.verdicts[place];
    return html(
      "li",
      {},
      html(
        "button",
        { class: "line", "data-place": place, onclick: () => look(place) },
        badge(grade),
        html(
          "span",
          {},
          html("small", {}, `Move ${place + 1}: `),
          html("b", {}, view.plies[place].name),
          html("small", {}, `, best was ${best.name}`),
        ),
        html("span", { class: "figure" }, signed(-loss)),
      ),
    );
  });
  replace(
    host,
    graph(advice, view, look),
    html(
      "p",
      { class: "summary" },
      html("span", {}, "Error rate ", html("b", {}, advice.errorRate.toFixed(1))),
      html("small", {}, "thousandths of a point a choice"),
    ),
    worst.length
      ? html("ol", { "aria-label": "Your worst moves" }, worst)
      : html("p", {}, "You gave nothing away."),
  );
}

// The person's expected points after each of their moves, and then the result.
function graph({ verdicts }, view, look) {
  const WIDTH = 320,
    HEIGHT = 96,
    EDGE = 7;
  const moves = Object.entries(verdicts).map(([place, verdict]) => ({
    place: Number(place),
    ...verdict,
  }));
  const values = [
    moves[0].value + moves[0].loss,
    ...moves.map(({ value }) => value),
    view.result.points,
  ];
  const reach = Math.max(1, ...values.map(Math.abs)),
    pitch = (WIDTH - 2 * EDGE) / (values.length - 1);
  const points = values.map((value, n) => [
    EDGE + n * pitch,
    HEIGHT / 2 - (value / reach) * (HEIGHT / 2 - EDGE),
  ]);
  const area = `M${EDGE} ${HEIGHT / 2}L${points.join("L")}V${HEIGHT / 2}z`;
  const half = (side, y) =>
    svg(
      "svg",
      { y, width: WIDTH, height: HEIGHT / 2, viewBox: `0 ${y} ${WIDTH} ${HEIGHT / 2}` },
      svg("path", { d: area, class: side }),
    );
  return svg(
    "svg",
    {
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      class: "graph",
      role: "img",
      "aria-label": "Your expected points through the game",
    },
    half("ahead", 0),
    half("behind", HEIGHT / 2),
    svg("path", { d: `M0 ${HEIGHT / 2}H${WIDTH}`, class: "axis" }),
    svg("path", { d: `M${points.join("L")}`, class: "curve" }),
    moves.map(({ place, grade, text }, n) => {
      const [cx, cy] = points[n + 1];
      return svg(
        "g",
        { "data-place": place, onclick: () => look(place) },
        svg("title", {}, `${view.plies[place].name} · ${text}`),
        svg("rect", { x: cx - pitch / 2, width: pitch, height: HEIGHT }),
        grade !== "best" && grade in GLYPHS && svg("circle", { cx, cy, r: 4, class: grade }),
      );
    }),
  );
}
