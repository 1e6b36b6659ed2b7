// Building elements. Every string becomes a text node, so nobody's text is ever read as markup.

/** `h("p.muted", {title}, ...children)`. Attributes are optional; empty children are skipped. */
function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = ["svg", "path"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) element.append(child);
  }
  return element;
}

const count = (n) => n.toLocaleString("en");
const counted = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
const percent = (share) => (share == null ? "–" : `${Math.round(share * 100)}%`);
const decimal = (value, digits = 2) => (value == null ? "–" : value.toFixed(digits));
const dollars = (amount) => (amount == null ? "unknown" : `$${amount.toFixed(amount < 1 ? 4 : 2)}`);
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const sentence = (text) => capitalised(text).replace(/(?<![.!?])$/, ".");
