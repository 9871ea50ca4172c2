// The search for what was pasted. The answers are those of audit, which the build has worked out for each version.
import { identify } from "./trace.js";
import { servers } from "./trace-config.js";
import { nearPackages } from "./near.js";
import { holding } from "./words.js";

const SHARDS = 32, MASK = "***", MOST_OTHERS = 50, MIN_WORDS_LENGTH = 4;
// BETWEEN stands between the identities of a config in the address.
const BETWEEN = " ; ";
const UNVERSIONED = ["remote", "git", "mcpb"];

// ALSO matches a command that may run or install more than its subject.
const ALSO = /&&|\|\s|;\s|\s--(with|entrypoint|require|import)\b|\s(-p|--package)[ =][@a-z].*\s(-p|--package)[ =]|\b(npm|pnpm|pip3?) (i|install|add)( -\S+)*( [@\w]\S*){2}/;

const baseOf = (key) => key.replace(/[?#].*/, "");

function identities(text) {
  const parts = text.split(BETWEEN);
  return parts.every((part) => /^[a-z]+:\S/.test(part)) ? parts.flatMap((part) => identify(part)) : identify(text);
}

// A key can land in the place of a name or a version, as when it is pasted after what the box held.
const holdsToken = (text) => /[\da-f]{8}(-[\da-f]{4}){3}-/i.test(text) || text.split(/[^a-z\d]/i).some((run) => run.length >= 16 && /\d[a-z].*\d[a-z]/i.test(run));
const isVersion = (text) => /^(sha256:[\da-f]{64}|[\da-f]{40})$/.test(text) || !holdsToken(text) && !/ -*[a-uw-z]/i.test(text);

// isPublic reports whether an identity may go into the address. The tracer has masked an endpoint, unless all that it has is a token.
const isPublic = ({ id, name, subjects }) => isVersion(id.version) && (subjects.length > 0 || id.kind === "remote" && name.includes(".") || !holdsToken(name));

// filed returns the subjects whose keys begin with a base. It repeats shardOf in view/answers.go.
async function filed(base, load) {
  const shard = new TextEncoder().encode(base).reduce((sum, byte) => (sum * 31 + byte) % 65521, 0) % SHARDS;
  const all = await load(`search/${shard}.json`);
  // A listing must not become the answer for every address that is masked alike.
  return Object.hasOwn(all, base) && !base.includes(MASK) ? all[base].map((s) => ({ ...s, key: base + (s.rest ?? "") })) : [];
}

// lookUp returns an identity's subjects, with a name for it and a text for the address.
async function lookUp(id, load) {
  const all = await filed(baseOf(id.key), load);
  if (id.kind !== "remote") {
    // A repository without a folder stands for all the servers in it.
    const subjects = all.filter((s) => s.key === id.key || id.key === baseOf(id.key));
    return { id, name: id.key, text: id.version ? id.key + "@" + id.version : id.key, subjects };
  }
  const query = new URLSearchParams(id.query), fixed = (s) => new URLSearchParams(s.rest);
  const fits = (s) => [...fixed(s).keys()].every((name) => query.has(name) && query.getAll(name).join() === fixed(s).getAll(name).join());
  // Adding another listing's parameter must not hide a finding.
  const accused = (s) => Number(s.flagged === true || s.withheld === true);
  const subjects = all.filter(fits).sort((a, b) => accused(b) - accused(a) || [...fixed(b)].length - [...fixed(a)].length).slice(0, 1);
  // A listed address is public, whatever it looks like. Any other loses its query and what may be a token.
  const name = subjects[0]?.key ?? id.name;
  return { id, name, text: name, subjects };
}

// normal spells a version so that those which an ecosystem takes for one are equal.
const normal = (kind, version) => kind === "pypi" || kind === "nuget" ? version.toLowerCase().replace(/(\.0+)+(?=$|[^.\d])/, "") : version;

const NUMBERS = /^\d{1,15}(\.\d{1,15})*$/;

// order compares two versions that are only numbers, which all ecosystems order alike. For any other it is NaN, which accuses nothing.
function order(a, b) {
  if (!NUMBERS.test(a) || !NUMBERS.test(b)) return NaN;
  const [x, y] = [a.split("."), b.split(".")];
  return (x.length > y.length ? x : y).map((_, i) => (x[i] ?? 0) - (y[i] ?? 0)).find(Boolean) ?? 0;
}

const covers = ({ introduced, fixed, last }, version) =>
  (!introduced || order(version, introduced) >= 0) && (!fixed || order(version, fixed) < 0) && (!last || order(version, last) <= 0);

// answerFor returns a subject's answer for a version, which has no verdict unless that version has one, and what to warn of.
function answerFor(subject, { kind, version }) {
  const [unpinned] = subject.answers, pinned = version !== "" && version !== "latest";
  if (UNVERSIONED.includes(kind)) return { answer: unpinned, warning: pinned && "whole" };
  const own = pinned ? subject.answers.find((a) => a.version && normal(kind, a.version) === normal(kind, version)) : unpinned;
  if (own?.verdict) return { answer: own };
  if (!own && subject.other) return { answer: subject.other, warning: !subject.answers.some((a) => a.version) && kind === "oci" && "whole" };
  const isOne = !pinned || kind === "oci" || (kind === "npm" || kind === "cargo" ? /^\d+\.\d+\.\d+\S*$/ : /^\d[\w.!+-]*$/).test(version);
  if (!own && isOne && subject.ranges?.some((range) => covers(range, version))) return { answer: { verdict: "not_verified", critical: true } };
  return { answer: {}, warning: isOne ? "version" : "range", checked: subject.answers.find((a) => a.version && a.verdict && a.verdict !== "pending") };
}

function matchesOf(index, { id, subjects }, notes) {
  return subjects.flatMap((subject) => {
    const { answer, warning, checked } = answerFor(subject, id);
    const version = id.version || "latest";
    if (warning) notes.push({ code: warning, name: subject.key, version, checked, flagged: subject.flagged && !answer.verdict });
    const server = index.named.get(answer.listing ?? subject.listing);
    const matched = answer.version ? subject.key + "@" + answer.version : id.version ? subject.key + "@" + id.version : subject.key;
    return server ? [{ server, matched, answer, remark: subject.owned ? "" : "unproved", unchecked: !answer.verdict && warning !== "range" }] : [];
  });
}

// othersOf returns the servers that are no match for something unlisted, and so are shown with no verdict, and warns of lookalikes.
function othersOf(index, { id, name: key }, notes) {
  const base = baseOf(key), naming = base.includes(MASK) ? [] : index.naming.get(base) ?? [];
  const near = naming.length ? [] : nearPackages(index.packages, key);
  notes.push({ code: near.length ? "near" : naming.length ? "named" : "unlisted", name: key, near });
  if (naming.length || near.length) return naming.map((server) => ({ server, matched: base, answer: {}, remark: "names" }));
  const words = id.kind === "remote" ? id.name.split("/")[2].replaceAll(MASK, "") : id.name;
  const others = [];
  for (const server of words.length < MIN_WORDS_LENGTH ? [] : holding(index, words)) {
    const matched = server.keys.find((other) => other.includes(words));
    if (matched && others.push({ server, matched, answer: {}, remark: "other" }) === MOST_OTHERS) break;
  }
  return others;
}

// findSubjects answers for each identity in some texts, if they hold any. Its query holds nothing but them.
export async function findSubjects(index, texts, load) {
  const ids = texts.flatMap(identities);
  if (!ids.length) return undefined;
  const asked = new Map((await Promise.all(ids.map((id) => lookUp(id, load)))).map((target) => [target.text, target]));
  const notes = [], matches = [], others = [];
  for (const target of asked.values()) {
    if (target.subjects.length) matches.push(...matchesOf(index, target, notes));
    else others.push(...othersOf(index, target, notes));
  }
  // Silence about a part of a config or a command would pass for approval of the whole.
  const configured = servers(texts[0]);
  if (configured?.length > ids.length) notes.push({ code: "rest", count: configured.length - ids.length });
  if (!configured && ids.length === 1 && matches.length && ALSO.test(texts[0])) notes.push({ code: "also", name: [...asked.values()][0].name });
  return { query: [...asked.values()].filter(isPublic).map((target) => target.text).join(BETWEEN), matches, others, notes };
}
