// Draws the whole page from a Session.

import { showControls } from "./controls.js";
import { $ } from "./dom.js";
import { markPlace, showGames, showMoves, showPlates } from "./record.js";
import { showReview } from "./review.js";
import { markHint, showChances, showHints, showVerdict } from "./tutor.js";

// Returns what the board returns: a promise that settles when its pieces have arrived.
export function draw(session) {
  const { view, game, board, replaying, place } = session;
  const advice = session.tutoring && view.tutor ? session.advice : null;
  const fresh = advice && !advice.stale ? advice : null;
  const scene = sceneOf(session, fresh),
    look = (place) => session.look(place);
  session.tumble = false;

  const plies = replaying ? game.plies.slice(0, replaying.place + 1) : game.plies;
  $("#title").textContent = view.game;
  document.title = `${view.game} · tdgame`;
  $("main").hidden = false;
  $("#splash").hidden = true;
  $("main").classList.toggle("over", Boolean(game.result && !replaying));
  showPlates(session, scene.position, game.result && !replaying && place === null);
  showMoves(plies, advice?.verdicts ?? {}, board, look);
  showGames(session.settled, game.number, (number) => session.lookAtGame(number));
  showTutor(session, advice, fresh, plies, look);
  markPlace(place);
  showControls(session);
  document.body.setAttribute("aria-busy", session.busy);
  return board.show(scene);
}

const verdictAt = (advice, place) => advice?.verdicts[place] ?? advice?.theirs[place];

function sceneOf({ game, draft, replaying, place, hint, free, tumble }, advice) {
  const { plies, turn } = game,
    last = plies.at(-1);
  const diceOf = (ply, unused = []) => ({ roll: ply.roll, yours: ply.yours, unused });
  const allOf = ({ roll }) => [...roll, ...roll].map(Number);
  if (replaying) {
    const ply = plies[replaying.place];
    return {
      position: ply.frames[replaying.frame],
      dice: [{ ...diceOf(ply, allOf(ply)), tumble }],
    };
  }
  if (place !== null) {
    const ply = plies[place],
      verdict = verdictAt(advice, place);
    const previews = verdict?.isError
      ? [
          { ply, kind: "worse" },
          { ply: verdict.best, kind: "better" },
        ]
      : [{ ply, kind: "played" }];
    return { position: ply.frames[0], dice: [diceOf(ply, allOf(ply))], previews };
  }
  if (!turn)
    return { position: last.frames.at(-1), dice: [diceOf(last)], last, over: Boolean(game.result) };
  const hinted = advice?.hints[hint];
  return {
    position: draft.position,
    dice: [
      { roll: turn.roll, yours: true, unused: turn.mustPass ? allOf(turn) : draft.unused, tumble },
      ...(last && !last.yours ? [diceOf(last)] : []),
    ],
    draft: free && !turn.mustPass ? draft : null,
    moves: free ? turn.moves : [],
    last: draft.steps.length || hinted ? null : last,
    previews: hinted ? [{ ply: hinted.ply, kind: "better" }] : [],
  };
}

function showTutor(session, advice, fresh, plies, look) {
  const { view, game, place, hint, replaying } = session;
  $("#tutoring").checked = session.tutoring && Boolean(view.tutor);
  $("#tutoring").disabled = !view.tutor;
  $("#tutor-name").textContent = view.tutor ?? view.whyNoTutor;
  showHints(
    hint === null ? null : fresh?.hints,
    (hint) => session.hint !== null && session.hint !== hint && session.set({ hint }),
    (ply) => session.play(ply),
  );
  markHint(hint);
  showReview(!game.turn && !replaying ? fresh : null, game, look);

  // The chances and the verdict stay for a moment while the new ones are on their way.
  const awaited = advice?.stale || (fresh && place !== null && !verdictAt(fresh, place));
  $("#tutor").classList.toggle("stale", Boolean(awaited));
  if (awaited) return;
  const judged = place ?? plies.findLastIndex((ply) => ply.yours);
  const verdict = verdictAt(fresh, judged);
  const present = place === null && !(replaying && verdict);
  showChances(fresh?.outcomes, present ? (fresh?.hints[hint ?? 0] ?? fresh?.final) : verdict);
  showVerdict(verdict, plies[judged], view, () => look(judged));
}
