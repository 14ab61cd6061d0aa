// A board for race games. Each cell of the state counts checkers, the mover's positive, and the
// opponent's view is the state reversed and negated.
//
// A game gives: `size`, `radius`, `art`, `dice` (a centre for each side), `confirms` (whether a move
// waits to be confirmed), `source(action)` (the cell it moves from), and for each cell in the
// person's view a spot: `name`, `area`, `place(n, count)` and perhaps `flat`, for borne-off checkers.
// It may give a `note` on how to read the list of moves, and `cube`, the places that cube.js needs.

import { arrow } from "./arrow.js";
import { Cube } from "./cube.js";
import { Dice } from "./dice.js";
import { animate, range, replace, svg } from "./dom.js";
import { Spots } from "./spots.js";

const cellsOf = ({ state, yours }) => (yours ? state : state.map((count) => -count).reverse());
const countIn = (cells, cell, side) => Math.max(0, cells[cell] * side);
const translate = ([x, y]) => `translate(${x}px, ${y}px)`;
const SIDES = { 1: "you", [-1]: "them" };

export class CheckerBoard {
  constructor(host, hands, game) {
    const { confirms, note } = game;
    Object.assign(this, { hands, game, confirms, note, routes: [], selected: null });
    this.stacks = { 1: game.spots.map(() => []), [-1]: game.spots.map(() => []) };
    this.dice = { 1: new Dice("you", game.dice.you), [-1]: new Dice("them", game.dice.them) };
    this.dice[1].element.classList.add("button");
    this.dice[1].element.addEventListener("click", () => hands.confirm());
    this.cube = game.cube && new Cube(hands, game.cube, game.dice);
    this.layers = { checkers: svg("g"), notes: svg("g"), lights: svg("g") };
    this.spots = new Spots(
      game.spots.map((spot) => spot.area),
      (cell) => this.inTurn(() => this.tap(cell)),
    );
    this.root = svg(
      "svg",
      { viewBox: `0 0 ${game.size.join(" ")}`, class: "race" },
      svg(
        "g",
        { "aria-hidden": true },
        game.art,
        this.dice[-1].element,
        Object.values(this.layers),
      ),
      this.spots.layer,
      svg("g", { "aria-hidden": true }, this.dice[1].element, this.cube?.element),
    );
    this.spots.listen(this.root, (cell) => this.lift(cell));
    host.append(this.root);
  }

  colour(position, yours) {
    return yours ? "light" : "dark";
  }

  key(key) {
    if (key === "Escape") this.select(null);
  }

  show({ position, dice = [], draft, last, previews = [], actions }) {
    this.cube?.show(position.cube, actions);
    const moved = this.arrange((this.cells = cellsOf(position)));
    for (const side of [1, -1]) {
      const thrown = dice.find(({ yours }) => yours === side > 0);
      this.dice[side].show(thrown?.roll, thrown?.unused, thrown?.tumble);
    }
    replace(
      this.layers.notes,
      this.counts(),
      last && this.traces(last),
      previews.map(({ ply, kind }) => this.arrows(ply, kind)),
    );
    this.root.classList.toggle("previewing", previews.length > 0);
    this.root.classList.toggle("theirs", dice[0]?.yours === false && dice[0].roll !== "");
    if (draft !== this.draft) this.offer(draft);
    this.light();
    return moved;
  }

  // Slides the checkers that are in the wrong place to where some are missing.
  arrange(cells) {
    const slides = [];
    for (const side of [1, -1]) {
      const stacks = this.stacks[side];
      const spare = stacks.flatMap((stack, cell) => stack.splice(countIn(cells, cell, side)));
      stacks.forEach((stack, cell) => {
        while (stack.length < countIn(cells, cell, side)) {
          stack.push(this.layers.checkers.appendChild(spare.shift() ?? this.checker(side)));
        }
        const spot = this.game.spots[cell];
        stack.forEach((checker, n) => {
          checker.classList.toggle("flat", Boolean(spot.flat));
          if (checker !== this.dragged) slides.push(slide(checker, spot.place(n, stack.length)));
        });
      });
      spare.forEach((checker) => checker.remove());
    }
    return Promise.all(slides);
  }

  checker(side) {
    const r = this.game.radius;
    return svg(
      "g",
      { class: `checker ${SIDES[side]}` },
      svg("circle", { r: r - 1, cy: 2, class: "shadow" }),
      svg("circle", { r: r - 1, class: "face" }),
      svg("circle", { r: r * 0.62, class: "groove" }),
      svg("rect", { x: -r + 2, y: -7, width: 2 * r - 4, height: 14, rx: 4, class: "face" }),
    );
  }

  // Where a side's checker number n from the top of a stack is. -1 is the next free place.
  top(cells, cell, side, n = 0) {
    const count = countIn(cells, cell, side) + (n < 0);
    return this.game.spots[cell].place(count - 1 - Math.max(n, 0), count);
  }

  counts() {
    return this.cells.map((count, cell) => {
      if (Math.abs(count) <= 5 || this.game.spots[cell].flat) return null;
      const [x, y] = this.top(this.cells, cell, Math.sign(count));
      return svg("text", { x, y, class: `count ${SIDES[Math.sign(count)]}` }, Math.abs(count));
    });
  }

  // Marks the checkers that a move brought, and the places that they left.
  traces(ply) {
    const side = ply.yours ? 1 : -1,
      before = cellsOf(ply.frames[0]),
      after = cellsOf(ply.frames.at(-1));
    return before.map((_, cell) => {
      const gain = countIn(after, cell, side) - countIn(before, cell, side);
      const crowded = gain < 0 && (countIn(before, cell, side) > 5 || after[cell] * side < 0);
      return range(crowded ? 0 : Math.abs(gain)).map((n) =>
        this.outline(
          cell,
          this.top(gain > 0 ? after : before, cell, side, n),
          gain > 0 ? "ring last" : "left",
        ),
      );
    });
  }

  // Draws a move's steps, but for those that the board shows as made.
  arrows(ply, kind) {
    const side = ply.yours ? 1 : -1,
      frames = ply.frames.map(cellsOf);
    const steps = frames.slice(1).map((after, n) => stepBetween(frames[n], after, side));
    const made = stepsMade(steps, frames[0], this.cells, side);
    return steps.map(
      ([from, to], n) =>
        from >= 0 &&
        !made.includes(n) &&
        arrow(this.top(frames[n], from, side), this.top(frames[n + 1], to, side), kind),
    );
  }

  outline(cell, [x, y], kind) {
    const r = this.game.radius - 2;
    const half = this.game.spots[cell].flat ? 7 : r;
    return svg("rect", {
      x: x - r,
      y: y - half,
      width: 2 * r,
      height: 2 * half,
      rx: half,
      class: kind,
    });
  }

  // Asks where each checker can go, in one step or several.
  offer(draft) {
    Object.assign(this, { draft, routes: [], selected: null });
    this.ready =
      draft &&
      this.explore(draft).then((routes) => {
        if (draft !== this.draft) return;
        this.routes = routes;
        this.light();
      });
  }

  async explore(start) {
    const routes = [];
    for (let ends = [{ draft: start }]; ends.length; routes.push(...ends)) {
      const steps = ends.flatMap((end) =>
        end.draft.legal
          .filter((action) => end.to === undefined || this.game.source(action) === end.to)
          .map((action) => ({ end, action })),
      );
      const drafts = await this.hands.peek(
        steps.map(({ end, action }) => [...end.draft.steps, action]),
      );
      ends = drafts
        .map((draft, n) => {
          const { end } = steps[n];
          const [from, to] = stepBetween(cellsOf(end.draft.position), cellsOf(draft.position), 1);
          return { draft, from: end.from ?? from, to };
        })
        .filter(({ to }) => to >= 0);
    }
    // Of the routes to one place, take the shortest, and hit on the way only if there is no other.
    const hits = ({ draft }) =>
      cellsOf(draft.position).filter((count, cell) => count >= 0 && this.cells[cell] < 0).length;
    return routes.sort((a, b) => a.draft.steps.length - b.draft.steps.length || hits(a) - hits(b));
  }

  route(from, to) {
    return this.routes.find((route) => route.from === from && route.to === to);
  }

  select(cell) {
    this.selected = this.routes.some(({ from }) => from === cell) ? cell : null;
    this.light();
  }

  light() {
    const { cells, selected } = this;
    const sources = [...new Set(this.routes.map(({ from }) => from))].reverse();
    const targets = [
      ...new Set(this.routes.filter(({ from }) => from === selected).map(({ to }) => to)),
    ];
    const lit = (cell, n, kind) => this.outline(cell, this.top(cells, cell, 1, n), kind);
    replace(
      this.layers.lights,
      selected === null
        ? sources.map((cell) => lit(cell, 0, "movable"))
        : !this.dragged && lit(selected, 0, "selected"),
      targets.map((cell) => lit(cell, -1, "target")),
    );
    this.root.classList.toggle("active", sources.length > 0);
    this.spots.update([...targets, ...sources], (cell) => {
      const count = Math.abs(cells[cell]);
      const holds = count ? `${count} of ${cells[cell] > 0 ? "yours" : "theirs"}` : "empty";
      const offer = targets.includes(cell) ? ", move here" : cell === selected ? ", selected" : "";
      return `${this.game.spots[cell].name}, ${holds}${offer}`;
    });
    this.spots.elements.forEach((element, cell) =>
      element.classList.toggle("source", sources.includes(cell)),
    );
  }

  // Quick hands wait for the routes, in order.
  inTurn(act) {
    if (this.draft?.legal.length && !this.routes.length) this.offer(this.draft); // it may have failed
    this.queue = Promise.resolve(this.queue)
      .then(() => this.ready)
      .then(act);
  }

  tap(cell) {
    const route = this.route(this.selected, cell);
    if (route) return this.hands.choose(route.draft);
    this.select(cell === this.selected ? null : cell);
    this.spots.follow(this.routes.find(({ from }) => from === this.selected)?.to);
  }

  lift(from) {
    if (!this.routes.some((route) => route.from === from)) return null;
    const checker = this.layers.checkers.appendChild(this.stacks[1][from].at(-1));
    this.dragged = checker;
    this.select(from);
    return {
      carry: (point) => (checker.style.transform = checker.place = translate(point)),
      drop: (to) => {
        this.dragged = null;
        const route = this.route(from, to);
        if (route) return this.hands.choose(route.draft);
        this.arrange(this.cells);
        this.select(to === from ? from : null);
      },
    };
  }
}

// Returns the indices of those steps that together lead from one position to another, if any do.
function stepsMade(steps, before, after, side) {
  const subsets = range(2 ** steps.length).map((bits) =>
    range(steps.length).filter((n) => (bits >> n) & 1),
  );
  const gain = (subset, cell) =>
    subset.reduce((sum, n) => sum + (steps[n][1] === cell) - (steps[n][0] === cell), 0);
  const fits = (subset) =>
    before.every(
      (_, cell) => countIn(before, cell, side) + gain(subset, cell) === countIn(after, cell, side),
    );
  return subsets.find(fits) ?? [];
}

// Returns the cells that a side's checker left and reached, or -1 twice for a pass.
function stepBetween(before, after, side) {
  const gain = (cell) => countIn(after, cell, side) - countIn(before, cell, side);
  return [-1, 1].map((change) => before.findIndex((_, cell) => gain(cell) === change));
}

function slide(checker, place) {
  const from = checker.place,
    to = translate(place);
  checker.style.transform = checker.place = to;
  if (from && from !== to) return animate(checker, { transform: [from, to] }, 240);
}
