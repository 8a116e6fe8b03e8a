// Puts the chat on the page: in full, or behind a button in the corner.

const TAG = "assistant-chat";
const isSmallScreen = matchMedia("(max-width: 520px), (max-height: 460px)");

/** Returns the element to build in. A shadow root keeps the page's styles out, and ours in. */
function createRoot() {
  const host = document.body.appendChild(element(TAG, {}));
  const shadow = host.attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet(); // which, unlike <style>, a strict CSP allows
  sheet.replaceSync(styles);
  shadow.adoptedStyleSheets = [sheet];
  const language = { lang: settings.words_language, dir: settings.direction };
  const root = shadow.appendChild(element("div", { class: "root", ...language }));
  root.style.setProperty("--accent", settings.color);
  root.style.setProperty("--on-accent", settings.text_color);
  // The page's keyboard shortcuts cannot see that the visitor is typing.
  for (const type of ["keydown", "keypress", "keyup"]) {
    root.addEventListener(type, (event) => event.stopPropagation());
  }
  // A phone's keyboard covers the page, and shrinks only the visual viewport.
  const fit = () => {
    const { height, offsetTop, scale } = visualViewport;
    const isZoomed = scale > 1.01;
    root.style.setProperty("--height", isZoomed ? "100%" : `${height}px`);
    root.style.setProperty("--top", isZoomed ? "0px" : `${offsetTop}px`);
  };
  for (const type of ["resize", "scroll"]) visualViewport.addEventListener(type, fit);
  return root;
}

function showFullPage(root, conversation) {
  const panel = new Panel(conversation);
  root.classList.add("page");
  root.append(panel.element);
  conversation.start(() => {
    panel.render();
    if (!document.hidden) conversation.markRead();
  });
  conversation.greet();
  if (window === top) panel.focus();
}

function showWidget(root, conversation) {
  const panel = new Panel(conversation, () => setOpen(false));
  const dialog = panel.element;
  const launcher = iconButton("chat", words.open, () => setOpen(!dialog.open));
  const badge = launcher.appendChild(element("span", { class: "badge", "aria-hidden": "true" }));
  const status = element("div", { class: "unseen", id: "unread", role: "status" });
  launcher.setAttribute("aria-describedby", "unread");
  root.append(launcher, status, dialog);
  root.popover = "manual"; // in the top layer, no z-index or transform of the page's matters
  root.showPopover?.();

  function render() {
    panel.render();
    if (dialog.open && !document.hidden) conversation.markRead();
    const { unread } = conversation;
    const news = unread && !dialog.open ? `${words.unread}: ${unread}` : "";
    if (status.textContent !== news) status.textContent = news;
    badge.textContent = news && (unread > 9 ? "9+" : unread);
    launcher.setAttribute("aria-expanded", dialog.open);
  }

  function setOpen(isOpen) {
    dialog.close();
    // Where it covers the page, it is modal, so that focus cannot go behind it.
    if (isOpen && isSmallScreen.matches) dialog.showModal();
    else if (isOpen) dialog.show();
    thisTab.set("open", isOpen || null);
    if (isOpen) conversation.greet();
    render();
    panel.scrollToEnd();
    (isOpen ? panel : launcher).focus();
  }

  // A phone's Back button closes a modal dialog by itself.
  dialog.addEventListener("cancel", () => setOpen(false));
  isSmallScreen.addEventListener("change", () => dialog.open && setOpen(true));
  // It stays open from page to page, but takes neither the focus nor a whole screen.
  dialog.open = Boolean(thisTab.get("open")) && !isSmallScreen.matches;
  conversation.start(render);
}

function main() {
  if (document.querySelector(TAG)) return; // the script is on the page twice
  const show = "fullPage" in script.dataset ? showFullPage : showWidget;
  show(createRoot(), new Conversation());
}

if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", main);
else main();
