// Draws the status line and the buttons under it.

import { $ } from "./dom.js";

// A button that gives something up waits this many milliseconds after it appears. Otherwise the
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
    playing = Boolean(view.turn && !browsing) || (busy && !over),
    actions = free && view.turn.actions,
    offered = actions && !actions[0].quiet;
  say($("#status"), statusOf(session));
  say($("#notice"), session.notice);
  const final = over && place === null;
  $("#status").classList.toggle("result", final);
  $("#status").classList.toggle("won", final && game.result.points > 0 && !session.analysing);
  $("#status").classList.toggle("long", final && game.result.text.length > 28);
  $("#resume").hidden = view.version > 0;

  if (session.analysing) offer("#primary", "");
  else if (session.canSkip) offer("#primary", "Skip", true);
  else if (browsing) offer("#primary", "Back to the game", !busy);
  else if (over) offer("#primary", view.next, !busy, true);
  else if (actions) offer("#primary", offered ? "Take" : "Roll", true, offered);
  else if (mustPass) offer("#primary", "Pass", true);
  else offer("#primary", board.confirms && "Confirm", !busy && draft?.move);
  offer("#secondary", actions && (offered ? "Pass" : "Double"), true, offered);
  offer(
    "#back",
    playing && !actions && board.confirms && "Take back",
    free && session.drafts.length > 1,
  );
  offer(
    "#undo",
    !browsing && !session.analysing && !session.canSkip && "Undo",
    !busy && view.canUndo,
    true,
  );
  const hint = session.analysing ? "Best moves" : "Hint";
  offer("#hint", session.tutoring && view.tutor && hint, free || place !== null);
  offer("#previous", !playing && "‹", !busy && place !== 0);
  offer(
    "#next",
    !playing && "›",
    !busy && (place !== null || (session.analysing && game.number < view.games.at(-1).number)),
  );
  $("#hint").setAttribute("aria-expanded", session.hint !== null);
  $("#typed").title = view.moveHelp;
  $("#typing").hidden = over || !game.turn;
  if (free && (draft.move || mustPass || actions) && $("#board :focus-visible"))
    $("#primary").focus();
}

function tell({ player, roll, name, passed, isAction, frames }, players) {
  const { name: who, isYou } = players[player],
    [s, es] = isYou ? ["", ""] : ["s", "es"];
  if (!isAction)
    return `${who}${roll && ` roll${s} ${roll} and`} ${passed ? "cannot move" : `play${s} ${name}`}.`;
  const doubles = `double${s} to ${frames[1].cube?.value}`;
  return `${who} ${{ double: doubles, take: `take${s}`, pass: `pass${es}` }[name] ?? `do${es} not double`}.`;
}

function statusOf({ game, draft, replaying, place, board }) {
  const { plies, turn, players } = game;
  if (replaying) return tell(plies[replaying.place], players);
  if (place !== null) return `Move ${plies[place].number}: ${tell(plies[place], players)}`;
  if (!turn) return game.result?.text ?? "This game was left unfinished.";
  if (draft.move) return board.confirms ? `Play ${draft.move}?` : `You play ${draft.move}.`;
  const last = plies.findLast(({ quiet }) => !quiet),
    answer = last?.yours === false ? `${tell(last, players)}\n` : "";
  if (turn.actions) return answer + (turn.actions[0].quiet ? "Roll or double?" : "Take or pass?");
  if (turn.mustPass)
    return `${answer}${turn.roll ? `You roll ${turn.roll} and` : "You"} cannot move.`;
  return answer + (turn.roll ? `You roll ${turn.roll}. Your move.` : "Your move.");
}
