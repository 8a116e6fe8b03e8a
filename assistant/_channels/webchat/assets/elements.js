// Builds elements. Text only ever becomes text nodes, and only safe addresses become links.

const { words } = settings;

const ICONS = {
  chat: "M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-6l-5 4v-4H6a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3z",
  close: "M6 6l12 12M18 6L6 18",
  restart: "M4 4v5h5M4.6 9A8 8 0 1 1 4 13",
  send: "M12 19V5M6 11l6-6 6 6",
};
const INDENT = /^(?: {1,12}|\t{1,3})?((?:\d{1,3}[.)]|[-*•]) )?/;
const MARKDOWN_LINK = /!?\[([^[\]\n]+)\]\(((?:[^\s()]|\([^\s()]*\))+)\)/;
const BARE_LINK = /\b(?:https?:\/\/|mailto:|tel:(?=[+\d]))[^\s<>"\u3000-\u303f\uff01-\uff1f]+/;
const LINKS = new RegExp(`${MARKDOWN_LINK.source}|${BARE_LINK.source}`, "gi");

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name, value);
    else made.setAttribute(name, value);
  }
  made.append(...children.filter(Boolean));
  return made;
}

function iconButton(name, label, click) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  path.setAttribute("d", ICONS[name]);
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.append(path);
  const attributes = { type: "button", class: `icon ${name}`, "aria-label": label, title: label };
  return element("button", { ...attributes, click }, svg);
}

function safeUrl(address, protocols, base) {
  try {
    const url = new URL(address, base);
    return protocols.test(url.href) && !url.username ? url.href : null;
  } catch {
    return null;
  }
}

/** A link, or null if the address is not safe. */
function link(address, label) {
  const href = safeUrl(address, /^(https?|mailto|tel):/);
  const target = href?.startsWith("http") ? "_blank" : "_top";
  return href && element("a", { href, target, rel: "noopener noreferrer" }, label);
}

function image(address, caption) {
  const src = safeUrl(address, /^(https?:|data:image\/)/, location.href);
  const alt = caption ? `${words.image}: ${caption.slice(0, 100)}` : words.image;
  return src && element("img", { referrerpolicy: "no-referrer", alt, src });
}

/** The bot's text, a line to an element, so that a line that wraps keeps its indentation. */
function lines(text) {
  return (text.trimEnd().match(/[^\n]*\n|[^\n]+/g) ?? []).map((line) => {
    const [lead, marker] = line.match(INDENT);
    const indent = lead && element("span", { class: "indent" }, lead);
    const content = withLinks(line.slice(lead.length));
    const made = element("span", { class: marker ? "line item" : "line" }, indent, ...content);
    made.style.setProperty("--indent", `${lead.replaceAll("\t", "    ").length / 2}em`);
    return made;
  });
}

/** The text as strings and links. */
function withLinks(text) {
  const nodes = [];
  let done = 0;
  for (const { 0: found, 1: label, 2: address, index } of text.matchAll(LINKS)) {
    const source = label ? found : withoutPunctuation(found);
    const made = link(address ?? source, label ?? source);
    if (!made) continue;
    nodes.push(text.slice(done, index), made);
    done = index + source.length;
  }
  return [...nodes, text.slice(done)];
}

/** Drops what ends the sentence around an address. A bracket that the address opened stays. */
function withoutPunctuation(address) {
  const hasBracket = address.includes("(");
  let end = address.length;
  while (/[.,;:!?'*\]»”’…،؟)]/.test(address[end - 1])) end--;
  return address.slice(0, hasBracket && address[end] === ")" ? end + 1 : end);
}
