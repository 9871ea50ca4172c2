// The listed packages that an unlisted one could be mistaken for.

const MOST = 3;
const PACKAGE = /^(?!https?:|wss?:|git:)[a-z]+:/;

// skeleton is a name without what the eye passes over: its registry, its case and its separators.
const skeleton = (key) => key.slice(key.indexOf(":") + 1).toLowerCase().replace(/[-_.@]/g, "");

// within reports whether at most so many edits turn the rest of a into the rest of b.
function within(edits, a, b, i = 0, j = 0) {
  if (Math.abs(a.length - i - (b.length - j)) > edits) return false;
  while (i < a.length && a[i] === b[j]) i++, j++;
  if (i >= a.length && j >= b.length) return true;
  return edits-- > 0 && (within(edits, a, b, i + 1, j + 1) || within(edits, a, b, i + 1, j) || within(edits, a, b, i, j + 1) ||
    a[i] === b[j + 1] && a[i + 1] === b[j] && within(edits, a, b, i + 2, j + 2));
}

// packagesOf lists each package once, with the best known servers' first.
export function packagesOf({ naming }) {
  return [...naming.keys()].filter((key) => PACKAGE.test(key)).map((key) => {
    const whole = skeleton(key);
    return { key, whole, last: whole.slice(whole.lastIndexOf("/") + 1) };
  });
}

// nearPackages returns the packages that differ from one in spelling, registry or scope, the nearest first.
export function nearPackages(packages, key) {
  if (!PACKAGE.test(key)) return [];
  const whole = skeleton(key), last = whole.slice(whole.lastIndexOf("/") + 1);
  // Short names are all near each other, and so are those that are little more than "mcp-server".
  const telling = (name) => name.replace(/mcp|server/g, "").length;
  const edits = telling(whole) >= 10 ? 2 : telling(whole) >= 4 ? 1 : 0, byLast = telling(last) >= 3;
  const same = [], edited = [], rescoped = [];
  for (const p of packages) {
    if (p.whole === whole) same.push(p.key);
    else if (within(edits, whole, p.whole)) edited.push(p.key);
    else if (byLast && p.last === last) rescoped.push(p.key);
  }
  return [...same, ...edited, ...rescoped].filter((other) => other !== key).slice(0, MOST);
}

// readings returns the keys that a bare name, such as "notes-mcp" or "notes.example/mcp", may stand for. A single word is only a word.
export function readings(name) {
  if (!/^\S+[-_./]\S+$/.test(name)) return [];
  const lower = name.toLowerCase();
  return ["npm:" + name, "pypi:" + lower.replace(/[-_.]+/g, "-"), "cargo:" + lower.replaceAll("_", "-"), "nuget:" + lower, "oci:" + lower,
    "git:github.com/" + lower, "https://" + name.replace(/\/+$/, "")];
}

// misspelt returns the packages that a bare name, such as "notes_mcp", differs from only in case and separators.
// It is no misspelling if some package or server is really so named.
export function misspelt({ packages, servers }, name) {
  if (!/^[\w.-]+$/.test(name) || !/[-_.]./.test(name)) return [];
  const whole = skeleton(name), alike = packages.filter((p) => p.whole === whole).map((p) => p.key), real = readings(name);
  const isReal = () => alike.some((key) => real.includes(key)) || servers.some((s) => s.title === name || s.name.endsWith("/" + name));
  return alike.length && !isReal() ? alike.slice(0, MOST) : [];
}
