// What every page does. All but search works without scripts, and search's are loaded when it is first used.
"use strict";

// The header's box hands its text to the search through the tab's storage: it may hold a key, which no address may.
const HANDED = "search";

// reader returns a function that gives a box's text, with the line ends that pasting into it has lost.
function reader(box) {
  let pasted = "";
  box.addEventListener("paste", (event) => { pasted = event.clipboardData.getData("text"); });
  box.addEventListener("drop", (event) => { pasted = event.dataTransfer.getData("text"); });
  return (text) => {
    if (text) box.value = (pasted = text).replace(/[\r\n]+/g, " ");
    return pasted.includes("\n") && box.value.replace(/\s/g, "") === pasted.replace(/\s/g, "") ? pasted : box.value;
  };
}

function setUpHeader(form) {
  const read = reader(form.querySelector("input"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    try {
      sessionStorage.setItem(HANDED, read());
    } finally {
      location.assign(form.action);
    }
  });
}

function takeHanded() {
  try {
    const text = sessionStorage.getItem(HANDED);
    sessionStorage.removeItem(HANDED);
    return text;
  } catch {
    return null; // storage is turned off
  }
}

function setUpSearch(form) {
  const [box, status] = [document.getElementById("q"), document.getElementById("status")];
  const read = reader(box), asked = new URLSearchParams(location.search);
  read(takeHanded() || asked.get("q") || history.state?.words);
  for (const select of form.querySelectorAll("select")) {
    select.value = asked.get(select.name) ?? "";
    select.selectedIndex = Math.max(select.selectedIndex, 0);
  }
  let started;
  const start = () => {
    started ??= import("./search.js").then((search) => search.start(form, read), () => {
      started = undefined;
      status.textContent = status.dataset.failed;
    });
  };
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("focusin", start);
  form.addEventListener("input", start);
  if ([...form.elements].some((field) => field.value) || document.activeElement === box) start();
}

function setUpCopy(aside) {
  for (const figure of aside.querySelectorAll("figure")) {
    const button = document.createElement("button");
    button.textContent = aside.dataset.copy;
    button.setAttribute("aria-live", "polite");
    button.addEventListener("click", async () => {
      const text = figure.querySelector("pre");
      try {
        await navigator.clipboard.writeText(text.textContent);
        button.textContent = aside.dataset.copied;
        setTimeout(() => { button.textContent = aside.dataset.copy; }, 2000);
      } catch {
        getSelection().selectAllChildren(text); // no clipboard here: leave it ready to copy by hand
      }
    });
    figure.querySelector("figcaption").append(button);
  }
}

function openLinkedPart() {
  const target = document.getElementById(location.hash.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
}

document.querySelectorAll(".quick").forEach(setUpHeader);
document.querySelectorAll("#search").forEach(setUpSearch);
document.querySelectorAll("[data-copy]").forEach(setUpCopy);
// On the 404 page, the missing server's name becomes the search.
document.querySelectorAll("#lookup").forEach((link) => {
  const slug = location.pathname.match(/\/servers\/(.+?)(--[0-9a-f]{12})?\/?$/)?.[1];
  if (slug) link.search = new URLSearchParams({ q: slug });
});
addEventListener("hashchange", openLinkedPart);
openLinkedPart();
