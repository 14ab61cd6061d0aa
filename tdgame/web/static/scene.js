// Draws the whole page from a Session.

import { showControls } from "./controls.js";
import { $ } from "./dom.js";
import { markPlace, showGames, showMoves, showPlates } from "./record.js";
import { showReview } from "./review.js";
import {
  markHint,
  showChances,
  showEquities,
  showHints,
  showRollout,
  showVerdict,
} from "./tutor.js";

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
  $("main").classList.toggle("over", !game.turn && !replaying);
  showPlates(session, scene.position, game.result && !replaying && place === null);
  showMoves(session, plies, advice?.verdicts ?? {});
  showGames(session);
  showTutor(session, advice, fresh, plies, look);
  markPlace(place);
  showControls(session);
  document.body.setAttribute("aria-busy", session.busy);
  return board.show({ ...scene, players: game.players });
}

const verdictAt = (advice, place) => advice?.verdicts[place] ?? advice?.details[place]?.verdict;

function sceneOf({ game, draft, replaying, place, hint, free, tumble, details }, advice) {
  const { plies, turn } = game,
    last = plies.findLast(({ quiet }) => !quiet),
    hinted = details?.hints?.[hint];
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
    const better = hinted?.ply ?? (verdict?.isError && verdict.best);
    const previews = [
      { ply, kind: verdict?.isError ? "worse" : "played" },
      ...(better ? [{ ply: better, kind: "better" }] : []),
    ];
    return { position: ply.frames[0], dice: [diceOf(ply, allOf(ply))], previews };
  }
  if (!turn) {
    const final = plies.at(-1);
    return {
      position: final.frames.at(-1),
      dice: [diceOf(final)],
      last,
      over: Boolean(game.result),
    };
  }
  return {
    position: draft.position,
    dice: [
      { roll: turn.roll, yours: true, unused: turn.mustPass ? allOf(turn) : draft.unused, tumble },
      ...(last && !last.yours ? [diceOf(last)] : []),
    ],
    draft: free && !turn.mustPass ? draft : null,
    moves: free ? turn.moves : [],
    actions: free && turn.actions,
    last: draft.steps.length || hinted ? null : last,
    previews: hinted ? [{ ply: hinted.ply, kind: "better" }] : [],
  };
}

function showTutor(session, advice, fresh, plies, look) {
  const { view, game, place, hint, replaying } = session;
  $("#tutoring").checked = session.tutoring && Boolean(view.tutor);
  $("#tutoring").disabled = !view.tutor;
  $("#tutor-name").textContent = view.tutor ?? view.whyNoTutor;
  const details = hint === null ? null : session.details;
  showHints(
    details?.hints,
    game.players.length,
    (hint) => session.hint !== null && session.hint !== hint && session.set({ hint }),
    place === null && ((ply) => session.play(ply)),
  );
  markHint(hint);
  showEquities(details?.cube);
  const canRollOut = details?.hints && view.board.rolls.length > 1;
  showRollout(canRollOut && (details.rollout ?? true), game.players.length, () =>
    session.rollOut(),
  );
  showReview(!game.turn && !replaying && hint === null ? fresh : null, session);

  // The chances and the verdict stay for a moment while the new ones are on their way.
  const awaited = advice?.stale || (fresh && place !== null && !verdictAt(fresh, place));
  $("#tutor").classList.toggle("stale", Boolean(awaited));
  if (awaited) return;
  const judged = place ?? plies.findLastIndex((ply, n) => ply.yours && session.isListed(n));
  const verdict = verdictAt(fresh, judged);
  const present = place === null && !(replaying && verdict);
  const prospects = (present && (fresh?.hints?.[hint ?? 0] ?? fresh?.final)) || verdict;
  showChances(fresh, prospects, game.players);
  showVerdict(verdict, plies[judged], game.players, () => look(judged));
}
