// The search form: what is asked, what is shown, and what the address keeps of it.
import { misspelt, packagesOf } from "./near.js";
import { fill, painter } from "./results.js";
import { findWords, matchedKey, prepare } from "./words.js";

const FIRST_ROWS = 10, MORE_ROWS = 50, MAX_WORDS_LENGTH = 300, MAX_TITLE = 59;
// CODE matches what is in commands and configs, and not in names.
const CODE = /[{}=\n\\`$]|(^|\s)--?[a-z]|:\/\//i;

// once remembers what a function has fetched for each argument, unless it failed.
function once(get) {
  const known = new Map();
  return (key) => {
    if (!known.has(key)) known.set(key, get(key).catch((error) => { known.delete(key); throw error; }));
    return known.get(key);
  };
}

// find answers a text. Its query is what may go into the address: identities, or words that are public since a server holds them.
async function find(index, text, load) {
  if (/[^\p{L}\p{N}]/u.test(text)) {
    const { identities, findSubjects } = await import("./subjects.js");
    const ids = identities(text), answer = ids.length && await findSubjects(index, ids, load);
    if (answer && (answer.matches || !index.named.has(text))) return answer;
  }
  if (CODE.test(text) || text.length > MAX_WORDS_LENGTH) return { query: "", servers: [], untraced: true };
  let servers = findWords(index, text);
  // The index has only the beginning of a long title.
  if (!servers.length && text.length > MAX_TITLE) servers = findWords(index, text = text.slice(0, MAX_TITLE));
  const near = misspelt(index, text);
  if (near.length) return { query: text, servers: servers.filter((s) => !s.keys.some((key) => near.includes(key))), notes: [{ code: "near", name: text, near }] };
  return { query: servers.length ? text : "", servers };
}

export function start(form, read) {
  const [status, notes, clear, found, results, more, browse] =
    ["status", "notes", "clear", "found", "results", "more", "browse"].map((id) => document.getElementById(id));
  const selects = [...form.querySelectorAll("select")], texts = status.dataset, paint = painter(form, texts), hint = texts.hint;
  const load = once((file) => fetch(form.dataset.root + file).then((response) => response.json()));
  const loadIndex = once(async () => {
    const index = prepare(await (await fetch(form.dataset.root + "search.json")).json());
    return { ...index, packages: packagesOf(index) };
  });
  let index, turn = 0, hits = [], hitAt, drawn = [];

  function showUpTo(count) {
    const wanted = hits.slice(0, count).map(hitAt);
    // Laying rows out costs more than finding them, so those that stay in place are left alone.
    const ids = wanted.map((hit) => [hit.server.name, hit.matched, hit.remark, hit.answer.verdict].join("\t"));
    const changed = ids.findIndex((id, i) => id !== drawn[i]), same = changed < 0 ? ids.length : changed;
    while (results.children.length > same) results.lastChild.remove();
    results.append(...wanted.slice(same).map((hit) => paint.row(hit, index.kinds)));
    drawn = ids;
    more.hidden = count >= hits.length;
  }

  function show(answer, text, { verdict, kind, publisher }, count) {
    const bit = kind ? 1 << index.kinds.indexOf(kind) : -1;
    const passes = (s, standing) => (!verdict || standing === verdict) && s.kinds & bit && (!publisher || s.proof === publisher);
    const all = answer.servers ?? answer.hits;
    hits = !verdict && !kind && !publisher ? all : all.filter(answer.servers ? (s) => passes(s, s.verdict) : (hit) => passes(hit.server, hit.answer.verdict));
    hitAt = answer.servers ? (server) => ({ server, answer: server, matched: text && matchedKey(server, text) }) : (hit) => hit;
    showUpTo(count);
    notes.replaceChildren(...(answer.notes ?? []).map(paint.warning));

    const matches = answer.servers ? hits.length : hits.filter((hit) => answer.hits.indexOf(hit) < answer.matches).length;
    const hidden = text ? (answer.matches ?? all.length) - matches : 0;
    const say = (key, n) => fill(texts[key], { count: n.toLocaleString("en") }).join("");
    const none = answer.untraced ? texts.untraced : !text ? texts.empty : answer.notes ? texts.unmatched : texts.none;
    status.textContent = [matches && say("found", matches), hidden && say(hidden === 1 ? "hidesOne" : "hides", hidden)].filter(Boolean).join(" · ") || none;
    clear.hidden = !hidden;
  }

  function remember(query, filters) {
    const chosen = Object.entries({ q: query, ...filters }).filter(([, value]) => value);
    const search = chosen.length ? "?" + new URLSearchParams(chosen) : "";
    for (const link of document.querySelectorAll(".language")) link.search = search;
    if (search !== location.search) history.replaceState(null, "", location.pathname + search);
  }

  // update answers what the form holds. place is how far down the results the reader had come.
  async function update(place) {
    const mine = ++turn, text = read().trim(), filters = Object.fromEntries(selects.map((select) => [select.name, select.value]));
    const idle = !text && !selects.some((select) => select.value);
    browse.hidden = !idle;
    if (idle || !index) [found.hidden, status.textContent] = [true, idle ? hint : texts.loading];
    found.ariaBusy = !idle;
    if (idle) return remember("", filters);
    let answer;
    try {
      answer = await find(index = await loadIndex(), text, load);
    } catch (error) {
      reportError(error);
    }
    if (mine !== turn) return;
    [found.ariaBusy, found.hidden, browse.hidden] = [false, !answer, Boolean(answer)];
    if (!answer) return void (status.textContent = texts.failed);
    show(answer, text, filters, place?.rows ?? FIRST_ROWS);
    if (place) scrollTo(0, place.top);
    // Last, since a browser may refuse too many of these in a row.
    remember(answer.query, filters);
  }

  const keepPlace = () => history.replaceState({ rows: results.children.length, top: scrollY }, "");
  form.addEventListener("input", () => update());
  form.addEventListener("submit", () => results.querySelector("a")?.focus());
  results.addEventListener("click", keepPlace);
  more.addEventListener("click", () => {
    const shown = results.children.length;
    showUpTo(shown + MORE_ROWS);
    results.children[shown].querySelector("a").focus();
    keepPlace();
  });
  clear.addEventListener("click", async () => {
    for (const select of selects) select.value = "";
    await update();
    results.querySelector("a")?.focus();
  });
  loadIndex().catch(() => {}); // a search says so, and tries again
  update(history.state);
}
