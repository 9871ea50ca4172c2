// What a command really starts. Each method follows the one of its name in internal/subject/launch, without the flags.
import * as T from "./trace-tables.js";
import registries from "./trace-registries.js";
import { address, cut, everywhere, image, match, normal, npmPackage, onSmithery, own, pack, pythonPackage, repository, without } from "./trace-subject.js";
import { after, all, anywhere, base, has, isCommandLine, isOption, launcher, parse, program, split } from "./trace-words.js";

const isPackage = (id) => Object.hasOwn(T.ecosystems, id.kind);
const sameName = (id, command) => id !== undefined && normal("pypi", base(cut(id.name, "#")[0])) === normal("pypi", command);
const provider = (read, specs, command) => specs.findIndex((spec) => sameName(read(spec), command));

export class Unwrapper {
  depth = 0;
  otherRegistries = [];
  variables = [];
  installed = [];

  constructor(typed) {
    this.typed = typed;
  }

  // finish drops a package from another registry, which is not the public one of its name.
  finish(id) {
    return id?.key && !this.otherRegistries.includes(id.kind) ? id : undefined;
  }

  expand(word) {
    return word.replace(everywhere(T.withDefault), (use, name, value) => (this.variables.includes(name) ? use : value));
  }

  setEnv(name, value) {
    this.variables.push(name);
    const kind = own(T.registryVariables, name.toUpperCase());
    if (kind && value) this.useRegistry(kind, [value]);
  }

  useRegistry(kind, addresses) {
    if (addresses.some((a) => a.replace(/([^/])\/+$/, "$1") !== registries[kind].address)) this.otherRegistries.push(kind);
  }

  takeEnv(words) {
    let i = 0;
    for (let m; i < words.length && (m = T.assignment.exec(words[i])); i++) this.setEnv(m[1], words[i].slice(m[0].length));
    return words.slice(i);
  }

  command(words) {
    if (words.length === 0 || this.depth >= T.maxWrappers) return undefined;
    this.depth++;
    const id = this.provided(words) ?? this.launch(words);
    this.depth--;
    return id;
  }

  launch(words) {
    const [first, ...args] = words, name = launcher(first);
    if (isCommandLine(first)) return this.commands([...split(first), ...args]);
    if ((T.inProject.test(first) && T.launchers.includes(name)) || this.install(name, args)) return undefined;
    switch (name) {
      case "npx": return this.runNPM(...parse(T.npmOptions, args));
      case "npm": return this.runNPM(...after(T.npmOptions, args, "exec", "x"));
      case "pnpm": case "yarn": return this.runNPM(...after(T.npmOptions, args, "dlx"));
      case "bun": return this.runNPM(...after(T.npmOptions, args, "exec", "x")) ?? this.node(args.slice(args[0] === "run" ? 1 : 0));
      case "uvx": return this.uvTool(...parse(T.uvOptions, args));
      case "python": return args[0] === "-m" && ["uv", "pipx", "pip"].includes(args[1]) ? this.command(args.slice(1)) : undefined;
      case "node": case "deno": case "uv": case "pipx": case "dnx": case "dotnet": case "cargo": case "go": case "docker": return this[name](args);
      default: return this.registration(name, args) ?? this.wrapper(name, args);
    }
  }

  commands(words) {
    const runs = [[]], started = [];
    for (const word of words) T.separators.includes(word) ? runs.push([]) : runs.at(-1).push(word);
    for (const run of runs) {
      const sets = run[0] === "export" || run[0]?.toLowerCase() === "set";
      const command = this.takeEnv(run.slice(sets ? 1 : 0));
      if (!sets && command.length > 0 && !T.preludes.includes(command[0])) started.push(command);
    }
    for (const command of started) {
      const id = this.command(command);
      if (id) return id;
    }
    return undefined;
  }

  target(words) {
    const first = this.expand(words[0] ?? "");
    return T.webScheme.test(first) ? address(first) : this.command(words);
  }

  run(read, specs, command) {
    if (command.length === 0) return undefined;
    if (specs.length === 0) specs = [command[0]];
    else if (T.interpreters.includes(program(command[0]))) {
      const i = command[1] === "-m" && command.length > 2 ? provider(read, specs, cut(command[2], ".")[0]) : -1;
      return i < 0 ? undefined : read(specs[i]);
    }
    const id = read(this.expand(specs[Math.max(0, provider(read, specs, command[0]))]));
    if (!id || !isPackage(id) || (this.typed && command.length === 1)) return id;
    if (T.interpreters.includes(id.name)) return undefined;
    return T.carrierPackages[id.key] ? this.wrapper(T.carrierPackages[id.key], command.slice(1)) : id;
  }

  sources(given) {
    this.useRegistry("npm", given.filter(([name]) => name === "--registry" || name.endsWith(":registry")).map((pair) => pair[1]));
  }

  uvSources(given) {
    this.useRegistry("pypi", all(given, ...T.indexOptions));
  }

  runNPM(given, rest) {
    this.sources(given);
    const [call] = all(given, "-c", "--call");
    return this.run(npmPackage, all(given, "-p", "--package"), call === undefined ? rest : split(call));
  }

  deno(args) {
    const i = args.findIndex((arg) => arg !== "run" && arg !== "x" && !isOption(arg));
    return args[i]?.startsWith("npm:") ? this.runNPM([], args.slice(i)) : undefined;
  }

  node(args) {
    const [given, rest] = parse(T.nodeOptions, args);
    return rest.length === 0 || has(given, "-e", "--eval", "-p", "--print") ? undefined : this.nodeModule(rest);
  }

  nodeModule([path, ...args]) {
    const m = match(T.inModules, path.replaceAll("\\", "/"));
    if (!m || (m[3] + "/").includes("/../") || m[3].includes("/node_modules/")) return undefined;
    const stored = m[2].replaceAll("/", "+") + "@";
    return this.run(npmPackage, [], [m[2] + (m[1].startsWith(stored) ? "@" + cut(without(m[1], stored), "_")[0] : ""), ...args]);
  }

  uvTool(given, command) {
    this.uvSources(given);
    return this.run(pythonPackage, all(given, "--from"), command);
  }

  uv(args) {
    const [, rest] = parse(T.uvOptions, args);
    if (rest[0] === "tool") return this.uvTool(...after(T.uvOptions, [...args.slice(0, -rest.length), ...rest.slice(1)], "run"));
    const [given, command] = after(T.uvOptions, args, "run"), specs = all(given, "--with", "-w");
    if (specs.length === 0 || command.length === 0 || T.localFile.test(command[0])) return undefined;
    const fromGit = specs.length === 1 && specs[0].includes("git+");
    if (!fromGit && provider(pythonPackage, specs, command[0]) < 0 && !T.interpreters.includes(command[0])) return undefined;
    this.uvSources(given);
    return this.run(pythonPackage, specs, command);
  }

  pipx(args) {
    const [given, command] = after(T.pipxOptions, args, "run");
    this.useRegistry("pypi", all(given, "-i", "--index-url"));
    return this.run(pythonPackage, all(given, "--spec"), command);
  }

  dotnet(args) {
    if (args[0] === "dnx") return this.dnx(args.slice(1));
    return args[0] === "tool" && (args[1] === "exec" || args[1] === "execute" || (this.typed && args[1] === "install")) ? this.dnx(args.slice(2)) : undefined;
  }

  dnx(args) {
    const [given, rest] = anywhere(T.dnxOptions, args, /[=:]/);
    if (rest.length === 0) return undefined;
    this.useRegistry("nuget", all(given, "--source", "--add-source", "--configfile"));
    const [name, asked] = cut(rest[0], "@");
    const version = (asked || all(given, "--version").join(" ")).replace(/^\[([^[\]]*)\]$/, "$1");
    return pack("nuget", name, version === "" && has(given, "--prerelease") ? "prerelease" : version);
  }

  cargo(args) {
    const [given, words] = anywhere(T.cargoOptions, args.slice(args[0]?.startsWith("+") ? 1 : 0));
    if (words[0] !== "install" || has(given, "--path")) return undefined;
    if (has(given, "--git")) return repository(all(given, "--git")[0], all(given, "--rev", "--tag", "--branch").join(" "), "");
    this.useRegistry("cargo", all(given, "--index", "--registry", "--config"));
    const [name, version] = cut(words[1] ?? "", "@");
    return pack("cargo", name, version || all(given, "--version", "--vers").join(" "));
  }

  go(args) {
    const m = match(T.goPackage, after(T.goOptions, args, "run", this.typed ? "install" : "run")[1][0] ?? "");
    return m && repository(m[1], m[3], m[2]);
  }

  docker(args) {
    const [, rest] = parse(T.dockerOptions, args);
    if (rest.slice(0, 3).join(" ") === "mcp gateway run") return this.gateway(rest.slice(2));
    if (rest[0] === "container" || rest[0] === "image") args = rest.slice(1);
    return image(this.expand(after(T.dockerOptions, args, "run", ...(this.typed ? ["pull", "create"] : []))[1][0] ?? ""));
  }

  gateway(args) {
    const [given] = anywhere(T.gatewayOptions, args);
    const [server] = cut(all(given, "--servers", "--server").join(","), ",");
    if (server.includes("/")) return image(without(server, "docker://"));
    return server === "" || has(given, "--catalog", "--additional-catalog") ? undefined : image("mcp/" + server);
  }

  install(name, args) {
    const npm = ["npm", "pnpm", "yarn", "bun"].includes(name);
    if (!npm && !["pip", "pipx", "uv"].includes(name)) return false;
    if (npm ? args[0] === "global" : name === "uv" && (args[0] === "tool" || args[0] === "pip")) args = args.slice(1);
    const [given, [verb, ...specs]] = anywhere(npm ? T.npmOptions : T.uvOptions, args);
    if (!["install", "i", "add"].includes(verb)) return false;
    this.sources(given);
    this.uvSources(given);
    for (const spec of has(given, "--from") ? all(given, "--from").slice(0, 1) : specs) {
      const id = (npm ? npmPackage : pythonPackage)(this.expand(spec));
      if (id && this.installed.length < T.maxInstalled) this.installed.push(id);
    }
    return true;
  }

  provided(words) {
    if (words[0].includes("node_modules") && !isCommandLine(words[0])) return this.nodeModule(words);
    const name = launcher(words[0]) === "python" && words.length > 2 && words[1] === "-m" ? cut(words[2], ".")[0] : words[0];
    return this.installed.find((id) => isPackage(id) && sameName(id, name) && !T.carrierPackages[id.key] &&
      !T.interpreters.includes(id.name) && !T.launchers.includes(id.name) && (id.kind === "pypi" || name === words[0]));
  }

  wrapper(name, args) {
    const script = args.findIndex((arg) => T.scriptOption.test(arg)), text = script < 0 ? undefined : args[script + 1];
    switch (own(T.wrappers, name)) {
      case "sh": return text !== undefined && args.slice(0, script).every(isOption) ? this.commands(split(text)) : undefined;
      case "cmd": return text === undefined ? undefined : this.commands([...(isCommandLine(text) ? split(text) : [text]), ...args.slice(script + 2)]);
      case "env": return this.command(this.takeEnv(parse(T.envOptions, args)[1]));
      case "wsl": return this.command(parse(T.wslOptions, args)[1]);
      case "dotenv": return args.includes("--") ? this.command(args.slice(args.indexOf("--") + 1)) : undefined;
      case "bridge": return this.bridge(name, args);
      case "smithery": return this.smithery(args);
      case "inspector": return this.inspector(args);
      case "installer": return this.installer(name, args);
      default: return undefined;
    }
  }

  bridge(name, args) {
    for (const [i, arg] of args.entries()) {
      const isValue = i > 0 && isOption(args[i - 1]) && !args[i - 1].includes("=") && !T.beforeAddress.includes(args[i - 1]);
      if (arg === "--stdio" && i + 1 < args.length) return this.commands(split(args[i + 1]));
      if (arg === "--" && name !== "mcp-remote") return this.command(args.slice(i + 1));
      if (name === "mcp-proxy" && T.launchers.includes(arg)) return this.command(args.slice(i));
      if (T.webScheme.test(this.expand(arg)) && !isValue) return address(this.expand(arg));
    }
    return name === "mcp-remote" ? address("") : undefined;
  }

  smithery(args) {
    const [, words] = anywhere(T.smitheryOptions, args);
    const [verb, name] = words.slice(words[0] === "mcp" ? 1 : 0);
    if (name === undefined || !["run", "install", "add", "inspect"].includes(verb)) return undefined;
    return T.webScheme.test(name) ? address(this.expand(name)) : onSmithery(name);
  }

  inspector(args) {
    const [given, rest] = parse(T.inspectorOptions, args);
    return this.target([...all(given, "--server-url"), ...rest]);
  }

  installer(name, args) {
    const [, words] = anywhere(T.installerOptions, args), word = words[words[0] === "install" ? 1 : 0] ?? "";
    if (T.webScheme.test(word) || isCommandLine(word)) return this.target([word]);
    const id = name === "mcp-get" && !word.startsWith("@") ? undefined : npmPackage(word);
    return id?.kind === "npm" ? id : undefined;
  }

  registration(name, args) {
    if (!this.typed || !T.clientPrograms.includes(name)) return undefined;
    const i = args.indexOf("--add-mcp");
    if (i >= 0 && i + 1 < args.length) return this.entry(args[i + 1]);
    if (args[0] !== "mcp" || (args[1] !== "add" && args[1] !== "add-json")) return undefined;
    return this.entry(args.find((arg) => arg.trim().startsWith("{"))) ?? this.added(args.slice(2));
  }

  added(args) {
    const [before, named] = this.addOptions(args);
    let [later, rest] = this.addOptions(named.slice(1));
    const [word] = [before, later].flatMap((given) => all(given, "--url", "--command"));
    if (word !== undefined) return this.target([word, ...split(all([...before, ...later], "--args").join(" ").replaceAll(",", " ")), ...rest]);
    if (rest.length === 0) rest = named;
    const i = rest.indexOf("--");
    return this.target(i > 0 && this.addOptions(rest.slice(1, i))[1].length === 0 ? [rest[0], ...rest.slice(i + 1)] : rest);
  }

  addOptions(args) {
    for (const found = []; ;) {
      const [given, rest] = parse(T.addOptions, args);
      found.push(...given);
      this.takeEnv(all(given, "-e", "--env"));
      args = this.takeEnv(rest);
      if (args.length === rest.length) return [found, args];
    }
  }

  entry(text) {
    let e;
    try {
      e = Object.fromEntries(Object.entries(JSON.parse(text)).map(([key, value]) => [key.toLowerCase(), value]));
    } catch {
      return undefined;
    }
    const words = e.command ? [e.command].concat(e.args ?? []) : [e.url || e.serverurl || e.httpurl || ""];
    if (words.some((word) => typeof word !== "string")) return undefined;
    for (const [name, value] of Object.entries(e.env ?? {})) this.setEnv(name, typeof value === "string" ? value : "");
    return e.command ? this.command(words) : this.target(words);
  }
}
