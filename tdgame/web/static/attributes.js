// Draws a Board's attributes by name, and says how a move changes them.

import { html, range } from "./dom.js";

const isList = (value) => value !== null && typeof value === "object";
const word = (value) => (value === true ? "yes" : value === false ? "no" : `${value ?? "–"}`);

// Returns the innermost lists, each with the keys that lead to it.
function rowsOf(value, path = []) {
  if (!isList(value)) return [[path, [value]]];
  if (Array.isArray(value) && !value.some(isList)) return [[path, value]];
  return Object.entries(value).flatMap(([key, item]) => rowsOf(item, [...path, key]));
}

// `seats` has a label for each seat. What differs from `before` is marked.
export function drawAttributes(attributes, before, seats) {
  return Object.entries(attributes).map(([name, value]) => {
    const perSeat = Array.isArray(value) && seats.length > 1 && value.length === seats.length;
    // A number for each seat makes one row, and a list for each seat a row each.
    const seatRows = perSeat && value.some(isList),
      heading = (n) =>
        perSeat && !seatRows ? html("th", { class: "seat" }, seats[n]()) : html("th", {}, n);
    const rows = rowsOf(value),
      old = before ? rowsOf(before[name]) : rows,
      width = Math.max(...rows.map(([, cells]) => cells.length));
    const label = ([first, ...rest]) => [
      seatRows ? seats[first]() : first,
      rest.map((key) => ` ${key}`),
    ];
    const cell = (item, was) =>
      html("td", { class: `${item ? "" : "empty"} ${item === was ? "" : "changed"}` }, word(item));
    return html(
      "div",
      { class: `attribute ${width > 10 ? "wide" : ""}` },
      html(
        "table",
        {},
        html("caption", {}, name.replaceAll("_", " ")),
        width > 1 && html("tr", {}, html("td"), range(width).map(heading)),
        rows.map(([path, cells], row) =>
          html(
            "tr",
            { class: "cells" },
            html("th", {}, label(path)),
            cells.map((item, n) => cell(item, old[row]?.[1][n])),
          ),
        ),
      ),
    );
  });
}

// Returns lines such as "up[0] up[7] → no", one for each new value.
export function describeChanges(before, after) {
  const places = new Map();
  const compare = (old, now, place) => {
    if (isList(now)) for (const key in now) compare(old?.[key], now[key], `${place}[${key}]`);
    else if (old !== now) places.set(now, [...(places.get(now) ?? []), place]);
  };
  for (const name in after) compare(before[name], after[name], name);
  return [...places].map(([value, changed]) => `${changed.join(" ")} → ${word(value)}`);
}
