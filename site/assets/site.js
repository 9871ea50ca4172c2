// Search and copy buttons. Everything else on the site works without this file.
// Outside text reaches the page only through textContent.
"use strict";

const FIRST_ROWS = 10, MORE_ROWS = 50;
const RUNNERS = /^(npx|bunx|pnpx|dlx|uvx|pipx|npm|pip3?|uv|docker|podman)(\.cmd|\.exe)?$/;
const VERBS = new Set(["run", "exec", "install", "i", "x", "tool", "add", "pull", "container", "pip", "args"]);
const NAMES_PACKAGE = /^(--from|--package|--spec)$/;
const TAKES_VALUE = /^(-[evwpu]|--(env|env-file|volume|mount|name|network|workdir|user|publish|platform|entrypoint|pull|python|with|index-url|index|registry|directory))$/;

// fold makes spellings of one name equal: letter case, full-width letters, and PyPI's separators.
const fold = (text) => text.normalize("NFKC").toLowerCase().replace(/[_.]/g, "-");

// identity reduces an address or a package specifier to the form that the index holds.
function identity(word) {
  const address = word.replace(/^(git\+)?[a-z]+:\/\/([^/@]*@)?|^git@/i, "").replace(/^www\./i, "").replace(/[?#].*/, "").replace(/\/+$/, "");
  const repository = address.match(/^github\.com[/:]([^/]+\/[^/@]+)/i);
  if (repository) return "github.com/" + repository[1].replace(/\.git$/, "");
  const listed = address.match(/^(?:npm|pypi)[^/]*\/(?:package|project)\/((?:@[^/]+\/)?[^/]+)/i);
  if (listed) return listed[1];
  if (word.includes("://")) return address;
  return address.replace(/^(npm|pypi):|^docker\.io\//i, "").replace(/(?!^)(@|[=<>~]=|\[).*|:[^/]*$/, "");
}

// launched finds what a command line would run.
function launched(words) {
  const start = words.findIndex((word) => RUNNERS.test(word.split(/[\\/]/).pop()));
  if (start < 0) return undefined;
  const rest = words.slice(start + 1);
  // "npm audit" or "docker logs" is a search for words, not a command that names a server.
  if (/^(npm|pip3?|uv|docker|podman)$/.test(words[start]) && !VERBS.has(rest[0])) return undefined;
  for (let i = 0; i < rest.length; i++) {
    const [flag, value] = rest[i].split(/=(.*)/);
    if (NAMES_PACKAGE.test(flag) || (flag === "-p" && words[start].startsWith("npx"))) return value ?? rest[i + 1];
    if (TAKES_VALUE.test(rest[i])) i++;
    else if (!rest[i].startsWith("-") && !VERBS.has(rest[i])) return rest[i];
  }
  return undefined;
}

// parse reads what was typed. Of a pasted command, address or client configuration it keeps only the
// package or the address, so that a token pasted along with it never reaches the page's own address.
function parse(typed) {
  const words = typed.split(/["']\s*:|[\s"',{}]+/).map((word) => word.replace(/^[[\]]+$/, "")).filter(Boolean);
  const address = words.find((word) => /^(git\+)?[a-z]+:\/\/./i.test(word));
  let target = launched(words);
  if (!target || /^mcp-(remote|proxy)(@|$)/.test(target)) target = address ?? target;
  const text = target ? identity(target) : words.length === 1 ? identity(words[0]) : words.filter((word) => !word.includes("=")).join(" ");
  return { text: text.slice(0, 300), pasted: Boolean(target) };
}

// publisherOf is empty when none is proved.
function publisherOf(index, i) {
  if (index.proof[i] < 0) return "";
  const namespace = index.text[i].slice(0, index.text[i].indexOf("/")).toLowerCase();
  return index.publishers[i] ?? (namespace.startsWith("io.github.") ? "github.com/" + namespace.slice(10) : namespace.split(".").reverse().join("."));
}

// prepare turns the index's columns into rows, the best known first.
function prepare(index) {
  const order = [...index.text.keys()].sort((a, b) => index.rank[b] - index.rank[a]);
  const rows = order.map((i) => {
    const folded = fold(index.text[i] + "\t" + publisherOf(index, i));
    const title = folded.indexOf("\t", folded.indexOf("\t") + 1);
    return { i, folded, title, keys: folded.indexOf("\t", title + 1) };
  });
  return { ...index, rows, narrowed: [{ text: "", rows }] };
}

// containing returns the rows that hold every word of a text. Typing adds to the text, so it looks only
// among the rows that held the beginning, and keeps those for when a letter is taken back.
function containing(index, text) {
  while (!text.startsWith(index.narrowed.at(-1).text)) index.narrowed.pop();
  const before = index.narrowed.at(-1);
  if (before.text === text) return before.rows;
  const words = text.split(" ").slice(before.text.split(" ").length - 1);
  const rows = words.reduce((left, word) => left.filter((row) => row.folded.includes(word)), before.rows);
  index.narrowed.push({ text, rows });
  return rows;
}

// find returns the positions of matching servers: exact identities, then names and titles, then the rest.
function find(index, query, { verdict, kind, publisher }) {
  const text = fold(query.text);
  const words = text.split(" ");
  const wantedVerdict = index.verdicts.indexOf(verdict);
  const wantedKind = kind ? 1 << index.kinds.indexOf(kind) : -1;
  const wantedProof = index.proofs.indexOf(publisher);
  const asName = text + "\t", asKey = "\t" + asName;
  const mayBeExact = words.length === 1 && text.length > 1;
  const exact = [], named = [], rest = [];
  for (const { i, folded, title, keys } of containing(index, text)) {
    if ((verdict && index.verdict[i] !== wantedVerdict) || !(index.kind[i] & wantedKind) || (publisher && index.proof[i] !== wantedProof)) continue;
    if (mayBeExact && (folded.startsWith(asName) || folded.includes(asKey, keys))) exact.push(i);
    else (words.every((word) => folded.indexOf(word) < title) ? named : rest).push(i);
  }
  if (query.pasted && exact.length) return { hits: exact, similar: false };
  return { hits: exact.concat(named, rest), similar: query.pasted };
}

function element(tag, text, className) {
  const node = document.createElement(tag);
  node.textContent = text;
  if (className) node.className = className;
  return node;
}

function setUpSearch(form) {
  const [status, found, results, more, browse] = ["status", "found", "results", "more", "browse"].map((id) => document.getElementById(id));
  const { q, verdict, kind, publisher } = form.elements;
  const filters = () => ({ verdict: verdict.value, kind: kind.value, publisher: publisher.value });
  const hint = status.textContent;
  const label = (select, value) => [...select.options].find((option) => option.value === value).text;
  let index, loading, hits = [];

  function row(i) {
    const [name, title, description] = index.text[i].split("\t");
    const folder = "servers/" + (index.slugs[i] ?? name) + "/";
    const link = element("a", title.trim() || name);
    link.href = index.page[i] ? form.getAttribute("action") + folder : form.dataset.root + folder + "evidence.json";
    const standing = index.verdicts[index.verdict[i]];
    const tag = element("span", label(verdict, standing), "tag " + standing);
    if (index.score[i] >= 0) tag.append(" ", element("b", index.score[i]));
    const labels = index.kinds.filter((_, bit) => index.kind[i] & (1 << bit)).map((id) => label(kind, id));
    if (index.critical.includes(i)) labels.unshift(status.dataset.critical);
    if (!index.page[i]) labels.push(status.dataset.record);
    const [item, names, by] = [element("li", ""), element("div", ""), publisherOf(index, i)];
    names.append(element("code", link.textContent === name ? "" : name), " ",
      element("i", by && status.dataset[index.proofs[index.proof[i]] === "gateway" ? "gateway" : "by"].replace("{name}", () => by)));
    item.append(link, tag, names, element("p", description), element("small", labels.join(" · ")));
    return item;
  }

  function showUpTo(count) {
    results.append(...hits.slice(results.children.length, count).map(row));
    more.hidden = count >= hits.length;
  }

  function load() {
    loading ??= fetch(form.dataset.root + "search.json")
      .then((response) => response.json())
      .then((data) => { index = prepare(data); update(); })
      .catch(() => { loading = undefined; browse.hidden = false; status.textContent = status.dataset.failed; });
  }

  function update() {
    const query = parse(q.value);
    const chosen = Object.entries({ q: query.text, ...filters() }).filter(([, value]) => value);
    const search = chosen.length ? "?" + new URLSearchParams(chosen) : "";
    for (const link of document.querySelectorAll(".language")) link.search = search;
    browse.hidden = Boolean(search);
    found.hidden = !search || !index;
    if (found.hidden) {
      status.textContent = search ? status.dataset.loading : hint;
      if (search) load();
    } else {
      show(query);
    }
    // Last, since a browser may refuse too many of these in a row.
    if (search !== location.search) history.replaceState(null, "", location.pathname + search);
  }

  function show(query) {
    const answer = find(index, query, filters());
    // Laying rows out costs more than finding them, so those that stay in place are left alone.
    let same = 0;
    while (same < Math.min(FIRST_ROWS, hits.length) && hits[same] === answer.hits[same]) same++;
    while (results.children.length > same) results.lastChild.remove();
    hits = answer.hits;
    showUpTo(FIRST_ROWS);
    const values = { "{count}": hits.length.toLocaleString("en"), "{name}": query.text };
    status.textContent = status.dataset[!hits.length ? "none" : answer.similar ? "similar" : "found"].replace(/{\w+}/g, (name) => values[name]);
  }

  const initial = new URLSearchParams(location.search);
  for (const field of [q, verdict, kind, publisher]) field.value = initial.get(field.name) ?? field.value;
  for (const select of [verdict, kind, publisher]) select.selectedIndex = Math.max(select.selectedIndex, 0);
  form.addEventListener("input", update);
  form.addEventListener("submit", (event) => { event.preventDefault(); results.querySelector("a")?.focus(); });
  q.addEventListener("focus", load);
  more.addEventListener("click", () => {
    const shown = results.children.length;
    showUpTo(shown + MORE_ROWS);
    results.children[shown].querySelector("a").focus();
  });
  update();
}

function setUpCopy(aside) {
  for (const figure of aside.querySelectorAll("figure")) {
    const button = element("button", aside.dataset.copy);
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

function openLinkedCheck() {
  const target = document.getElementById(location.hash.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
}

document.querySelectorAll("#search").forEach(setUpSearch);
document.querySelectorAll("[data-copy]").forEach(setUpCopy);
document.querySelector(".quick")?.addEventListener("formdata", ({ formData }) => formData.set("q", parse(formData.get("q")).text));
// On the 404 page, the missing server's name becomes the search.
document.querySelectorAll("#lookup").forEach((link) => {
  const slug = location.pathname.match(/\/servers\/(.+?)(--[0-9a-f]{12})?\/?$/)?.[1];
  if (slug) link.search = new URLSearchParams({ q: slug });
});
addEventListener("hashchange", openLinkedCheck);
openLinkedCheck();
