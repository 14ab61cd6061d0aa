// The board of a Board with a `grid`. Its squares are clicked, and its pieces dragged. The dice, the
// other attributes and any other moves go beside it, as on the plain board.

import { $, animate, range, replace, svg } from "./dom.js";
import { arrow } from "./arrow.js";
import createPlainBoard, { colourOfSeat } from "./plain.js";
import { Spots } from "./spots.js";

const SIDE = 640, // of the longer edge, so that labels are the same size on every grid
  EDGE = 32;

const columnName = (n) =>
  (n >= 26 ? columnName(Math.floor(n / 26) - 1) : "") + String.fromCharCode(97 + (n % 26));
const translate = ([x, y]) => `translate(${x}px, ${y}px)`;

export default (host, hands, settings) => new GridBoard(host, hands, settings);

class GridBoard {
  constructor(host, hands, settings) {
    const [rows, columns] = settings.shape,
      pitch = SIDE / Math.max(rows, columns);
    const size = [columns, rows].map((count) => count * pitch + 2 * EDGE);
    Object.assign(this, { hands, columns, pitch, seats: settings.pieces, selected: null });
    Object.assign(this, { cells: [], elements: [], moves: [] });
    this.extras = createPlainBoard($("#extras"), hands, settings);
    this.colour = this.extras.colour;
    this.layers = { below: svg("g"), pieces: svg("g"), notes: svg("g"), lights: svg("g") };
    const areas = range(rows * columns).map((cell) => [
      ...this.centre(cell).map((at) => at - pitch / 2),
      pitch,
      pitch,
    ]);
    this.spots = new Spots(areas, (cell) => this.tap(cell));
    const squares = areas.map(([x, y], cell) => {
      const odd = (Math.floor(cell / columns) + (cell % columns)) % 2;
      return svg("rect", {
        x,
        y,
        width: pitch,
        height: pitch,
        class: odd ? "square odd" : "square",
      });
    });
    const labels = [
      range(columns).map((n) => svg("text", { x: this.centre(n)[0], y: EDGE / 2 }, columnName(n))),
      range(rows).map((n) => svg("text", { x: EDGE / 2, y: this.centre(n * columns)[1] }, n + 1)),
    ];
    this.root = svg(
      "svg",
      { viewBox: `0 0 ${size.join(" ")}`, class: "grid" },
      svg(
        "g",
        { "aria-hidden": true },
        svg("rect", { width: size[0], height: size[1], class: "frame" }),
        squares,
        svg("g", { class: "labels", "font-size": Math.min(21, 0.55 * pitch) }, labels),
        Object.values(this.layers),
      ),
      this.spots.layer,
    );
    this.spots.listen(this.root, (cell) => this.lift(cell));
    host.append(this.root);
  }

  centre(cell) {
    return [cell % this.columns, Math.floor(cell / this.columns)].map(
      (n) => EDGE + this.pitch * (n + 0.5),
    );
  }

  // Returns each way to make a move: the cell that it goes `to`, and perhaps the one it comes `from`.
  routes(ply) {
    return ply.squares.map((squares) => {
      const cell = (at) => squares[at] * this.columns + squares[at + 1];
      return squares.length > 2 ? { ply, from: cell(0), to: cell(2) } : { ply, to: cell(0) };
    });
  }

  key(key) {
    if (key === "Escape") this.select(null);
  }

  show(scene) {
    const { position, moves = [], last, previews = [] } = scene;
    const cells = position.grid.flat(),
      routes = moves.flatMap((ply) => this.routes(ply));
    if (`${cells}` !== `${this.cells}` || !routes.length) this.selected = null;
    this.moves = routes;
    this.arrange(cells);
    const [lastRoute] = last ? this.routes(last) : [];
    replace(
      this.layers.below,
      [lastRoute?.from, lastRoute?.to].map(
        (cell) => cell !== undefined && this.square(cell, "last"),
      ),
    );
    replace(
      this.layers.notes,
      previews.map(({ ply, kind }) =>
        this.routes(ply)
          .slice(0, 1)
          .map((route) => this.preview(route, kind)),
      ),
    );
    this.light();
    return this.extras.show({
      ...scene,
      moves: moves.filter((ply) => !ply.squares.length && !ply.passed),
    });
  }

  // Redraws the cells that have changed. A piece slides from the one cell that lost its like.
  arrange(cells) {
    const before = this.cells,
      changed = range(cells.length).filter((cell) => cells[cell] !== before[cell]);
    const places = new Map(changed.map((cell) => [cell, this.elements[cell]?.style.transform]));
    for (const cell of changed) {
      this.elements[cell]?.remove();
      if (!cells[cell]) continue;
      const piece = (this.elements[cell] = this.layers.pieces.appendChild(this.piece(cells[cell])));
      const to = (piece.style.transform = translate(this.centre(cell)));
      const left = changed.filter((other) => before[other] === cells[cell] && !cells[other]);
      const from =
        left.length === 1 ? places.get(left[0]) : `${to} scale(${before[cell] ? "0, 1" : 0.4})`;
      if (before.length) animate(piece, { transform: [from, to] }, 220);
    }
    this.cells = cells;
  }

  // A player's disc, or a tile with any other number.
  piece(value) {
    const { pitch } = this;
    if (value > 0 && value <= this.seats)
      return svg(
        "g",
        { class: `piece ${colourOfSeat(value - 1)}` },
        svg("circle", { r: 0.4 * pitch }),
      );
    const side = 0.86 * pitch,
      size = pitch * Math.min(0.45, 1.25 / `${value}`.length);
    return svg(
      "g",
      { class: "piece tile" },
      svg("rect", { x: -side / 2, y: -side / 2, width: side, height: side, rx: side / 8 }),
      svg("text", { "font-size": size }, value),
    );
  }

  square(cell, kind) {
    const [x, y, width, height] = this.spots.areas[cell];
    return svg("rect", { x, y, width, height, class: `wash ${kind}` });
  }

  circle(cell, radius, kind) {
    const [cx, cy] = this.centre(cell);
    return svg("circle", { cx, cy, r: radius * this.pitch, class: kind });
  }

  preview({ from, to }, kind) {
    if (from === undefined || from === to) return this.circle(to, 0.36, `ring ${kind}`);
    return arrow(this.centre(from), this.centre(to), kind);
  }

  // The move that a click on a cell makes, given the piece that is selected.
  route(from, to) {
    return this.moves.find((route) => (route.from ?? null) === from && route.to === to);
  }

  isSource(cell) {
    return this.moves.some(({ from }) => from === cell);
  }

  select(cell) {
    this.selected = this.isSource(cell) ? cell : null;
    this.light();
  }

  light() {
    const { selected, cells, columns } = this,
      all = range(cells.length);
    const sources = all.filter((cell) => this.isSource(cell)),
      targets = all.filter((cell) => this.route(selected, cell));
    replace(
      this.layers.lights,
      selected === null
        ? sources.map((cell) => this.circle(cell, 0.43, "movable"))
        : this.circle(selected, 0.43, "selected"),
      targets.map((cell) => this.circle(cell, 0.13, "legal")),
    );
    this.root.classList.toggle("active", sources.length > 0);
    this.spots.update([...targets, ...sources], (cell) => {
      const value = cells[cell],
        holds = !value
          ? "empty"
          : value > 0 && value <= this.seats
            ? colourOfSeat(value - 1)
            : value;
      const offer = cell === selected ? ", selected" : targets.includes(cell) ? ", move here" : "";
      return `${columnName(cell % columns)}${Math.floor(cell / columns) + 1}, ${holds}${offer}`;
    });
  }

  // A square that is both a move and the start of others is selected first, and then played.
  tap(cell) {
    const { selected } = this;
    const route =
      selected === null
        ? !this.isSource(cell) && this.route(null, cell)
        : (this.route(selected, cell) ?? (cell === selected && this.route(null, cell)));
    if (route) return this.hands.play(route.ply);
    this.select(cell === selected ? null : cell);
  }

  lift(from) {
    if (!this.isSource(from)) return null;
    const piece = this.cells[from] ? this.layers.pieces.appendChild(this.elements[from]) : svg("g");
    const putBack = () => (piece.style.transform = translate(this.centre(from)));
    this.select(from);
    return {
      carry: (point) => (piece.style.transform = translate(point)),
      drop: async (to) => {
        const route = to !== from && this.route(from, to);
        if (route) await this.hands.play(route.ply);
        else this.select(to === from ? from : null);
        putBack();
      },
    };
  }
}
