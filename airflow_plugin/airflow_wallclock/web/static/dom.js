// Building elements, and the tooltip. Text only ever goes in as text nodes.

const byId = (id) => document.getElementById(id);
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

/** Put a node on a track at an instant, or from one to another. */
function place(node, view, start, end) {
  const percent = (instant) => (100 * (instant - view.start)) / (view.end - view.start);
  const left = Math.max(0, percent(start));
  node.style.left = `${left}%`;
  if (end > start) node.style.width = `${Math.min(100, percent(end)) - left}%`;
  return node;
}

const tips = new WeakMap();

/** `lines` is a function, since few of the thousands of tooltips are ever shown. */
function withTip(node, lines) {
  tips.set(node, lines);
  return node;
}

function showTip({ target }) {
  const tip = byId("tip");
  while (target && !tips.has(target)) target = target.parentElement;
  tip.hidden = !target;
  if (!target) return;
  tip.replaceChildren(...tips.get(target)().filter(Boolean).map((line) => element("p", "", line)));
  const box = target.getBoundingClientRect();
  const below = box.bottom + 8;
  tip.style.left = `${Math.max(8, Math.min(box.left, innerWidth - tip.offsetWidth - 8))}px`;
  tip.style.top = `${below + tip.offsetHeight < innerHeight ? below : box.top - tip.offsetHeight - 8}px`;
}

addEventListener("pointerover", showTip);
addEventListener("focusin", showTip);
addEventListener("keydown", ({ key }) => key === "Escape" && hideTip());

function hideTip() {
  byId("tip").hidden = true;
}

/** Replace children, and keep the keyboard's place: the focus moves to the new node with the same key. */
function refill(node, ...children) {
  const key = node.contains(document.activeElement) && document.activeElement.dataset.key;
  node.replaceChildren(...children.filter(Boolean));
  if (!key || !document.hasFocus()) return;
  const candidates = [...node.querySelectorAll("[data-key]")];
  const wasHidden = byId("tip").hidden;
  candidates.find((each) => each.dataset.key === key)?.focus({ preventScroll: true });
  if (wasHidden) hideTip();
}

function keyed(node, key) {
  node.dataset.key = key;
  return node;
}
