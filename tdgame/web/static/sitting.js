// One page's place at a table: it asks the server for changes, and plays them out on the board.
//
// The server holds the game. The page holds only a move in the making, and what is being looked at.

import { $, pause } from "./dom.js";
import { ask, askTable, gamePath } from "./server.js";
import { draw } from "./scene.js";

const otherTabs = new BroadcastChannel("tdgame");

export class Sitting {
  view; // the table, as the server last described it
  drafts = []; // the move in the making: how it began, and how it stood after each gesture
  advice = null;
  hint = null; // the rank of the hint on the board
  place = null; // of the earlier move on the board
  replaying = null; // the frame of a move that is being played out
  score; // as last shown, so that it changes only once the last move has been played out
  tumble = false; // whether the next drawing throws the dice
  busy = false;
  notice = "";

  constructor(tutoring) {
    this.tutoring = tutoring;
    otherTabs.onmessage = ({ data }) => data === this.view?.id && this.catchUp();
  }

  get draft() {
    return this.drafts.at(-1);
  }

  // Whether the person can move now.
  get free() {
    return Boolean(!this.busy && this.view.turn && this.place === null);
  }

  set(changes) {
    Object.assign(this, changes);
    return draw(this);
  }

  async sit(view) {
    if (view.game !== this.view?.game) {
      const { default: createBoard } = await import(
        view.hasBoard ? gamePath(view.game, "board.js") : "./plain.js"
      );
      $("#board").replaceChildren();
      this.board = createBoard($("#board"), this);
      const box = $("#board > svg")?.viewBox.baseVal;
      $("#table").style.setProperty("--shape", box ? box.width / box.height : 1);
    }
    history.replaceState(null, "", `#${view.id}`);
    const [table, steps] = JSON.parse(sessionStorage.getItem("draft")) ?? [];
    Object.assign(this, { busy: true, score: view.score });
    await this.arrive(view, view.version ? view.plies.length : 0);
    if (table === `${view.id} ${view.version}` && steps.length)
      this.keep([this.draft, ...(await this.peek(steps))]);
  }

  // Takes in a new view, and plays out its moves from number `from` on.
  async arrive(view, from, notice = view.notes?.join(" ") ?? "") {
    const earlier =
      view.id === this.view?.id && view.number === this.view.number ? this.advice : null;
    Object.assign(this, {
      view,
      notice,
      hint: null,
      place: null,
      drafts: view.turn ? [view.turn.draft] : [],
    });
    this.advice = earlier && { ...earlier, stale: true }; // it stays in sight, so that nothing jumps
    this.consult();
    for (let place = from; place < view.plies.length; place++) await this.replay(place);
    this.set({
      replaying: null,
      busy: false,
      score: view.score,
      tumble: from < view.plies.length || !from,
    });
  }

  async replay(place) {
    const { frames, roll, passed, yours } = this.view.plies[place];
    await this.set({ replaying: { place, frame: 0 }, tumble: !yours });
    if (!yours) await pause(passed ? 1300 : roll ? 520 : 120);
    for (let frame = 1; frame < frames.length; frame++)
      await this.set({ replaying: { place, frame } });
    if (roll) await pause(160);
  }

  async consult() {
    const { view } = this;
    if (!this.tutoring || !view.tutor) return;
    const advice = await askTable(view, "advice").catch((error) => this.report(error));
    if (advice && view === this.view) this.set({ advice });
  }

  // Asks for a change, unless one is under way. `shown` settles once the board is ready for it.
  async change(verb, body, shown) {
    if (this.busy) return;
    const { view } = this;
    this.set({ busy: true, notice: "" });
    try {
      const [next] = await Promise.all([askTable(view, verb, body), shown]);
      otherTabs.postMessage(view.id);
      const known = next.number === view.number ? view.plies.length + Boolean(shown) : 0;
      await this.arrive(next, known);
    } catch (error) {
      this.set({ busy: false, drafts: this.drafts.slice(0, 1) });
      throw error;
    }
  }

  act(verb, body, shown) {
    return this.change(verb, body, shown).catch((error) => this.report(error));
  }

  report(error) {
    if (error.status === 409) this.catchUp();
    else
      this.set({
        notice: error.status === 404 ? `${error.message} Start a new one.` : error.message,
      });
  }

  async catchUp() {
    while (this.busy) await pause(50);
    const view = await ask(`/tables/${this.view.id}`).catch((error) => this.report(error));
    if (view?.id === this.view.id && view.version > this.view.version && !this.busy) {
      await this.arrive(view, view.plies.length, "The game went on in another tab.");
    }
  }

  keep(drafts) {
    const { id, version } = this.view;
    sessionStorage.setItem(
      "draft",
      JSON.stringify([`${id} ${version}`, drafts.slice(1).map(({ steps }) => steps)]),
    );
    return this.set({ drafts, hint: null, notice: "" });
  }

  takeBack() {
    if (this.free && this.drafts.length > 1) this.keep(this.drafts.slice(0, -1));
  }

  toggleHint() {
    if (!this.free || !this.view.tutor || !this.tutoring) return;
    const hint = this.hint === null ? 0 : null;
    this.keep(this.drafts.slice(0, 1));
    this.set({ hint });
  }

  look(place) {
    if (!this.busy) this.set({ place: place < this.view.plies.length ? place : null, hint: null });
  }

  // What a board may call.

  async peek(drafts) {
    if (!drafts.length) return [];
    return (
      (await askTable(this.view, "drafts", { drafts }).catch((error) => this.report(error))) ?? []
    );
  }

  async step(action) {
    const { draft } = this,
      [next] = await this.peek([[...draft.steps, action]]);
    if (next && draft === this.draft) this.choose(next);
  }

  choose(draft) {
    if (!this.free) return;
    if (draft.move && !this.board.confirms) {
      this.act(
        "move",
        { steps: draft.steps },
        Promise.resolve(this.set({ drafts: [...this.drafts, draft], hint: null })),
      );
    } else this.keep([...this.drafts, draft]);
  }

  confirm() {
    if (!this.free) return;
    if (this.draft.move) this.act("move", { steps: this.draft.steps }, true);
    else if (this.view.turn.mustPass)
      this.act("move", { steps: this.view.turn.moves[0].steps }, true);
  }

  play(ply) {
    if (this.free) this.act("move", { steps: ply.steps });
  }
}
