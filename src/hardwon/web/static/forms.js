// What all forms share: one submission for a double click, and selecting in lists.

let isLeaving = false;
addEventListener("pageshow", () => (isLeaving = false));
document.addEventListener("submit", (event) => {
  if (isLeaving) event.preventDefault();
  else isLeaving = !event.defaultPrevented;
  setTimeout(() => (isLeaving = false), 5000); // the person may have stopped the page from loading
});
// The second click can also land on the next page, on a button in the same place.
document.addEventListener("click", (event) => event.detail > 1 && event.target.closest("button") && event.preventDefault());

for (const part of document.querySelectorAll("[data-needs-script]")) part.hidden = false;
for (const all of document.querySelectorAll("[data-all]")) {
  all.addEventListener("change", () => {
    for (const box of all.form.querySelectorAll("[name^=tick-]")) box.checked = all.checked;
  });
}

// The page does not wait for the verdicts. The rows keep their order, so that none moves under the pointer.
const list = document.querySelector("#verdicts[data-pending]");
const answer = list && (await fetch("/verdicts", { method: "POST" }).catch(() => null));
if (answer?.ok) {
  const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
  for (const row of list.children) {
    const box = fresh.querySelector(`[name=${row.querySelector("input").name}]`);
    if (box) row.querySelector(".verdict").replaceWith(box.parentElement.querySelector(".verdict"));
  }
}
