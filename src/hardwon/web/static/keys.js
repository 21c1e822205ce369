// Keyboard shortcuts. An element with data-key answers to that key; j and k move between those with data-stop.

import { reveal } from "./proof.js";

const stops = [...document.querySelectorAll("[data-stop]")];
const FIELDS = "input:not([type=checkbox]), textarea, select";

function move(from, step) {
  const next = stops[Math.min(Math.max(stops.indexOf(from) + step, 0), stops.length - 1)];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

// A key that belongs to a stop works only on the one that has the focus, or on all that are selected in its list.
function answering(key, stop, list) {
  if (key === "*") return list?.querySelector("[data-all]");
  const bulk = [...(list?.querySelectorAll("[data-bulk-key]") ?? [])].find((one) => one.dataset.bulkKey === key);
  if (bulk && list.querySelector("[name^=tick-]:checked")) return bulk;
  const found = [...document.querySelectorAll("[data-key]")].filter((one) => one.dataset.key === key);
  if (key === "x" && list) return stop?.querySelector("[type=checkbox]") ?? stop?.parentElement.querySelector("[type=checkbox]");
  return found.find((one) => [null, stop].includes(one.closest("[data-stop]")) && one.type !== "checkbox");
}

function press(element) {
  reveal(element);
  if (!element.matches(FIELDS)) return element.click();
  element.focus();
  element.setSelectionRange?.(element.value.length, element.value.length);
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing || event.altKey || event.ctrlKey || event.metaKey) return;
  const stop = event.target.closest("[data-stop]");
  if (event.target.matches(FIELDS)) {
    if (event.key === "Escape") stop ? stop.focus() : event.target.blur();
    return;
  }
  const element = answering(event.key, stop, event.target.closest("[data-list]"));
  if (event.key === "j" || event.key === "k") move(stop, event.key === "j" ? 1 : -1);
  else if (element && stop?.contains(element) && !isInView(stop)) stop.scrollIntoView({ block: "nearest" }); // look first
  else if (element && !event.repeat) press(element); // a key held down must not decide on the next proposal too
  else return;
  event.preventDefault();
});

document.querySelector(".keys").hidden = false;
for (const choice of document.querySelectorAll(".filters select")) {
  choice.addEventListener("change", () => choice.form.requestSubmit());
}
// After Back, a browser may restore the choices that led away from this page. They must agree with the list.
addEventListener("pageshow", () => document.querySelector(".filters")?.reset());

// The cookie has the token by now, so it need not stay in the address or the history.
const address = new URL(location);
for (const name of ["token", "done"]) address.searchParams.delete(name);
history.replaceState(null, "", address);
