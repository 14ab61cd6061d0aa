// Draws the status line and the buttons under it.

import { $ } from "./dom.js";

// A button that gives up a game waits this many milliseconds after it appears. Otherwise the
// second half of a double click would press it.
const DOUBLE_CLICK = 700;

const say = (element, text) => element.textContent !== text && (element.textContent = text);

// Shows a button, or hides it if it has no label. Not `disabled`, which would drop the focus.
function offer(id, label, allowed, careful = false) {
  const button = $(id);
  label ||= "";
  if (button.label !== label) {
    Object.assign(button, { label, hidden: !label, waits: careful });
    clearTimeout(button.timer);
    if (label) button.textContent = label;
    if (careful) button.timer = setTimeout(() => allow(button, { waits: false }), DOUBLE_CLICK);
  }
  allow(button, { allowed });
}

function allow(button, changes) {
  Object.assign(button, changes);
  button.setAttribute("aria-disabled", !button.allowed || button.waits);
}

export function showControls(session) {
  const { view, game, draft, free, busy, place, board, browsing } = session;
  const over = Boolean(game.result && !session.replaying),
    mustPass = view.turn?.mustPass && !busy,
    playing = !over && !browsing;
  say($("#status"), statusOf(session));
  say($("#notice"), session.notice);
  $("#status").className =
    over && place === null ? `result ${game.result.points > 0 ? "won" : ""}` : "";
  $("#resume").hidden = view.version > 0;

  if (browsing) offer("#primary", "Back to the game", !busy);
  else if (over) offer("#primary", "Rematch", !busy, true);
  else if (mustPass) offer("#primary", "Pass", true);
  else offer("#primary", board.confirms && "Confirm", !busy && draft?.move);
  offer("#back", playing && board.confirms && "Take back", free && session.drafts.length > 1);
  offer("#undo", !browsing && "Undo", !busy && view.canUndo);
  offer("#hint", playing && session.tutoring && view.tutor && "Hint", free);
  offer("#previous", !playing && "‹", !busy && place !== 0);
  offer("#next", !playing && "›", !busy && place !== null);
  $("#hint").setAttribute("aria-expanded", session.hint !== null);
  $("#typed").title = view.moveHelp;
  $("#typing").hidden = over || session.earlier !== null;
  if (free && (draft.move || mustPass) && $("#board :focus-visible")) $("#primary").focus();
}

function statusOf({ view, game, draft, replaying, place, board }) {
  const { plies, turn } = game;
  const tell = ({ yours, roll, name, passed }) => {
    const [who, s] = yours ? ["You", ""] : [view.opponentName, "s"];
    return `${who}${roll && ` roll${s} ${roll} and`} ${passed ? "cannot move" : `play${s} ${name}`}.`;
  };
  if (replaying) return tell(plies[replaying.place]);
  if (place !== null) return `Move ${place + 1}: ${tell(plies[place])}`;
  if (!turn) return game.result?.text ?? "This game was left unfinished.";
  if (draft.move) return board.confirms ? `Play ${draft.move}?` : `You play ${draft.move}.`;
  const answer = plies.at(-1)?.yours === false ? `${tell(plies.at(-1))}\n` : "";
  if (turn.mustPass)
    return `${answer}${turn.roll ? `You roll ${turn.roll} and` : "You"} cannot move.`;
  return answer + (turn.roll ? `You roll ${turn.roll}. Your move.` : "Your move.");
}
