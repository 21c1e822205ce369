// The inbox: a draft's backtest follows its fields, and what is typed outlasts a decision on another proposal.

const PAUSE = 200; // ms after the last keystroke
const forms = [...document.querySelectorAll("form[data-backtest]")];

async function tried(form) {
  const place = form.querySelector(".backtest");
  const sent = new URLSearchParams(new FormData(form));
  const response = await fetch(form.dataset.backtest, { method: "POST", body: sent }).catch(() => null);
  const text = await response?.text();
  if (String(sent) !== String(new URLSearchParams(new FormData(form)))) return tried(form); // typed on meanwhile
  const answer = new DOMParser().parseFromString(text ?? "The dashboard does not answer. Is it still running?", "text/html");
  const trouble = Object.assign(document.createElement("p"), { className: "problem" });
  trouble.textContent = (answer.querySelector("[role=alert]") ?? answer.body).textContent;
  place.replaceChildren(...(response?.ok ? answer.body.childNodes : [trouble]));
  const wrong = place.querySelector("[data-field]")?.dataset.field;
  for (const field of form.querySelectorAll("textarea")) field.setAttribute("aria-invalid", field.name === wrong);
}

// One request a draft at a time, since a backtest over a long history takes a while.
async function backtest(form) {
  const place = form.querySelector(".backtest");
  if (place.getAttribute("aria-busy") === "true") return;
  place.setAttribute("aria-busy", true);
  await tried(form).finally(() => place.setAttribute("aria-busy", false));
}

const typedIn = (form) => JSON.parse(sessionStorage.getItem(form.id) ?? "{}");

function watch(form) {
  let timer;
  form.querySelector("[data-without-script]").hidden = true;
  form.addEventListener("input", ({ target }) => {
    if (["other", "replace"].includes(target.name)) return;
    sessionStorage.setItem(form.id, JSON.stringify({ ...typedIn(form), [target.name]: target.value }));
    clearTimeout(timer);
    timer = setTimeout(backtest, PAUSE, form);
  });
  form.addEventListener("submit", () => {
    sessionStorage.removeItem(form.id); // the server has it now, and a merge may change it
    sessionStorage.setItem("place", forms.indexOf(form));
  });
}

// Whether anything typed earlier had to be put back.
function restore(form) {
  const missing = Object.entries(typedIn(form)).filter(([name, value]) => form.elements[name].value !== value);
  for (const [name, value] of missing) {
    form.elements[name].value = value;
    form.elements[name].closest("details")?.setAttribute("open", "");
  }
  return missing.length > 0;
}

forms.forEach(watch);
const due = forms.filter((form) => restore(form) || form.querySelector("[data-partial]"));

// After a decision, the proposal that has moved up into its place is next.
const place = Math.min(Number(sessionStorage.getItem("place")), forms.length - 1);
sessionStorage.removeItem("place");
const current = document.querySelector("[autofocus]") ?? forms[place];
current?.focus({ preventScroll: current === forms[0] });

due.sort((a, b) => b.matches(":focus") - a.matches(":focus"));
for (const form of due) await backtest(form);
