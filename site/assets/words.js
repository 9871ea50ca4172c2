// The index of servers, and the search of it by words.

// OPTIONAL are words that people add to any server's name, as fold spells them.
const OPTIONAL = ["mcp", "server", "servers", "official", "the", "さーばー", "さーば", "公式", "の"];
const optional = new RegExp(` (?:${OPTIONAL.join("|")})(?= )`, "g");
// What half of all names and addresses begin with says nothing about any of them.
const COMMON = /\bio\.github\.|\b(?:git:|https?:\/\/)?(?:www\.)?github\.com\/|\bhttps?:\/\//g;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}ー]+/gu;

// A better way of matching outweighs any standing.
const TIER = 32, [IN_TEXT, IN_NAME, AS_WORDS, EXACT, FULL_NAME] = [0, 1, 2, 3, 4].map((tier) => tier * TIER);
// Of so many matches nobody reads the last, and there only an exact one is told from the rest.
const MOST_READ = 5000;
// Anyone can copy a title. These are worth as much as fourfold stars each, on top of the index's rank.
const PROOF = { domain: 3, organization: 3, account: 2 }, PUBLISHER_ASKED = 4, LITERAL = 1;

// fold makes spellings equal: case, width, accents, the two kana and punctuation. Every word gets a space on each side.
function fold(text) {
  text = ` ${text} `.toLowerCase();
  if (!/[^\t -~]/.test(text)) return text.replace(COMMON, "").replace(/[^a-z0-9\t+# ][^a-z0-9\t+#]*| [^a-z0-9\t+#]+/g, " ");
  return text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").normalize("NFC").toLowerCase()
    .replace(/[ァ-ヶ]/g, (kana) => String.fromCharCode(kana.charCodeAt(0) - 0x60))
    .replace(/さーばー?|公式/g, " $& ").replace(UNSPACED, " $& ").replaceAll("の ", " の ")
    .replace(COMMON, "").replace(/[^\p{L}\p{M}\p{N}\t+#]+/gu, " ");
}

// core is what is left of a folded name to tell it from others.
const core = (folded) => folded.replace(optional, "").replaceAll(" ", "");

// publisherOf is empty when none is proved.
function publisherOf(index, i, name) {
  if (index.proof[i] < 0) return "";
  const namespace = name.slice(0, name.indexOf("/")).toLowerCase();
  return index.publishers[i] ?? (namespace.startsWith("io.github.") ? "github.com/" + namespace.slice(10) : namespace.split(".").reverse().join("."));
}

// brandOf is a publisher's login, or the part of its domain that it chose: "acme" of mcp.acme.co.uk.
function brandOf(publisher) {
  const brand = publisher.startsWith("github.com/") ? publisher.slice(11) : publisher.match(/([^.]+)\.(?:(?:com?|org|net|ac|gov)\.(?=..$))?[^.]+$/)?.[1];
  return (brand ?? "").replace(/[-_]/g, "");
}

// lengthBit stands for a text's length. Comparing these first spares a keystroke from reading most servers' names.
const lengthBit = (text) => 1 << Math.min(text.length, 29);

function server(index, i, standing, critical) {
  const [name, title, description, ...keys] = index.text[i].split("\t");
  const proof = index.proofs[index.proof[i]] ?? "", publisher = publisherOf(index, i, name), verdict = index.verdicts[index.verdict[i]];
  const slash = name.indexOf("/") + 1;
  const folded = fold([name.slice(slash), title, name.slice(0, slash), publisher, description, ...keys].join(" \t "));
  const afterName = folded.indexOf("\t"), afterTitle = folded.indexOf("\t", afterName + 1);
  const ownTitle = folded.slice(afterName + 1, afterTitle), titleCore = core(ownTitle), nameCore = core(folded.slice(0, afterName));
  const brand = standing && proof in PROOF ? brandOf(publisher) : "";
  return {
    folded, names: folded.indexOf("\t", afterTitle + 1), standing, brandLength: brand.length,
    lengths: (title ? lengthBit(titleCore) : 0) | (nameCore ? lengthBit(nameCore) : 0), verdict, proof, kinds: index.kind[i], ownTitle, titleCore, nameCore, brand,
    name, title, description, keys, publisher, score: index.score[i], critical: critical.has(i), slug: index.slugs[i] ?? name, hasPage: index.page[i] > 0,
  };
}

// prepare turns the columns of search.json into servers, those of the highest standing first.
export function prepare(index) {
  const critical = new Set(index.critical), naming = new Map();
  // A delisted server has no rank, and its publisher counts for nothing.
  const standing = index.rank.map((rank, i) => rank && Math.min(rank, TIER / 2) + (PROOF[index.proofs[index.proof[i]]] ?? 0));
  const servers = [...standing.keys()].sort((a, b) => standing[b] - standing[a]).map((i) => server(index, i, standing[i], critical));
  for (const s of servers) for (const key of s.keys) naming.get(key)?.push(s) ?? naming.set(key, [s]);
  return {
    kinds: index.kinds, servers, naming, named: new Map(servers.map((s) => [s.name, s])),
    texts: servers.map((s) => s.folded), narrowed: [{ text: "", places: [...servers.keys()] }],
  };
}

// containing returns the servers that hold every word of a text. Typing adds to the text, so it looks only
// among those that held the beginning, and keeps them for when a letter is taken back.
function containing({ narrowed, texts, servers }, text) {
  while (!text.startsWith(narrowed.at(-1).text)) narrowed.pop();
  const before = narrowed.at(-1);
  if (before.text !== text) {
    const words = text.split(" ").slice(before.text.split(" ").length - 1);
    narrowed.push({ text, places: before.places.filter((i) => words.every((word) => texts[i].includes(word))) });
  }
  return narrowed.at(-1).places.map((i) => servers[i]);
}

// needed returns the words that a server must hold. A last word may still be on its way to being an optional one.
function needed(folded) {
  const all = folded.trim().split(" "), words = all.filter((word) => !OPTIONAL.includes(word));
  if (words.length > 1 && words.at(-1) === all.at(-1) && OPTIONAL.some((word) => word.startsWith(all.at(-1)))) words.pop();
  return words.length ? words : all;
}

// tierOf tells whether a server's names hold all the words, and whether each begins a word there.
function tierOf({ folded, names }, words) {
  let tier = AS_WORDS;
  for (const word of words) {
    let at = folded.indexOf(word);
    if (at > names) return IN_TEXT;
    while (at > 0 && at < names && folded[at - 1] !== " ") at = folded.indexOf(word, at + 1);
    if (at < 0 || at > names) tier = IN_NAME;
  }
  return tier;
}

function scorer(index, text, folded, words) {
  const cores = core(folded) ? [...new Set([core(folded), words.join("")])] : [""], brands = [...words, ...cores];
  const lengths = cores.reduce((bits, asked) => bits | lengthBit(asked), 0), brandLengths = brands.reduce((bits, asked) => bits | lengthBit(asked), 0);
  const fullName = index.named.get(text);
  const isNamed = (s, asked) => asked === s.titleCore || asked === s.nameCore;
  return (s, place) => {
    if (s === fullName) return FULL_NAME;
    const byBrand = s.brandLength && brandLengths >> s.brandLength & 1 && brands.includes(s.brand);
    const standing = s.standing + (byBrand ? PUBLISHER_ASKED : 0);
    if (s.lengths & lengths && cores.some((asked) => asked ? isNamed(s, asked) : s.ownTitle === folded)) return EXACT + standing + (s.ownTitle === folded ? LITERAL : 0);
    if (byBrand && cores.some((asked) => asked === s.brand || asked.startsWith(s.brand) && isNamed(s, asked.slice(s.brandLength)))) return EXACT + standing;
    return place < MOST_READ ? standing + tierOf(s, words) : standing;
  };
}

// holding returns the servers that hold a text's words, in order of standing.
export const holding = (index, text) => containing(index, fold(text).trim());

// findWords returns the servers that hold a text's words, the likeliest first.
export function findWords(index, text) {
  if (!text) return index.servers;
  const folded = fold(text.replaceAll("\t", " "));
  if (!folded.trim()) return [];
  const words = needed(folded), score = scorer(index, text, folded, words), byScore = Array.from({ length: FULL_NAME + 1 }, () => []);
  const phrase = words.join(" "), all = containing(index, phrase);
  // The parts of a domain belong together.
  const whole = words.length > 1 && /^[\w-]+(\.[\w-]+)+$/.test(text) ? all.filter((s) => s.folded.includes(phrase)) : [];
  (whole.length ? whole : all).forEach((s, place) => byScore[score(s, place)].push(s));
  return [].concat(...byScore.reverse());
}

// matchedKey returns the package or address of a server that a text names, or that holds words which nothing else shown does.
export function matchedKey(s, text) {
  const words = needed(fold(text)), shown = fold([s.name, s.title, s.publisher, s.description].join(" "));
  const holds = (key, some) => some.every((word) => fold(key).includes(word));
  if (/^\S+[-_./]\S+$/.test(text) && text !== s.name) {
    const key = s.keys.find((key) => key.endsWith(":" + text)) ?? s.keys.find((key) => key.includes(text)) ?? s.keys.find((key) => holds(key, words));
    if (key) return key;
  }
  const missing = words.filter((word) => !shown.includes(word));
  return missing.length ? s.keys.find((key) => holds(key, missing)) ?? s.keys.find((key) => holds(key, missing.slice(0, 1))) : undefined;
}
