// The page's side of a session: it asks the server for changes, and plays them out on the board.
//
// The server holds the game. The page holds a move in the making, and what is being looked at.

import { $, html, pause, sleep } from "./dom.js";
import { draw } from "./scene.js";
import { askAbout, askInTurn, gamePath } from "./server.js";
import { save, savedSession, saveSession, watchSessions } from "./storage.js";

export class Session {
  view; // the session, as the server last described it
  earlier = null; // an earlier game of the session, while it is on the board
  drafts = []; // the move in the making: how it began, and how it stood after each gesture
  advice = null; // on the game that is on the board
  hint = null; // the rank of the hint on the board
  place = null; // of the earlier move on the board
  replaying = null; // the frame of a move that is being played out
  hurried = false; // whether to skip the rest of that
  settled; // the view as it was when its moves had been played out, for the score sheet
  tumble = false; // whether the next drawing throws the dice
  busy = false;
  notice = "";

  constructor(tutoring) {
    this.tutoring = tutoring;
    watchSessions((id) => id === this.view?.id && this.followOtherTab());
  }

  // The game on the board, with its `number`, `plies`, `result` and `turn`.
  get game() {
    return this.earlier ?? this.view;
  }

  get draft() {
    return this.drafts.at(-1);
  }

  // Whether the board shows anything but the present position.
  get browsing() {
    return this.place !== null || this.earlier !== null;
  }

  // Whether the games come from a file, and can only be looked at.
  get analysing() {
    return Boolean(this.view.summary);
  }

  // The tutor's `hints` for the decision on the board, and for a cube decision its `cube`.
  get details() {
    if (!this.advice || this.advice.stale || !this.tutoring) return null;
    return this.place === null ? this.advice : this.advice.details[this.place];
  }

  // Whether a ply has a line in the list of moves. A turn without a double has none, unless wrong.
  isListed(place) {
    return !this.game.plies[place].quiet || Boolean(this.advice?.verdicts[place]?.isError);
  }

  // Whether a long run of others' moves is being played out.
  get canSkip() {
    return Boolean(this.replaying) && this.view.plies.length - this.replaying.place > 4;
  }

  // Whether the person can move now.
  get free() {
    return Boolean(!this.busy && this.view.turn && !this.browsing);
  }

  set(changes) {
    Object.assign(this, changes);
    return draw(this);
  }

  async enter(view) {
    if (JSON.stringify(view.board) !== JSON.stringify(this.view?.board)) await this.layBoard(view);
    history.replaceState(null, "", `#${view.id}`);
    const { tutoring = this.tutoring, draft } = savedSession(view.id) ?? {};
    Object.assign(this, { busy: true, settled: view, tutoring });
    await this.arrive(view, view.version || !view.replay ? view.plies.length : 0);
    if (this.analysing) this.look(0);
    if (draft?.version !== view.version) return;
    const drafts = await this.peek(draft.steps);
    if (view === this.view && drafts.length) this.keep([this.drafts[0], ...drafts]);
  }

  async layBoard({ game, board }) {
    const path = board.module ?? gamePath(game, "board.js");
    // A browser remembers a failed import, unless the address differs.
    const module = await import(path).catch(() => import(`${path}?${Date.now()}`));
    $("#board").replaceChildren();
    $("#extras").replaceChildren();
    this.board = module.default($("#board"), this, board);
    const box = $("#board > svg")?.viewBox.baseVal;
    $("#game").style.setProperty("--shape", box ? box.width / box.height : 1.4);
  }

  // Takes in a new view, and plays out its moves from number `from` on.
  async arrive(view, from, notice = view.notes?.join(" ") ?? "") {
    const sameGame = view.id === this.view?.id && view.number === this.game.number;
    Object.assign(this, {
      view,
      notice,
      earlier: null,
      hint: null,
      place: null,
      drafts: view.turn ? [view.turn.draft] : [],
      // The last advice stays in sight for a moment, so that nothing jumps.
      advice: sameGame && this.advice ? { ...this.advice, stale: true } : null,
    });
    if (view.replay && !(savedSession(view.id)?.replay.version > view.version))
      saveSession(view.id, { replay: view.replay, tutoring: this.tutoring, resume: view.resume });
    this.consult();
    for (let place = from; place < view.plies.length && !this.hurried; place++) {
      await this.playOut(view, place);
      if (view !== this.view) return;
    }
    this.set({
      replaying: null,
      hurried: false,
      busy: false,
      settled: view,
      tumble: from < view.plies.length || !from,
    });
  }

  async playOut(view, place) {
    const { frames, roll, passed, yours, quiet, isAction } = view.plies[place];
    if (quiet) return;
    await this.set({ replaying: { place, frame: 0 }, tumble: !yours });
    if (!yours) await pause(passed ? 1300 : roll || isAction ? 520 : 120);
    for (let frame = 1; frame < frames.length && view === this.view; frame++)
      await this.set({ replaying: { place, frame } });
    if (roll || isAction) await pause(isAction ? 500 : 160);
  }

  // Waits until a change can be made, without playing out the rest of the opponent's moves.
  async finish(signal) {
    while (this.busy) {
      this.hurried = true;
      await sleep(30);
      signal?.throwIfAborted();
    }
  }

  // Asks something that changes nothing. Returns nothing if that failed, or the view has changed.
  async question(verb, body) {
    const { view } = this;
    const answer = await askInTurn(view, verb, body).catch(
      (error) => view === this.view && void this.report(error),
    );
    return view === this.view ? answer : null;
  }

  async consult() {
    const { game } = this;
    if (!this.tutoring || !this.view.tutor) return;
    const advice = (await this.question("advice", { number: game.number })) ?? null;
    if (game !== this.game) return;
    this.advice = advice && { ...advice, details: {} };
    this.set({});
    this.examine(this.place);
  }

  // Asks for the verdict and the hints at a move that is being looked at.
  async examine(place) {
    const { advice, game } = this;
    if (place === null || !advice || advice.details[place]) return;
    advice.details[place] = await this.question("details", { number: game.number, place });
    if (advice === this.advice) this.set({});
  }

  // Has the decision on the board played out. The result is kept with its hints.
  async rollOut() {
    const { details, game, place } = this;
    details.rollout = { running: true };
    this.set({});
    details.rollout = await this.question("rollout", { number: game.number, place });
    this.set({});
  }

  async download() {
    const file = await this.question("transcript", { number: this.game.number });
    if (!file) return;
    const href = URL.createObjectURL(new Blob([file.text]));
    html("a", { href, download: file.name }).click();
  }

  // Asks for a change, unless one is under way. `shown` settles once the board is ready for it.
  async change(verb, body, shown) {
    if (this.busy) return;
    const { view } = this;
    this.set({ busy: true, notice: "" });
    try {
      const [next] = await Promise.all([askInTurn(view, verb, body), shown]);
      const known = next.number === view.number ? view.plies.length + Boolean(shown) : 0;
      if (view === this.view) await this.arrive(next, known);
    } catch (error) {
      if (view !== this.view) return;
      // A move that waits to be confirmed stays laid out.
      this.set({
        busy: false,
        drafts: this.board.confirms ? this.drafts : this.drafts.slice(0, 1),
      });
      throw error;
    }
  }

  act(verb, body, shown) {
    return this.change(verb, body, shown).catch((error) => this.report(error));
  }

  report(error) {
    if (error.status === 409) this.catchUp();
    else this.set({ notice: error.message });
  }

  followOtherTab() {
    const { replay, tutoring = this.tutoring } = savedSession(this.view.id) ?? {};
    if (tutoring !== this.tutoring) this.setTutoring(tutoring);
    if (replay?.version > this.view.version) this.catchUp();
  }

  async catchUp() {
    await this.finish();
    const view = await askAbout(this.view.id).catch((error) => this.report(error));
    if (view?.id === this.view.id && view.version !== this.view.version && !this.busy)
      await this.arrive(view, view.plies.length, "The game went on in another tab.");
  }

  setTutoring(tutoring) {
    save("tutoring", tutoring);
    if (savedSession(this.view.id)?.tutoring !== tutoring) saveSession(this.view.id, { tutoring });
    this.set({ tutoring, hint: null, advice: null });
    this.consult();
  }

  keep(drafts) {
    const { id, version } = this.view;
    saveSession(id, { draft: { version, steps: drafts.slice(1).map(({ steps }) => steps) } });
    return this.set({ drafts, notice: "" });
  }

  takeBack() {
    if (this.free && this.drafts.length > 1) this.keep(this.drafts.slice(0, -1));
  }

  toggleHint() {
    this.set({ hint: this.hint === null ? 0 : null });
    if (!this.advice) this.consult();
  }

  // Puts a move of the game on the board; after the last move, the game as it stands.
  look(place) {
    if (this.busy) return;
    if (place >= this.game.plies.length) this.set({ place: null, hint: null });
    else this.set({ place, hint: this.place === null || this.hint === null ? null : 0 });
    this.examine(this.place);
    $("#board").scrollIntoView({ block: "nearest" });
  }

  lookBeside(step) {
    const { length } = this.game.plies;
    let place = (this.place ?? length) + step;
    while (place >= 0 && place < length && !this.isListed(place)) place += step;
    const next = this.view.games.find(({ number }) => number > this.game.number);
    if (this.analysing && place > length && next) this.lookAtGame(next.number);
    else if (place >= 0) this.look(place);
  }

  // Puts a game of the session on the board.
  async lookAtGame(number) {
    if (this.busy) return;
    if (number === this.game.number) return this.look(Infinity);
    const earlier = number === this.view.number ? null : await this.question("game", { number });
    if (this.busy || (!earlier && number !== this.view.number)) return;
    Object.assign(this, { earlier, advice: null });
    this.look(this.analysing ? 0 : Infinity);
    this.consult();
  }

  // What a board may call.

  async peek(drafts) {
    return (drafts.length && (await this.question("drafts", { drafts }))) || [];
  }

  async step(action) {
    const { draft } = this,
      [next] = await this.peek([[...draft.steps, action]]);
    if (next && draft === this.draft) this.choose(next);
  }

  choose(draft) {
    if (!this.free) return;
    const drafts = [...this.drafts, draft];
    if (!draft.move || this.board.confirms) return void this.keep(drafts);
    this.act("move", { steps: draft.steps }, Promise.resolve(this.set({ drafts, hint: null })));
  }

  confirm() {
    if (!this.free) return;
    const { mustPass, moves, actions } = this.view.turn;
    if (this.draft.move) this.act("move", { steps: this.draft.steps }, true);
    else if (mustPass) this.act("move", { steps: moves[0].steps }, true);
    else if (actions?.[0].quiet) this.play(actions[0]);
  }

  play(ply) {
    if (this.free)
      return this.act("move", ply.isAction ? { text: ply.name } : { steps: ply.steps });
  }
}
