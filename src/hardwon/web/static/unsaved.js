// What was typed into a rule's form, kept in this tab until the server says that it is saved.
// A key names the project as well as the draft, since two projects may be served on one port in turn.

const stored = (key) => JSON.parse(sessionStorage.getItem(key) ?? "{}");
const shownIn = (form) => JSON.parse(form.elements.shown.value);

export const typed = (key) => stored(key).edits ?? {};
export const clashes = (form) => stored(form.dataset.clashes);
export const forget = (key) => sessionStorage.removeItem(key);

function keep(form, edits) {
  sessionStorage.setItem(form.dataset.unsaved, JSON.stringify({ edits, shown: shownIn(form) }));
}

// Only what differs from the stored rule is kept, so that someone else's change to another field still shows.
export function remember(form, field) {
  const { [field.name]: _, ...others } = typed(form.dataset.unsaved);
  keep(form, field.value === (shownIn(form)[field.name] ?? "") ? others : { ...others, [field.name]: field.value });
}

// Sets aside the edits of boxes that someone else has changed since, as `web.editor` does for a form that is posted.
export function setClashesAside(form) {
  const key = form.dataset.unsaved;
  const [{ edits = {}, shown: old = {} }, now] = [stored(key), shownIn(form)];
  const isOfEntry = (name) => form.dataset.entryBoxes.split(" ").includes(name.split(".")[0]);
  const names = Object.keys({ ...old, ...now });
  const changed = names.filter((name) => (old[name] ?? "") !== (now[name] ?? ""));
  const areMoved = changed.some(isOfEntry) && names.some((name) => name.includes("."));
  const aside = clashes(form);
  for (const name of Object.keys(edits).filter((name) => changed.includes(name) || (areMoved && isOfEntry(name)))) {
    if (edits[name] !== (now[name] ?? "")) aside[name] = edits[name];
    delete edits[name];
  }
  sessionStorage.setItem(form.dataset.clashes, JSON.stringify(aside));
  keep(form, edits);
}

for (const key of document.querySelector("[data-saved]")?.dataset.saved.split(" ") ?? []) forget(key);
