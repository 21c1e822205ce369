// The live proof: sends a rule's form to the server, and shows the answer in place.

const running = new WeakMap(); // for each form, the addresses that have not answered yet
const sent = (form) => String(new URLSearchParams(new FormData(form)));

export function reveal(element) {
  for (let part = element; (part = part.parentElement.closest("details")); ) part.open = true;
}

// A problem with one field is shown beside that field.
function placeProblem(form, problem) {
  form.querySelector(".problem[data-field]")?.remove();
  form.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
  if (!problem) return;
  const field = form.elements[problem.dataset.field];
  field.setAttribute("aria-invalid", true);
  field.after(problem);
  reveal(field);
}

function showFailure(form, text) {
  const problem = Object.assign(document.createElement("p"), { className: "problem", role: "alert", textContent: text });
  form.querySelector("[data-live=proof]").replaceChildren(problem);
}

async function ask(form, address) {
  const body = sent(form);
  const response = await fetch(address, { method: "POST", body: new URLSearchParams(body) }).catch(() => null);
  const text = await response?.text();
  if (body !== sent(form)) return ask(form, address); // more was typed meanwhile
  if (!response) return showFailure(form, "The dashboard does not answer. Is it still running?");
  const answer = new DOMParser().parseFromString(text, "text/html");
  if (!response.ok) return showFailure(form, (answer.querySelector("[role=alert]") ?? answer.body).textContent);
  placeProblem(form, answer.querySelector(".problem[data-field]"));
  for (const place of form.querySelectorAll("[data-live]")) {
    const fresh = answer.querySelector(`[data-live=${place.dataset.live}]`);
    if (fresh.innerHTML !== place.innerHTML) place.replaceChildren(...fresh.childNodes);
  }
}

// A quick proof replays only the latest calls. A form has one request of each sort under way, since a full one is slow.
export async function prove(form, { quick = false } = {}) {
  const address = form.dataset.proof + (quick ? "?quick=1" : "");
  const addresses = running.get(form) ?? running.set(form, new Set()).get(form);
  if (addresses.has(address)) return;
  addresses.add(address);
  await ask(form, address).finally(() => addresses.delete(address));
}
