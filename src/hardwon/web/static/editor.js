// The forms that edit a rule or a proposal. They also work without this script, by reloading the page.

import { prove, reveal } from "./proof.js";
import { clashes, forget, remember, setClashesAside, typed } from "./unsaved.js";

// In ms after the last keystroke: until the quick proof, and until the one over all calls and tracked files.
const PAUSE = 200;
const REST = 1200;
const forms = [...document.querySelectorAll("form[data-proof]")];

function addEntry(form) {
  const blank = form.querySelector("template");
  blank.insertAdjacentHTML("beforebegin", blank.innerHTML.replaceAll("{n}", form.querySelectorAll(".entry").length));
  return blank.previousElementSibling;
}

function showUnsaved(form) {
  const names = Object.keys(typed(form.dataset.unsaved));
  form.querySelector(".unsaved").hidden = names.every((name) => name.startsWith("try_"));
}

function showClashes(form) {
  const [notice, found] = [form.querySelector(".clashes"), Object.entries(clashes(form))];
  notice.querySelector("button").addEventListener("click", () => {
    forget(form.dataset.clashes);
    notice.hidden = true;
  });
  if (!found.length) return;
  const blocks = found.map(([name, text]) => Object.assign(document.createElement("pre"), { textContent: `${name}: ${text}` }));
  notice.querySelector("div").replaceChildren(...blocks);
  notice.hidden = false;
  reveal(notice);
}

// The fields of a later entry are named like `command.2`.
function restore(form) {
  setClashesAside(form);
  showClashes(form);
  const missing = Object.entries(typed(form.dataset.unsaved)).filter(([name, value]) => form.elements[name]?.value !== value);
  for (const [name, value] of missing) {
    while (form.querySelectorAll(".entry").length <= Number(name.split(".")[1])) addEntry(form);
    form.elements[name].value = value;
    reveal(form.elements[name]);
  }
  showUnsaved(form);
}

function watch(form) {
  let timers = [];
  for (const one of form.querySelectorAll("[data-without-script]")) one.hidden = true;
  form.addEventListener("input", ({ target }) => {
    if (target.name === "replace") return;
    remember(form, target);
    showUnsaved(form);
    timers.forEach(clearTimeout);
    timers = [setTimeout(prove, PAUSE, form, { quick: true }), setTimeout(prove, REST, form)];
  });
  // Whoever opens a folded part means to type there, and not to press a shortcut.
  form.addEventListener("click", (event) => {
    const part = event.target.closest("summary")?.parentElement;
    if (!part || part.open) return;
    event.preventDefault();
    part.open = true;
    [...part.querySelectorAll("textarea")].find((box) => box.checkVisibility())?.focus();
  });
  form.querySelector(".unsaved button").addEventListener("click", () => {
    forget(form.dataset.unsaved);
    location.assign(location.pathname + location.search);
  });
  form.addEventListener("submit", (event) => {
    const action = event.submitter?.value;
    if (action !== "add" && action !== "test") return sessionStorage.setItem("place", forms.indexOf(form));
    event.preventDefault();
    if (action === "add") addEntry(form).querySelector("textarea").focus();
    else prove(form);
  });
}

forms.forEach(watch);
forms.forEach(restore);

// After a decision in the inbox, the proposal that has moved up into its place is next.
const stops = forms.filter((form) => form.matches("[data-stop]"));
const place = Math.min(Number(sessionStorage.getItem("place")), stops.length - 1);
const [hasDecided, itemPlace] = [sessionStorage.getItem("place") !== null, Number(sessionStorage.getItem("item"))];
for (const key of ["place", "item"]) sessionStorage.removeItem(key);
document.querySelector("#pending form")?.addEventListener("submit", ({ submitter, target }) => {
  sessionStorage.setItem("item", Math.max(0, [...target.querySelectorAll("[data-stop]")].indexOf(submitter.closest("[data-stop]"))));
});
const item = location.hash === "#pending" && [...document.querySelectorAll("#pending [data-stop]")];
const current = document.querySelector("[autofocus]") ?? (item?.length ? item[Math.min(itemPlace, item.length - 1)] : stops[place]);
current?.focus({ preventScroll: current === stops[0] && !hasDecided && !current.autofocus });

// The page came with quick proofs, of what is stored.
for (const form of forms.toSorted((a, b) => b.matches(":focus") - a.matches(":focus"))) await prove(form);
