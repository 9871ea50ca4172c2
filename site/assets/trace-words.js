// A shell's words and a launcher's options, as in internal/subject/launch.
import * as T from "./trace-tables.js";
import { cut, everywhere, own } from "./trace-subject.js";

const unquote = (part) => (part[0] === '"' ? part.slice(1, -1).replaceAll('\\"', '"') : part.slice(1, -1));
export const split = (script) =>
  (script.match(everywhere(T.shellToken)) ?? []).map((word) => (word === "\n" ? ";" : word.replace(everywhere(T.quoted), unquote)));

export const base = (path) => path.split(/[\\/]/).pop();
export const program = (path) => base(path).replace(T.executable, "").toLowerCase();

export function launcher(path) {
  const name = program(path).replace(T.versioned, "$1");
  return own(T.aliases, name) ?? name;
}

export const isCommandLine = (word) =>
  /[ \t\n]/.test(word) && !(T.pathStart.test(word) && !word.includes(" -") && (T.executable.test(word) || T.launchers.includes(launcher(word))));

export const isOption = (word) => word.startsWith("-");

const isSwitch = ({ switches }, name) =>
  switches.includes(name) || name.startsWith("--no-") || [...name.slice(1)].every((letter) => switches.includes("-" + letter));

// all returns the values of some options among the [name, value] pairs that were given.
export const all = (given, ...names) => names.flatMap((name) => given.filter((pair) => pair[0] === name).map((pair) => pair[1]));
export const has = (given, ...names) => all(given, ...names).length > 0;

// parse returns no words after an unknown option that may take the next one: a guess could show a secret.
export function parse(options, args) {
  const given = [];
  let i = 0;
  while (i < args.length && isOption(args[i])) {
    const word = args[i++];
    let [name, value] = cut(word, "=");
    if (name === "--") break;
    if (name === word && !isSwitch(options, name) && i < args.length) {
      if (options.valued.includes(name)) value = args[i++];
      else if (options.valued.includes(name.slice(0, 2))) [name, value] = [name.slice(0, 2), name.slice(2)];
      else if (!isOption(args[i])) return [given, []];
    }
    given.push([name, value]);
  }
  return [given, args.slice(i)];
}

export function after(options, args, ...subcommands) {
  const [before, rest] = parse(options, args);
  if (!subcommands.includes(rest[0])) return [[], []];
  const [given, words] = parse(options, rest.slice(1));
  return [[...before, ...given], words];
}

export function anywhere(options, args, joiner = /=/) {
  const given = [], words = [];
  for (let i = 0; i < args.length && args[i] !== "--"; i++) {
    const joint = args[i].search(joiner);
    let [name, value] = joint > 0 ? [args[i].slice(0, joint), args[i].slice(joint + 1)] : [args[i], ""];
    if (!isOption(name)) {
      words.push(args[i]);
      continue;
    }
    const valued = options.valued.includes(name), unknown = !valued && !isSwitch(options, name), more = joint < 0 && i + 1 < args.length;
    if (unknown && words.length === 0) return [given, []];
    if (valued && more) value = args[++i];
    else if (unknown && more && !isOption(args[i + 1])) {
      words.push("");
      i++;
    }
    given.push([name, value]);
  }
  return [given, words];
}
