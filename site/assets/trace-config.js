// The servers of a pasted config, as in audit/internal/clients. Objects are Maps and every scalar is a string.
// The readers forgive what Go reports as an error, such as a missing comma, since a search has no file to mend.
import * as C from "./trace-clients.js";
import { everywhere } from "./trace-subject.js";

const MAX_DEPTH = 64;
const STRING = String.raw`"(?:\\.|[^"\\\n])*"|'(?:''|[^'\n])*'`;
const JSON_TOKEN = new RegExp(String.raw`"(?:\\.|[^"\\\n])*"|//.*|/\*[^]*?\*/|#.*|(?:\.\.\.|…)[\w .]*|[{}[\]:]|[^\s{}[\]:,"]+`, "g");
const TOML_TOKEN = new RegExp(String.raw`"""[^]*?"""|'''[^]*?'''|${STRING}|#.*|[{}[\]=]|[^\s{}[\]=,"'#]+`, "g");
const YAML_TOKEN = new RegExp(String.raw`${STRING}|#.*|[{}[\]:]|(?!\s)(?:[^\s{}[\]:,]|:(?!\s)| +(?![\s#,\]}]))+`, "g");
const YAML_KEY = new RegExp(String.raw`^(${STRING}|[^\s"'[{#].*?) *:(?:\s+|$)(.*)`);

function scalar(token) {
  if (/^("""|''')/.test(token) && token.length >= 6) return token.slice(3, -3).replace(/^\n/, "");
  if (token[0] === "'") return token.slice(1, -1).replaceAll("''", "'");
  if (token[0] !== '"') return token === "null" ? undefined : token;
  try {
    return JSON.parse(token);
  } catch {
    return token.slice(1, -1);
  }
}

// Flow reads the brackets and braces that the three formats share.
class Flow {
  constructor(text, token) {
    this.rest = (text.match(token) ?? []).filter((t) => !/^(\/\/|\/\*|#|\.\.\.|…)/.test(t)).reverse();
  }

  take(...tokens) {
    return tokens.includes(this.rest.at(-1)) && this.rest.pop();
  }

  value(depth = 0) {
    if (depth > MAX_DEPTH) this.rest = [];
    if (this.take("{")) return this.members(depth);
    if (!this.take("[")) return this.rest.length === 0 || this.rest.at(-1) === "}" ? undefined : scalar(this.rest.pop());
    const array = [];
    while (this.rest.length > 0 && !this.take("]") && this.rest.at(-1) !== "}") array.push(this.value(depth + 1));
    return array;
  }

  members(depth) {
    const object = new Map();
    while (this.rest.length > 0 && !this.take("}")) {
      const key = scalar(this.rest.pop());
      if (key !== undefined && this.take(":", "=")) object.set(key, this.value(depth + 1));
    }
    return object;
  }

  // path reads a dotted key of TOML.
  path() {
    const keys = [];
    while (this.rest.length > 0 && !["]", "="].includes(this.rest.at(-1))) {
      const token = this.rest.pop();
      keys.push(...(/^["']/.test(token) ? [scalar(token)] : token.split(".").filter(Boolean)));
    }
    return keys.slice(-MAX_DEPTH);
  }
}

function readJSON(text) {
  const flow = new Flow(text, JSON_TOKEN), documents = [];
  while (flow.rest.length > 0) documents.push(["{", "["].includes(flow.rest.at(-1)) ? flow.value() : flow.members(0));
  return documents;
}

function readTOML(text) {
  const flow = new Flow(text, TOML_TOKEN), root = new Map();
  const open = (table, key) => {
    const found = [table.get(key)].flat().at(-1);
    return found instanceof Map ? found : table.set(key, new Map()).get(key);
  };
  for (let table = root; flow.rest.length > 0;) {
    const header = flow.take("["), listed = header && flow.take("["), keys = flow.path(), last = keys.pop() ?? "";
    const parent = keys.reduce(open, header ? root : table);
    if (flow.rest.pop() === "=") parent.set(last, flow.value());
    else if (listed && flow.take("]")) parent.set(last, [parent.get(last) ?? [], (table = new Map())].flat());
    else if (header) table = open(parent, last);
  }
  return [root];
}

// readYAML reads blocks by their indents. It knows no anchors.
function readYAML(text) {
  const lines = text.split("\n").map((line) => ({ indent: line.search(/\S/), text: line.trim() })).filter((l) => !/^(#|$|---)/.test(l.text)).reverse();
  const isItem = (line) => /^-(\s|$)/.test(line.text);
  const inline = (value, indent) => {
    while (lines.at(-1)?.indent > indent) value += "\n" + lines.pop().text;
    if (/^["'[{]/.test(value)) return new Flow(value, YAML_TOKEN).value();
    return scalar(value.replace(/^[|>][+-]?|\s+#.*/g, "").trim().replaceAll("\n", " "));
  };
  const block = (outer, depth) => {
    const first = lines.at(-1);
    if (!first || first.indent <= outer || depth > MAX_DEPTH) return undefined;
    const { indent } = first, array = [], object = new Map();
    if (!isItem(first) && !YAML_KEY.test(first.text)) return inline(lines.pop().text, outer);
    for (const listed = isItem(first); lines.at(-1)?.indent === indent && isItem(lines.at(-1)) === listed;) {
      const line = lines.pop(), [, key, value] = YAML_KEY.exec(line.text) ?? [];
      if (listed) {
        const rest = line.text.replace(/^-\s*(#.*)?/, "");
        if (rest) lines.push({ indent: indent + line.text.length - rest.length, text: rest });
        array.push(block(indent, depth + 1));
      } else if (key !== undefined) {
        const below = lines.length > 0 && isItem(lines.at(-1)) ? indent - 1 : indent;
        object.set(scalar(key) ?? "", /^(#|$)/.test(value) ? block(below, depth + 1) : inline(value, indent));
      }
    }
    return array.length > 0 ? array : object;
  };
  const documents = [];
  while (lines.length > 0) documents.push(block(-1, 0));
  return documents;
}

const members = (node) => (node instanceof Map ? [...node] : []);
const isText = (node) => typeof node === "string";
const textOf = (node) => (isText(node) ? node : "");

// get takes another letter case only when the exact key is missing.
const get = (node, key) => (node instanceof Map && node.has(key) ? node.get(key) : members(node).find(([k]) => k.toLowerCase() === key.toLowerCase())?.[1]);
const first = (node, keys) => keys.map((key) => get(node, key)).find((value) => value !== undefined);
const children = (node, key) => (Array.isArray(node) ? node.map((element) => [textOf(get(element, "name")) || key, element]) : members(node));
const body = (entry) => (get(entry, "transport") instanceof Map && first(entry, C.startKeys) === undefined ? get(entry, "transport") : entry);

function startsServer(node) {
  const start = first(body(node), C.startKeys);
  return start !== undefined && (!(start instanceof Map) || get(start, "path") !== undefined);
}

function showsServer(node, under, byName) {
  const words = [first(node, C.startKeys), ...[first(node, ["args", "command"])].flat()].map(textOf).join(" ");
  return C.serversKey.test(under) || C.transport.test(textOf(first(node, ["type", "transport"]))) || C.mentionsMCP.test(words) ||
    (byName && Array.isArray(get(node, "args")) && first(node, C.commandKeys) !== undefined);
}

// entries returns a document's servers in its order.
function entries(root) {
  if (Array.isArray(root)) return root.flatMap(entries);
  const known = new Set(), found = [];
  const step = (nodes, key) => nodes.flatMap((node) => (key === "*" ? members(node).map((m) => m[1]) : [get(node, key)]));
  const mixed = (table) => members(table).forEach(([key, entry]) => startsServer(entry) && key !== "servers" && known.add(entry));
  for (const table of C.tables.flatMap((keys) => keys.split("/").reduce(step, [root]))) children(table).forEach(([, entry]) => known.add(entry));
  for (const key of C.mixedTables) mixed(get(root, key));
  if (known.size === 0 && startsServer(root)) known.add(root);
  else if (known.size === 0 && members(root).every(([key, value]) => value instanceof Map || key.startsWith("$"))) mixed(root);
  const visit = (node, key, shown) => {
    const taken = node instanceof Map && (shown || known.has(node));
    if (taken) found.push(node);
    for (const [name, child] of children(node, key)) {
      const other = taken ? !/servers$/i.test(name) : node instanceof Map && C.otherPrograms.test(name) && !C.serversKey.test(key);
      if (known.has(child) || !other) visit(child, name, startsServer(child) && showsServer(child, key, node instanceof Map));
    }
  };
  visit(root, "server", false);
  return found;
}

function launches(entry) {
  entry = body(entry);
  let local = entry, program = first(entry, C.commandKeys);
  if (program instanceof Map) [local, program] = [program, get(program, "path")];
  const found = [...new Set(C.urlKeys.map((key) => textOf(get(entry, key))))].filter(Boolean).map((url) => ({ url }));
  const command = [program ?? [], get(local, "args") ?? []].flat();
  const env = C.envKeys.flatMap((key) => members(get(local, key))).map(([name, value]) => [name, textOf(value)]);
  return program !== undefined && command.every(isText) ? [...found, { command, env }] : found;
}

// servers returns each {url} or {command, env}, or undefined for a text that is no config.
export function servers(text) {
  text = text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n").replaceAll("\u00a0", " ").replace(everywhere(C.fence), "");
  const read = C.jsonStart.test(text) ? readJSON : C.tomlLine.test(text) ? readTOML : C.yamlLine.test(text) ? readYAML : undefined;
  return read?.(text).flatMap(entries).flatMap(launches);
}
