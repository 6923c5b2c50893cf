// Small helpers. Names reach the page as text or attribute values, never as markup.

export const byId = (id) => document.getElementById(id);

export function setText(element, text) {
  if (element.textContent !== (text ?? "")) element.textContent = text ?? "";
}

export function setLabel(button, label, icon) {
  button.setAttribute("aria-label", label);
  button.title = label;
  const use = button.querySelector("use");
  if (icon && use.getAttribute("href") !== `#i-${icon}`) use.setAttribute("href", `#i-${icon}`);
}

export function clock(seconds) {
  const whole = Math.floor(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const padded = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(whole % 60)}`;
}

export const titleOf = (item) => (item.version ? `${item.name} (${item.version})` : item.name);

/** Show one element per record. Those that stay are kept, and so are focus and scrolling. */
export function reconcile(list, templateId, records, keyOf, fill) {
  const focused = list.contains(document.activeElement) ? document.activeElement : null;
  const keys = new Set(records.map(keyOf));
  const kept = new Map();
  for (const element of [...list.children]) {
    if (keys.has(element.dataset.key)) kept.set(element.dataset.key, element);
    else element.remove();
  }
  records.forEach((record, place) => {
    const element =
      kept.get(keyOf(record)) ?? byId(templateId).content.firstElementChild.cloneNode(true);
    element.dataset.key = keyOf(record);
    fill(element, record);
    if (list.children[place] !== element) list.insertBefore(element, list.children[place] ?? null);
  });
  if (focused?.isConnected && focused !== document.activeElement) focused.focus();
}

export function say(text) {
  byId("spoken").textContent = text;
}
