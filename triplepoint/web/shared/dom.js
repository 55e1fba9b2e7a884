// Building the page. Strings only ever become text nodes or attribute values, never markup.

/** An element such as `el("span.slot.used", {title: "…", onclick}, "text", child)`. */
export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat(2).filter((child) => child || child === 0));
  return element;
}

export const byId = (id) => document.getElementById(id);
export const count = (number) => number.toLocaleString("en");
export const percent = (share) => `${Math.round(share * 100)}%`;

/** A bar that fills `fraction` of its track. */
export const bar = (fraction) => el("span.bar", { "--fill": fraction });

export function notice(title, ...body) {
  return el("div.notice", { role: "status" }, el("h2", {}, title), el("p", {}, body));
}
