// Builds and animates elements. Strings become text nodes, so no name is ever read as markup.

export const $ = (selector) => document.querySelector(selector);

function fill(element, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "style") Object.assign(element.style, value);
    else element.setAttribute(key, value);
  }
  return replace(element, children);
}

export function replace(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Replaces the children only if `key` has changed, so that the focus and the scrolling stay, and a
// screen reader does not repeat itself.
export function update(element, key, children) {
  if (element.key !== key) replace(element, children());
  element.key = key;
}

export const range = (count) => [...Array(count).keys()];

const calm = matchMedia("(prefers-reduced-motion: reduce)");

export const sleep = (ms) => new Promise((done) => setTimeout(done, ms));

// A wait that is only for the eye.
export const pause = (ms) => sleep(calm.matches ? 0 : ms);

export function animate(element, frames, ms, easing = "cubic-bezier(.3, 0, .2, 1)") {
  element.animate(frames, { duration: calm.matches ? 0 : ms, easing });
  return pause(ms); // not the animation's own promise, which a hidden tab leaves waiting
}
