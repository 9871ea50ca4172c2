// Reduces a pasted command, address or config to its subjects, as audit does. It uses no DOM.
import * as T from "./trace-tables.js";
import registries from "./trace-registries.js";
import { servers } from "./trace-config.js";
import { Unwrapper } from "./trace-launch.js";
import { address, cut, decoded, everywhere, image, match, npmPackage, onSmithery, pack, parseAddress, pythonPackage, repository, without } from "./trace-subject.js";
import { parse, split } from "./trace-words.js";

// trace returns each subject once, as {kind, name, version}, which hold no secret. kind + ":" + name is the
// subject's key, but for an address, whose name has no user or query, and *** for whatever may be a token.
export function trace(text) {
  return [...new Map(identify(text).map(({ kind, name, version }) => [[kind, name, version].join(" "), { kind, name, version }])).values()];
}

// identify also gives each subject its whole key, and an address its query. Those are for matching, and may hold a secret.
export function identify(text) {
  return text.length > T.maxTyped ? [] : (servers(text)?.map(configured) ?? [typed(text)]).filter(Boolean);
}

function configured({ url, command, env }) {
  const u = new Unwrapper(false);
  env?.forEach(([name, value]) => u.setEnv(name, value));
  return u.finish(url ? address(u.expand(url)) : u.command(command));
}

function typed(text) {
  const u = new Unwrapper(true);
  for (const [pattern, replacement] of T.rewrites) text = text.replace(everywhere(pattern), replacement);
  const whole = T.spacedRange.test(text) || (T.webScheme.test(u.expand(text)) && !/[ \t\n]/.test(text)) || T.installLink.test(text);
  const words = whole ? [text] : split(text);
  if (words[0] === "git" && words[1] === "clone") {
    const [, [place]] = parse(T.cloneOptions, words.slice(2));
    if (place?.includes(":")) return repository(place, "", "");
  }
  const named = words.length === 1 || T.webScheme.test(words[0]) ? reference(u, u.expand(words[0])) : undefined;
  return u.finish(named ?? u.commands(words) ?? u.installed[0]);
}

function reference(u, word) {
  if (T.installLink.test(word)) return link(u, T.installLink.exec(word)[1]);
  if (T.webScheme.test(word)) return page(word) ?? address(word);
  const paged = cut(word, "/")[0].includes(":") ? undefined : page("https://" + word);
  const [kind, rest] = cut(word, ":");
  if (paged) return paged;
  if (T.gitNotation.test(word)) return repository(...cut(word, "#"), "");
  if (rest !== "" && T.kinds.includes(kind.toLowerCase())) return ofKind(kind.toLowerCase(), rest.trim());
  if (T.npmNotation.test(word)) return npmPackage(word);
  if (T.pypiNotation.test(word)) return pythonPackage(word);
  if (T.imageNotation.test(word)) return image(word);
  return T.bareAddress.test(word) ? address("https://" + word) : undefined;
}

function ofKind(kind, spec) {
  const [name, version] = cut(spec, "@"), git = match(T.gitKey, spec);
  switch (kind) {
    case "npm": return npmPackage(spec);
    case "pypi": return pythonPackage(spec);
    case "oci": case "docker": return image(without(version && !version.includes(":") ? name + ":" + version : spec, "//"));
    case "git": return git && repository(git[1], git[3], git[2]);
    case "remote": return address(spec);
    case "mcpb": return page(spec);
    default: return pack(kind, name, version);
  }
}

function link(u, query) {
  const parameters = new URLSearchParams(query.replaceAll("+", "%2B"));
  const text = parameters.get("config") || decoded(T.installLink.exec(parameters.get("url") ?? "")?.[1] ?? query);
  try {
    return u.entry(atob(text.replace(/=+$/, "")));
  } catch {
    return u.entry(text);
  }
}

function page(raw) {
  const a = parseAddress(raw);
  if (!a) return undefined;
  const host = without(a.authority, "www."), place = host + a.path;
  let m;
  for (const [kind, { sites }] of Object.entries(registries)) {
    if (sites.includes(host) && (m = match(T.packagePages[kind], a.path))) return pack(kind, m[1], m[2]);
  }
  if ((m = match(T.hubPage, place))) return image(m.slice(1).join(""));
  if ((m = match(T.ghcrPage, place))) return image(`ghcr.io/${m[1]}/${m[2]}`);
  if ((m = match(T.smitheryPage, place))) return onSmithery(m[1]);
  if (T.releaseAsset.test(place)) return { kind: "mcpb", name: a.key, version: "", key: "mcpb:" + a.key };
  return !T.forgeAPI.test(place) && (T.forges.includes(host) || a.path.endsWith(".git")) ? repository(raw, "") : undefined;
}
