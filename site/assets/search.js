// The search form: what is asked, what is shown, and what the address keeps of it.
import { misspelt, packagesOf, readings } from "./near.js";
import { fill, painter } from "./results.js";
import { findWords, matchedKey, prepare } from "./words.js";

const FIRST_ROWS = 10, MORE_ROWS = 50, MAX_WORDS_LENGTH = 300, MAX_TITLE = 59;
// CODE matches what is in commands, configs and paths, and not in names.
const CODE = /[{}=\n\\`$]|(^|\s)(--?[a-z]|[.~]+\/)|:\/\//i;

const isPlain = (text) => text.split(/[\s-]+/).every((word) => /^\p{L}{1,20}\d{0,2}$/u.test(word));

// once remembers what a function has fetched for each argument, unless it failed.
function once(get) {
  const known = new Map();
  return (key) => {
    if (!known.has(key)) known.set(key, get(key).catch((error) => { known.delete(key); throw error; }));
    return known.get(key);
  };
}

// find answers a text. Its query is what may go into the address: identities, or words that are public since a server holds them.
// Its matches are servers, or hits, which hold a server and the answer for one subject. Its others are hits that are no match.
async function find(index, text, load) {
  if (/[^\p{L}\p{N}]/u.test(text)) {
    const answer = await (await import("./subjects.js")).findSubjects(index, [text], load);
    if (answer && (answer.matches.length || !index.named.has(text))) return answer;
  }
  if (CODE.test(text) || text.length > MAX_WORDS_LENGTH) return { query: "", matches: [], untraced: true };
  let servers = findWords(index, text);
  // The index has only the beginning of a long title.
  if (!servers.length && text.length > MAX_TITLE) servers = findWords(index, text = text.slice(0, MAX_TITLE));
  const near = misspelt(index, text);
  if (near.length) return { query: text, matches: servers.filter((s) => !s.keys.some((key) => near.includes(key))), notes: [{ code: "near", name: text, near }] };
  const keys = index.named.has(text) ? [] : readings(text).filter((key) => index.naming.has(key));
  if (keys.length) return { ...await findNamed(index, keys, servers, load), query: text };
  return servers.length ? { query: text, matches: servers } : { query: "", matches: [], words: isPlain(text) ? text : undefined };
}

// findNamed puts the answers for some subjects before other servers. A listing that only names one must not lend it a verdict.
async function findNamed(index, keys, servers, load) {
  const { matches = [], notes } = await (await import("./subjects.js")).findSubjects(index, keys, load) ?? {};
  const answering = new Set(matches.map((hit) => hit.server)), naming = new Map(keys.flatMap((key) => index.naming.get(key).map((s) => [s, key])));
  const others = [...naming].filter(([server]) => !answering.has(server)).map(([server, matched]) => ({ server, matched, answer: {}, remark: "names" }));
  return { matches: matches.concat(servers.filter((s) => !answering.has(s) && !naming.has(s))), others, notes };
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
    const passing = (all) => verdict || kind || publisher ? all.filter((m) => passes(m.server ?? m, (m.answer ?? m).verdict)) : all;
    const passed = passing(answer.matches);
    hits = answer.others ? passed.concat(passing(answer.others)) : passed;
    hitAt = (m) => m.server ? m : { server: m, answer: m, matched: text && matchedKey(m, text), remark: "lists" };
    showUpTo(count);
    notes.replaceChildren(...(answer.notes ?? []).map(paint.warning));

    const matches = passed.length, hidden = text ? answer.matches.length - matches : 0;
    const say = (key, n) => fill(texts[key], { count: n.toLocaleString("en") }).join("");
    const none = answer.untraced ? texts.untraced : !text ? texts.empty : answer.notes ? texts.unmatched : texts.none;
    status.textContent = [matches && say("found", matches), hidden && say(hidden === 1 ? "hidesOne" : "hides", hidden)].filter(Boolean).join(" · ") || none;
    clear.hidden = !hidden;
  }

  // Words that no server holds stay out of the address, and so from the host. The tab keeps them for a reload.
  function remember({ query, words }, filters) {
    const chosen = Object.entries({ q: query, ...filters }).filter(([, value]) => value);
    const search = chosen.length ? "?" + new URLSearchParams(chosen) : "";
    for (const link of document.querySelectorAll(".language")) link.search = search;
    if (search !== location.search || words !== history.state?.words) history.replaceState(words ? { words } : null, "", location.pathname + search);
  }

  // update answers what the form holds. place is how far down the results the reader had come.
  async function update(place) {
    const mine = ++turn, text = read().trim(), filters = Object.fromEntries(selects.map((select) => [select.name, select.value]));
    const idle = !text && !selects.some((select) => select.value);
    browse.hidden = !idle;
    if (idle || !index) [found.hidden, status.textContent] = [true, idle ? hint : texts.loading];
    found.ariaBusy = !idle;
    if (idle) return remember({}, filters);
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
    if (place?.rows) scrollTo(0, place.top);
    // Last, since a browser may refuse too many of these in a row.
    remember(answer, filters);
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
