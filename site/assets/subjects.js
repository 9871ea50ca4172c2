// The search for what was pasted. The answers are those of audit, which the build has worked out for each version.
import { trace } from "./trace.js";
import { nearPackages } from "./near.js";
import { findWords } from "./words.js";

const SHARDS = 32, MASK = "***", MOST = 50;
// BETWEEN stands between the identities of a config in the address.
const BETWEEN = " ; ";
const VERSIONED = /^(?!remote$|git$|mcpb$)/;

const keyOf = ({ kind, name }) => kind === "remote" ? name : kind + ":" + name;
const baseOf = (key) => key.replace(/[?#].*/, "");

export function identities(text) {
  const parts = text.split(BETWEEN);
  const all = parts.every((part) => /^[a-z]+:\S/.test(part)) ? parts.flatMap((part) => trace(part)) : trace(text);
  return all.slice(0, MOST);
}

// addresses returns those in a text that a remote's name stands for. The name lacks the query and masks what
// could be a token, but either may be what tells one listed server from another.
function addresses(name, text) {
  const pattern = new RegExp("^" + name.split(MASK).map((part) => part.replace(/\W/g, "\\$&")).join("[^/]+") + "$");
  const found = [];
  for (const [written] of text.matchAll(/\b(?:https?|wss?):\/\/[^\s"'`<>\\]+/gi)) {
    try {
      const url = new URL(written), base = url.protocol + "//" + url.host.replace(/\.$/, "") + url.pathname.replace(/\/+$/, "");
      if (pattern.test(base)) found.push({ base, query: url.searchParams });
    } catch { /* no address */ }
  }
  return (found.length ? found : [{ base: name, query: new URLSearchParams() }]).slice(0, MOST);
}

// filed returns the subjects whose keys begin with a base. It repeats shardOf in view/answers.go.
async function filed(base, load) {
  const shard = new TextEncoder().encode(base).reduce((sum, byte) => (sum * 31 + byte) % 65521, 0) % SHARDS;
  const all = await load(`search/${shard}.json`);
  // A listing must not become the answer for every address that is masked alike.
  return Object.hasOwn(all, base) && !base.includes(MASK) ? all[base].map((s) => ({ ...s, key: base + (s.rest ?? "") })) : [];
}

// targets returns what an identity may be: each with a text that is safe to put in the address, and its subjects.
async function targets(id, text, load) {
  const key = keyOf(id);
  if (id.kind !== "remote") {
    const all = await filed(baseOf(key), load);
    // A repository without a folder stands for all the servers in it.
    return [{ key, text: id.version ? key + "@" + id.version : key, subjects: all.filter((s) => s.key === key || key === baseOf(key)) }];
  }
  return Promise.all(addresses(id.name, text).map(async ({ base, query }) => {
    const fixed = (s) => [...new URLSearchParams(s.rest)];
    const fits = (s) => fixed(s).every(([name]) => query.getAll(name).join() === new URLSearchParams(s.rest).getAll(name).join() && query.has(name));
    const subjects = (await filed(base, load)).filter(fits).sort((a, b) => fixed(b).length - fixed(a).length).slice(0, 1);
    // A listed address is public, whatever it looks like.
    return { key: subjects[0]?.key ?? key, text: subjects[0]?.key ?? key, subjects };
  }));
}

// normal spells a version so that those which an ecosystem takes for one are equal.
const normal = (kind, version) => kind === "pypi" || kind === "nuget" ? version.toLowerCase().replace(/(\.0+)+(?=$|[^.\d])/, "") : version;

// answerFor returns a subject's answer for a version, which has no verdict unless that version has one, and what to warn of.
function answerFor(subject, { kind, version }) {
  const [unpinned] = subject.answers, pinned = version !== "" && version !== "latest";
  if (!VERSIONED.test(kind)) return { answer: unpinned, warning: pinned && "whole" };
  const own = pinned ? subject.answers.find((a) => a.version && normal(kind, a.version) === normal(kind, version)) : unpinned;
  if (own?.verdict) return { answer: own };
  if (subject.other) return { answer: subject.other, warning: !subject.answers.some((a) => a.version) && kind === "oci" && "whole" };
  const isOne = !pinned || kind === "oci" || (kind === "npm" || kind === "cargo" ? /^\d+\.\d+\.\d+\S*$/ : /^\d[\w.!+-]*$/).test(version);
  return { answer: {}, warning: isOne ? "version" : "range", checked: subject.answers.find((a) => a.verdict && a.version) };
}

function matchesOf(index, target, id, notes) {
  return target.subjects.flatMap((subject) => {
    const { answer, warning, checked } = answerFor(subject, id);
    const version = id.version || "latest";
    if (warning) notes.push({ code: warning, name: subject.key, version, checked, flagged: subject.flagged && !answer.verdict });
    const server = index.named.get(answer.listing ?? subject.listing);
    const matched = answer.version ? subject.key + "@" + answer.version : id.version ? subject.key + "@" + id.version : subject.key;
    return server ? [{ server, matched, answer, remark: subject.owned ? "" : "unproved", unchecked: !answer.verdict && warning !== "range" }] : [];
  });
}

// othersOf returns the servers that are no match for something unlisted, and so are shown with no verdict, and warns of lookalikes.
function othersOf(index, { key }, id, notes) {
  const base = baseOf(key), naming = index.servers.filter((s) => s.keys.includes(base));
  const near = naming.length ? [] : nearPackages(index.packages, key);
  notes.push({ code: near.length ? "near" : naming.length ? "named" : "unlisted", name: key, near });
  if (naming.length || near.length) return naming.map((server) => ({ server, matched: base, answer: {}, remark: "names" }));
  const words = id.kind === "remote" ? id.name.split("/")[2].replaceAll(MASK, "") : id.name;
  return findWords(index, words).filter((s) => s.keys.some((k) => k.includes(words))).slice(0, MOST)
    .map((server) => ({ server, matched: server.keys.find((k) => k.includes(words)), answer: {}, remark: "other" }));
}

// findSubjects answers for each identity in a text. Its query holds nothing but them.
export async function findSubjects(index, ids, text, load) {
  const found = await Promise.all(ids.map(async (id) => (await targets(id, text, load)).map((target) => ({ id, target }))));
  const asked = new Map(found.flat().map((one) => [one.target.text, one]));
  const notes = [], matches = [], others = [];
  for (const { id, target } of asked.values()) {
    if (target.subjects.length) matches.push(...matchesOf(index, target, id, notes));
    else others.push(...othersOf(index, target, id, notes));
  }
  return { query: [...asked.keys()].join(BETWEEN), hits: [...matches, ...others], matches: matches.length, notes };
}
