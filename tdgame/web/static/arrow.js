// The arrow that shows a move on a board.

import { svg } from "./dom.js";

export function arrow([x, y], [toX, toY], kind) {
  const length = Math.hypot(toX - x, toY - y),
    neck = length - 24;
  return svg("path", {
    class: `arrow ${kind}`,
    transform: `translate(${x} ${y}) rotate(${(Math.atan2(toY - y, toX - x) * 180) / Math.PI})`,
    d: `M0-5.5H${neck}V-16L${length} 0L${neck} 16V5.5H0a5.5 5.5 0 0 1 0-11z`,
  });
}
