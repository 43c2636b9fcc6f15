"use strict";
// Filters, search and paging. Without this script the page shows everything, and it always prints everything.

function setUpFilters(bar) {
  const list = document.getElementById(bar.dataset.list);
  const entries = [...list.children];
  const texts = entries.map((entry) => entry.textContent.toLowerCase());
  const search = bar.querySelector("input");
  const menus = [...bar.querySelectorAll("select")];
  const more = Object.assign(document.createElement("button"), { type: "button", className: "more" });
  let most = Number(bar.dataset.page);
  let matching = entries;

  function update() {
    const words = search.value.toLowerCase().split(/\s+/);
    matching = entries.filter(
      (entry, at) =>
        menus.every((menu) => !menu.value || entry.dataset[menu.name] === menu.value) &&
        words.every((word) => texts[at].includes(word)),
    );
    const shown = new Set(matching.slice(0, most));
    for (const entry of entries) entry.classList.toggle("filtered-out", !shown.has(entry));
    bar.querySelector("output").textContent = `Showing ${shown.size} of ${entries.length}`;
    more.hidden = matching.length <= most;
    more.textContent = `Show all ${matching.length} ${bar.dataset.noun}`;
  }

  for (const menu of menus) {
    const values = new Set(entries.map((entry) => entry.dataset[menu.name]));
    for (const value of values) menu.add(new Option(value, value));
  }
  bar.addEventListener("input", update);
  more.addEventListener("click", () => {
    const next = matching[most];
    most = Infinity;
    update();
    next.tabIndex = -1;
    next.focus();
  });
  list.addEventListener("reveal", () => {
    for (const control of [search, ...menus]) control.value = "";
    most = Infinity;
    update();
  });
  list.after(more);
  bar.hidden = entries.length < 2;
  update();
}

function reveal(hash) {
  const check = document.getElementById(hash.slice(1));
  if (!check?.matches(".check")) return;
  if (check.matches(".filtered-out")) check.parentElement.dispatchEvent(new Event("reveal"));
  check.open = true;
  check.scrollIntoView();
}

function showStatus(status) {
  const bar = document.querySelector("#checks .filters");
  for (const control of bar.querySelectorAll("input, select")) control.value = control.name === "status" ? status : "";
  bar.dispatchEvent(new Event("input"));
}

async function copyVerdict(button) {
  const verdict = document.querySelector(".verdict");
  try {
    await navigator.clipboard.writeText([...verdict.children].map((part) => part.textContent).join("\n\n"));
    button.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(verdict);
    button.textContent = "Selected: copy it with your keyboard";
  }
}

const copy = document.getElementById("copy");
copy.hidden = false;
copy.addEventListener("click", () => copyVerdict(copy));
for (const link of document.querySelectorAll(".tally a")) {
  link.addEventListener("click", () => showStatus(link.dataset.status));
}
document.querySelectorAll(".filters").forEach(setUpFilters);
for (const link of document.links) link.addEventListener("click", () => reveal(link.hash));
addEventListener("hashchange", () => reveal(location.hash));
reveal(location.hash);

let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint.push(...document.querySelectorAll("details:not([open])"));
  for (const details of openedForPrint) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of openedForPrint) details.open = false;
  openedForPrint = [];
});
