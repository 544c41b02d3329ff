// Every element is built here, and strings only ever become text nodes.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value || value === 0) node.setAttribute(name, value);
  }
  node.append(...children.flat(2).filter((child) => child || child === 0));
  return node;
}

export const h = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// A heading that starts with "#" marks a column of numbers.
export function table(headings, rows) {
  const kind = (column) => ({ class: headings[column].startsWith("#") && "number" });
  return h("table", {},
    h("thead", {}, h("tr", {}, headings.map((text, i) => h("th", kind(i), text.replace(/^#/, ""))))),
    h("tbody", {}, rows.map((cells) => h("tr", {}, cells.map((cell, i) => h("td", kind(i), cell))))));
}

export const section = (title, note, ...content) =>
  h("section", {}, h("h2", {}, title), note && h("p", { class: "quiet" }, note), content);

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const percent = ({ right, notes }) => `${((100 * right) / notes).toFixed(1)}%`;

export function senseLabel({ sense, notes, few, ruled }) {
  return [
    h("span", { class: ruled && "ruled" }, sense), " ",
    h("span", { class: few ? "tag few" : "tag" }, counted(notes, "note")),
    ruled && h("span", { class: "tag rule" }, ruled.to ? `→ ${ruled.to}` : "deleted"),
  ];
}
