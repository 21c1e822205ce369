// What was typed into a rule's form, kept in this tab until the server says that it is saved.
// A key names the project as well as the draft, since two projects may be served on one port in turn.

export const typed = (key) => JSON.parse(sessionStorage.getItem(key) ?? "{}");

export const forget = (key) => sessionStorage.removeItem(key);

// Only what differs from the stored rule is kept, so that someone else's change to another field still shows.
export function remember(form, field) {
  const { [field.name]: _, ...others } = typed(form.dataset.unsaved);
  const stored = JSON.parse(form.elements.shown.value)[field.name] ?? "";
  const changes = field.value === stored ? others : { ...others, [field.name]: field.value };
  sessionStorage.setItem(form.dataset.unsaved, JSON.stringify(changes));
}

for (const key of document.querySelector("[data-saved]")?.dataset.saved.split(" ") ?? []) forget(key);
