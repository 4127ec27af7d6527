// What every part of the page uses: elements, requests and the wording of numbers.

export const byId = id => document.getElementById(id);

/** Children that are strings become text, never markup. */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Leaves what has not changed alone, so that a refresh takes away no selection and no focus. */
export function fill(parent, children) {
  children.forEach((child, index) => {
    const old = parent.childNodes[index];
    if (!old) {
      parent.append(child);
    } else if (old.nodeName !== child.nodeName || old.nodeValue !== child.nodeValue) {
      old.replaceWith(child);
    } else if (old instanceof Element) {
      old.getAttributeNames().filter(name => !child.hasAttribute(name)).forEach(name => old.removeAttribute(name));
      [...child.attributes].forEach(({name, value}) => old.setAttribute(name, value));
      fill(old, [...child.childNodes]);
    }
  });
  [...parent.childNodes].slice(children.length).forEach(old => old.remove());
}

export const status = (tone, text) => element("span", `state ${tone}`, text);

/** Fills a description list with pairs of a name and its value. */
export const showFacts = (list, facts) =>
  fill(list, facts.map(([name, value]) => element("div", "", element("dt", "", name), element("dd", "", value))));

export const query = parameters =>
  new URLSearchParams(Object.entries(parameters).filter(([, value]) => value !== null));

/** Throws the server's own sentence and its status if it refuses, and an error without a status if it is silent. */
export async function ask(path, parameters, signal) {
  // Without the page's user and password, which fetch() does not take in an address.
  const address = new URL(`${path}?${query(parameters)}`, location.origin + location.pathname);
  let response, body;
  try {
    response = await fetch(address, {signal});
    body = await response.text();
  } catch {
    throw new Error("The server does not answer.");
  }
  if (!response.ok) {
    throw Object.assign(new Error(body.trim()), {status: response.status});
  }
  return JSON.parse(body);
}

const exact = new Intl.NumberFormat("en");
const rounded = new Intl.NumberFormat("en", {maximumFractionDigits: 1});
const compact = new Intl.NumberFormat("en", {notation: "compact", maximumSignificantDigits: 3});

export const count = number => exact.format(number);
export const roughly = number => compact.format(number);

export function bytes(number) {
  const unit = Math.max(0, Math.min(4, Math.floor(Math.log2(number) / 10)));
  return `${rounded.format(number / 1024 ** unit)} ${["B", "KiB", "MiB", "GiB", "TiB"][unit]}`;
}

export function duration(millis) {
  const seconds = Math.floor(millis / 1000);
  const [minutes, hours, days] = [60, 3600, 86400].map(unit => Math.floor(seconds / unit));
  if (seconds < 1) return `${Math.round(millis)} ms`;
  if (seconds < 10) return `${rounded.format(millis / 1000)} s`;
  if (minutes < 1) return `${seconds} s`;
  if (hours < 1) return `${minutes} m ${seconds % 60} s`;
  return days < 1 ? `${hours} h ${minutes % 60} m` : `${days} d ${hours % 24} h`;
}

export const clockTime = millis => new Date(millis).toLocaleTimeString("en-GB");
