// Draws the whole page from a Sitting.

import { $ } from "./dom.js";
import { markPlace, showMoves, showPlates } from "./record.js";
import { markHint, showChances, showHints, showReview, showVerdict } from "./tutor.js";

// Returns what the board returns: a promise that settles when its pieces have arrived.
export function draw(sitting) {
  const { view, board, replaying, place } = sitting;
  const advice = sitting.tutoring && view.tutor ? sitting.advice : null;
  const fresh = advice && !advice.stale ? advice : null;
  const scene = sceneOf(sitting, fresh),
    look = (place) => sitting.look(place);
  sitting.tumble = false;

  const plies = replaying ? view.plies.slice(0, replaying.place + 1) : view.plies;
  showPlates(sitting, scene.position, replaying ? plies.at(-1).yours : view.turn && true);
  showMoves(plies, advice?.verdicts ?? {}, board, look);
  drawTutor(sitting, advice, fresh, plies, look);
  markPlace(place);
  drawControls(sitting);
  document.body.setAttribute("aria-busy", sitting.busy);
  return board.show(scene);
}

function sceneOf({ view, draft, replaying, place, hint, free, tumble }, advice) {
  const { plies, turn } = view,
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
      verdict = advice?.verdicts[place];
    const previews = verdict?.loss
      ? [
          { ply, kind: "worse" },
          { ply: verdict.best, kind: "better" },
        ]
      : [{ ply, kind: "played" }];
    return { position: ply.frames[0], dice: [diceOf(ply, allOf(ply))], previews };
  }
  if (!turn) return { position: last.frames.at(-1), dice: [diceOf(last)], last, over: true };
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

function drawTutor(sitting, advice, fresh, plies, look) {
  const { view, place, hint, replaying } = sitting;
  $("#tutoring").checked = sitting.tutoring && Boolean(view.tutor);
  $("#tutoring").disabled = !view.tutor;
  $("#tutor-name").textContent = view.tutor ?? view.whyNoTutor;
  const over = view.result && !replaying;
  showHints(
    hint === null ? null : fresh?.hints,
    (hint) => sitting.hint !== null && sitting.set({ hint }),
    (ply) => sitting.play(ply),
  );
  markHint(hint);
  showReview(over ? fresh : null, view, look);
  if (advice?.stale) return; // the chances and the verdict stay until the new ones come

  const latest = plies.findLastIndex((ply, n) => ply.yours && n <= (place ?? n));
  const verdict = fresh?.verdicts[latest];
  const current =
    replaying || place !== null ? (verdict ?? fresh?.hints[0]) : fresh?.hints[hint ?? 0];
  showChances(fresh?.outcomes, !over && current);
  showVerdict(
    (over ? place === latest : place === null || place === latest) && verdict,
    plies[latest],
    () => look(latest),
  );
}

function drawControls(sitting) {
  const { view, draft, free, busy, place, board } = sitting;
  const over = view.result && !sitting.replaying,
    mustPass = view.turn?.mustPass && !busy;
  const say = (element, text) => element.textContent !== text && (element.textContent = text);
  // Not `disabled`, which would drop the keyboard's focus.
  const allow = (id, allowed) => $(id).setAttribute("aria-disabled", !allowed);
  say($("#status"), statusOf(sitting));
  say($("#notice"), sitting.notice);
  $("#status").className =
    over && place === null ? `result ${view.result.points > 0 ? "won" : ""}` : "";

  const primary =
    place !== null
      ? "Back to the game"
      : over
        ? "Rematch"
        : mustPass
          ? "Pass"
          : board.confirms
            ? "Confirm"
            : "";
  say($("#primary"), primary);
  $("#primary").hidden = !primary;
  allow("#primary", !busy && (primary !== "Confirm" || draft?.move));
  $("#back").hidden = !board.confirms || over || place !== null;
  allow("#back", free && sitting.drafts.length > 1);
  allow("#undo", !busy && view.canUndo);
  $("#hint").hidden = !sitting.tutoring || !view.tutor || over;
  $("#hint").setAttribute("aria-expanded", sitting.hint !== null);
  allow("#hint", free);
  $("#typed").title = view.moveHelp;
  $("#typing").hidden = over;
  if (free && (draft.move || mustPass) && $("#board :focus-visible")) $("#primary").focus();
}

function statusOf({ view, draft, replaying, place, board }) {
  const { plies, turn } = view;
  const tell = ({ yours, roll, name, passed }) => {
    const [who, s] = yours ? ["You", ""] : [view.opponentName, "s"];
    return `${who}${roll && ` roll${s} ${roll} and`} ${passed ? "cannot move" : `play${s} ${name}`}.`;
  };
  if (replaying) return tell(plies[replaying.place]);
  if (place !== null) return `Move ${place + 1}: ${tell(plies[place])}`;
  if (!turn) return view.result.text;
  if (draft.move) return board.confirms ? `Play ${draft.move}?` : `You play ${draft.move}.`;
  const answer = plies.at(-1)?.yours === false ? `${tell(plies.at(-1))}\n` : "";
  if (turn.mustPass) return `${answer}You roll ${turn.roll} and cannot move.`;
  return answer + (turn.roll ? `You roll ${turn.roll}. Your move.` : "Your move.");
}
