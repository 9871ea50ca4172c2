// The index of servers, and the search of it by words.

// OPTIONAL are words that people add to any server's name, as fold spells them.
const OPTIONAL = ["mcp", "server", "servers", "official", "the", "さーばー", "さーば", "公式", "の"];
const optional = new RegExp(` (?:${OPTIONAL.join("|")})(?= )`, "g");
// What half of all names and addresses begin with says nothing about any of them.
const COMMON = /\bio\.github\.|\b(?:git:|https?:\/\/)?(?:www\.)?github\.com\/|\bhttps?:\/\//g;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}ー]+/gu;

// A better way of matching outweighs any standing.
const TIER = 32, [IN_TEXT, IN_NAME, AS_WORDS, EXACT, FULL_NAME] = [0, 1, 2, 3, 4].map((tier) => tier * TIER);
// Anyone can copy a title. These are worth as much as fourfold stars each, on top of the index's rank.
const PROOF = { domain: 3, organization: 3, account: 2 }, PUBLISHER_ASKED = 4, LITERAL = 1;

// fold makes spellings equal: case, width, accents, the two kana and punctuation. Every word gets a space on each side.
export function fold(text) {
  text = text.toLowerCase();
  if (/[^\t -~]/.test(text)) {
    text = text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").normalize("NFC").toLowerCase()
      .replace(/[ァ-ヶ]/g, (kana) => String.fromCharCode(kana.charCodeAt(0) - 0x60))
      .replace(/さーばー?|公式/g, " $& ").replace(UNSPACED, " $& ").replaceAll("の ", " の ").replace(COMMON, "").replace(/[^\p{L}\p{M}\p{N}\t+#]+/gu, " ");
  } else {
    text = text.replace(COMMON, "").replace(/[^a-z0-9\t+#]+/g, " ");
  }
  return " " + text.replace(/ ?\t ?/g, " \t ").trim() + " ";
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

function server(index, i, critical) {
  const [name, title, description, ...keys] = index.text[i].split("\t");
  const proof = index.proofs[index.proof[i]] ?? "", publisher = publisherOf(index, i, name), verdict = index.verdicts[index.verdict[i]];
  const trusted = proof in PROOF && verdict !== "delisted";
  const folded = fold([name.slice(name.indexOf("/") + 1), title, name.slice(0, name.indexOf("/") + 1), publisher, description, ...keys].join("\t") + "\t.");
  const afterName = folded.indexOf("\t"), afterTitle = folded.indexOf("\t", afterName + 1), ownTitle = folded.slice(afterName + 1, afterTitle);
  return {
    name, title, description, keys, proof, publisher, verdict, score: index.score[i], kinds: index.kind[i], critical: critical.has(i),
    slug: index.slugs[i] ?? name, hasPage: index.page[i] > 0, standing: index.rank[i] + (trusted ? PROOF[proof] : 0),
    folded, names: folded.indexOf("\t", afterTitle + 1), ownTitle, titleCore: core(ownTitle), nameCore: core(folded.slice(0, afterName)),
    brand: trusted ? brandOf(publisher) : "",
  };
}

// prepare turns the columns of search.json into servers, those of the highest standing first.
export function prepare(index) {
  const critical = new Set(index.critical);
  const servers = index.text.map((_, i) => server(index, i, critical)).sort((a, b) => b.standing - a.standing);
  const named = new Map(servers.map((s) => [s.name, s]));
  return { kinds: index.kinds, servers, named, narrowed: [{ text: "", servers }] };
}

// containing returns the servers that hold every word of a text. Typing adds to the text, so it looks only
// among those that held the beginning, and keeps them for when a letter is taken back.
function containing({ narrowed }, text) {
  while (!text.startsWith(narrowed.at(-1).text)) narrowed.pop();
  const before = narrowed.at(-1);
  if (before.text === text) return before.servers;
  const words = text.split(" ").slice(before.text.split(" ").length - 1);
  const servers = words.reduce((left, word) => left.filter((s) => s.folded.includes(word)), before.servers);
  narrowed.push({ text, servers });
  return servers;
}

// needed returns the words that a server must hold. A last word may still be on its way to being an optional one.
function needed(folded) {
  const all = folded.trim().split(" "), words = all.filter((word) => !OPTIONAL.includes(word));
  if (words.length > 1 && words.at(-1) === all.at(-1) && OPTIONAL.some((word) => word.startsWith(all.at(-1)))) words.pop();
  return words.length ? words : all;
}

function scorer(text, folded, words) {
  const cores = [core(folded), words.join("")].filter(Boolean), starts = words.map((word) => " " + word), asKey = ":" + text;
  const isExact = (s, asked) => asked === s.titleCore || asked === s.nameCore || s.brand !== "" && asked.startsWith(s.brand) &&
    (asked === s.brand || asked === s.brand + s.nameCore || asked === s.brand + s.titleCore);
  const inNames = (s, parts) => parts.every((part) => s.folded.lastIndexOf(part, s.names) >= 0);
  const mayBeKey = /^\S+[-_./]\S+$/.test(text);
  return (s) => {
    if (s.name === text) return FULL_NAME;
    const standing = s.standing + (words.includes(s.brand) || cores.includes(s.brand) ? PUBLISHER_ASKED : 0);
    if (mayBeKey && s.keys.some((key) => key.endsWith(asKey))) return EXACT + standing + PUBLISHER_ASKED;
    if (s.ownTitle === folded) return EXACT + standing + LITERAL;
    if (cores.some((asked) => isExact(s, asked))) return EXACT + standing;
    return standing + (!inNames(s, words) ? IN_TEXT : inNames(s, starts) ? AS_WORDS : IN_NAME);
  };
}

// findWords returns the servers that hold a text's words, the likeliest first.
export function findWords(index, text) {
  if (!text) return index.servers;
  const folded = fold(text.replaceAll("\t", " "));
  if (!folded.trim()) return [];
  const words = needed(folded), score = scorer(text, folded, words), byScore = [];
  for (const s of containing(index, words.join(" "))) (byScore[score(s)] ??= []).push(s);
  return [].concat(...byScore.filter(Boolean).reverse());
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
