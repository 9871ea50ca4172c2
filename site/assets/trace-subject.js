// Subjects from their names: packages, images, repositories and addresses. Each function returns undefined for what is none.
import * as T from "./trace-tables.js";

export const cut = (text, at) => {
  const i = text.indexOf(at);
  return i < 0 ? [text, ""] : [text.slice(0, i), text.slice(i + at.length)];
};
export const without = (text, prefix) => (text.startsWith(prefix) ? text.slice(prefix.length) : text);
// match gives a group that took no part as "".
export const match = (pattern, text) => pattern.exec(text)?.map((group) => group ?? "");
export const everywhere = (pattern) => new RegExp(pattern, pattern.flags + "g");
export const own = (table, key) => (Object.hasOwn(table, key) ? table[key] : undefined);

export function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return undefined;
  }
}

const subject = (kind, name, version = "") => ({ kind, name, version, key: kind + ":" + name });

export function normal(kind, name) {
  if (kind === "npm") return name;
  name = name.toLowerCase();
  return kind === "pypi" ? name.replace(/[-_.]+/g, "-") : kind === "cargo" ? name.replaceAll("_", "-") : name;
}

export function pack(kind, name, version) {
  const rules = T.ecosystems[kind];
  if (name.length > 214 || !rules.name.test(name) || name.startsWith("-")) return undefined;
  const exact = T.localFile.test(version.toLowerCase()) ? undefined : rules.exact.exec(version)?.[1];
  return subject(kind, normal(kind, name), exact ?? (T.versionText.test(version) ? version : T.unknownVersion));
}

export function image(reference) {
  const m = match(/^((?:[\w.-]+(?::\d+)?\/)?\w[\w./-]*)(?::(\w[\w.-]{0,127}))?(?:@(sha256:[0-9a-f]{64}))?$/, reference);
  return m && subject("oci", ["registry-1.docker.io/", "index.docker.io/", "docker.io/", "library/"].reduce(without, m[1].toLowerCase()), m[3] || m[2]);
}

// split is not the browser's URL, which would resolve dots and rewrite hosts where Go does not.
function split(raw) {
  const m = match(/^([a-z]+):\/\/(?:[\w.:~!$&'()*+,;=%@-]*@)?((\[[\da-f:.]+\]|[^\x00- /?#@:[\]\\^`{|}]+)(?::\d*)?)(\/[^?#]*)?(?:[?#].*)?$/i, raw);
  const path = m && decoded(m[4]);
  if (path === undefined || /[\x00-\x1f\x7f]/.test(raw)) return undefined;
  const escape = (c) => (/[!'()*]/.test(c) ? "%" + c.charCodeAt(0).toString(16).toUpperCase() : encodeURIComponent(c.toWellFormed?.() ?? c));
  const escaped = /^[\w.~!$&'()*+,;=:@[\]%/-]*$/.test(m[4]) ? m[4] : path.replace(/[^\w.~$&+,/:;=@-]/gu, escape);
  return { scheme: m[1].toLowerCase(), authority: m[2].toLowerCase(), host: m[3].toLowerCase(), path, escaped };
}

export function parseAddress(raw) {
  const a = split(raw.trim());
  const port = a && own({ http: /:80$/, ws: /:80$/, https: /:443$/, wss: /:443$/ }, a.scheme);
  if (!port) return undefined;
  a.authority = a.authority.replace(port, "").replace(/\.$/, "");
  return { ...a, key: `${a.scheme}://${a.authority}${a.escaped}`.replace(/([^/])\/+$/, "$1") };
}

function maskPath(path) {
  let announced = false;
  return path.split("/").map((segment) => {
    const secret = T.secretWord.test(segment);
    const masked = segment !== "" && (announced || !T.plainSegment.test(segment) || (segment.length > 8 && secret));
    announced = secret && !masked;
    return masked ? T.mask : segment;
  }).join("/");
}

const maskHost = (host) =>
  host.split(".").map((label, i, all) => (i < all.length - 2 && label.length >= 16 && T.tokenLabel.test(label) ? T.mask : label)).join(".");

// address returns a remote with no key for an address that cannot be read: it is still what the command names.
export function address(raw) {
  const a = parseAddress(raw);
  if (!a || T.notInHost.test(a.authority)) return { kind: "remote" };
  const name = T.smitheryEndpoint.test(a.key) ? a.key : `${a.scheme}://${maskHost(a.authority)}${maskPath(a.escaped)}`.replace(/([^/])\/+$/, "$1");
  return { kind: "remote", name, version: "", key: a.key, query: cut(cut(raw.trim(), "#")[0], "?")[1] };
}

export function onSmithery(name) {
  const endpoint = `https://server.smithery.ai/${name}/mcp`;
  return T.smitheryEndpoint.test(endpoint) ? address(endpoint) : undefined;
}

const SHORTHANDS = { github: "github.com", gitlab: "gitlab.com", bitbucket: "bitbucket.org" };
const SITE_PAGES = /^(about|apps|collections|enterprise|features|login|marketplace|mcp|orgs|search|settings|site|sponsors|topics|trending|user-attachments|users)$/i;

function repositoryAddress(raw) {
  const [prefix, rest] = cut(raw, ":");
  const scp = /^(?:ssh:\/\/|git:\/\/|https?:\/\/)?(?:[^@/:]+@)?([\w-]+(?:\.[\w-]+)+):\/?([^\d/].*|\d+[^\d/].*)$/.exec(raw);
  if (own(SHORTHANDS, prefix)) return `https://${SHORTHANDS[prefix]}/${rest}`;
  if (scp) return `https://${scp[1]}/${scp[2]}`;
  if (raw.includes("://")) return raw;
  if (cut(raw, "/")[0].includes(".")) return "https://" + raw;
  return raw.split("/").length === 2 ? "https://github.com/" + raw : raw;
}

function folderOf(parts) {
  if (parts[0] === "-") parts = parts.slice(1);
  if (parts[0] === "blob" && parts.at(-1).includes(".")) parts = parts.slice(0, -1);
  return parts[0] === "tree" || parts[0] === "blob" ? parts.slice(2).join("/") : "";
}

// repository takes the folder from the address when none is given.
export function repository(raw, ref, folder) {
  const a = split(repositoryAddress(without(raw.trim(), "git+")));
  if (!a || !["https", "http", "git", "ssh"].includes(a.scheme) || !/[^.]\.+[^.]/.test(a.host)) return undefined;
  const host = without(a.host, "www.").replace(/^(ssh\.github\.com|github\.com[-_][\w-]+)$/, "github.com");
  const parts = a.path.split("/").filter(Boolean);
  if (parts.length < 2 || (host === "github.com" && SITE_PAGES.test(parts[0]))) return undefined;
  let end = 2;
  while (host !== "github.com" && end < parts.length && !["-", "tree", "blob", "src", "issues"].includes(parts[end])) end++;
  const path = [...parts.slice(0, end - 1), cut(parts[end - 1], "@")[0].replace(/\.git$/, "")];
  if (path.some((part) => !/^[\w.~-]+$/.test(part) || /^\.+$/.test(part))) return undefined;
  const clean = [];
  for (const part of (folder ?? folderOf(parts.slice(end))).split(/[\\/]/)) {
    if (part === "..") clean.pop();
    else if (part !== "" && part !== ".") clean.push(part);
  }
  return subject("git", `${host}/${path.join("/").toLowerCase()}#${clean.join("/")}`.replace(/#$/, ""), T.versionText.test(ref) ? ref : "");
}

export function npmPackage(spec) {
  spec = without(spec, "npm:");
  let m = match(T.npmSpec, spec);
  if (m && /[:/]/.test(m[2])) m = match(T.npmSpec, (spec = without(m[2], "npm:")));
  if ((T.webScheme.test(spec) && T.archivePath.test(spec)) || T.localFile.test(spec)) return undefined;
  if (m && !/[:/]/.test(m[2])) return pack("npm", m[1], m[2]);
  const [place, ref] = cut(spec, "#");
  return T.gitShorthand.test(place) ? repository(place, ref, "") : undefined;
}

export function pythonPackage(spec) {
  let m = match(T.requirement, spec);
  if (m && /[:/\\]/.test(m[2])) [spec, m] = [m[2], undefined];
  const git = match(T.gitRequirement, spec);
  if (git) return repository(git[1], git[2], git[3]);
  return m && !T.localFile.test(spec) ? pack("pypi", m[1], (m[2] + m[3]).trim()) : undefined;
}
