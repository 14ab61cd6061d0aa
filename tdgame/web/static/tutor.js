// Draws the tutor's judgements: the chances, a verdict and the hints.

import { $, html, replace, update } from "./dom.js";

export const GLYPHS = { best: "✓", inaccuracy: "?!", mistake: "?", blunder: "??" };

const percent = (chance) => `${(100 * chance).toFixed(1)}%`;
export const signed = (value, digits = 3) =>
  `${value <= -0.0005 ? "−" : "+"}${Math.abs(value).toFixed(digits)}`;
export const badge = (grade) =>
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

export function showVerdict(verdict, ply, view, look) {
  const host = $("#verdict");
  host.onclick = look;
  update(host, verdict && `${ply.yours} ${ply.name} ${verdict.text}`, () => {
    if (!verdict) return null;
    const played = `${ply.yours ? "You" : view.opponentName} played `;
    return html(
      "button",
      { class: "line" },
      badge(verdict.grade),
      html("span", {}, html("small", {}, played, html("b", {}, ply.name)), verdict.text),
    );
  });
}

export function showHints(hints, preview, play) {
  update($("#hints"), hints, () =>
    hints?.map(({ ply, value }, rank) =>
      html(
        "li",
        // Not `pointerenter`, which also fires when the list opens under a resting pointer.
        { onpointermove: () => preview(rank), onfocusin: () => preview(rank) },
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
