// The rows and warnings of a search. Outside text reaches the page only as text nodes.

// Beside any other verdict, a critical finding goes in the tag: neither age nor delisting makes it neutral.
const CURRENT = ["verified", "not_verified", "insufficient_data"];

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

// fill puts texts or nodes in the places that a sentence has for them.
export const fill = (sentence, values) => sentence.split(/{(\w+)}/).flatMap((part, i) => i % 2 ? values[part] : part);

const code = (text) => element("code", "", text);
// A digest is told from another by its start.
const short = (text) => text.replace(/(sha256:[0-9a-f]{12})[0-9a-f]{52}$/, "$1…");

// painter returns the makers of rows and warnings, which take their words from a form's options and from texts.
export function painter(form, texts) {
  const home = form.getAttribute("action");
  const label = (select, value) => [...form.elements[select].options].find((option) => option.value === value).text;

  function tag({ verdict, score, critical }, unchecked) {
    if (!verdict) return unchecked ? element("span", "tag skip", texts.unchecked) : element("span");
    if (critical && !CURRENT.includes(verdict)) return element("span", "tag critical", texts.critical + " · " + label("verdict", verdict));
    return element("span", "tag " + verdict, label("verdict", verdict), ...score >= 0 ? [" ", element("b", "", score)] : []);
  }

  // row shows a server with the answer for what was asked, which need not be the server's own verdict.
  function row({ server, matched, answer, remark, unchecked }, kinds) {
    const folder = "servers/" + server.slug + "/", title = server.title.trim() || server.name;
    const link = element("a", "", title);
    link.href = server.hasPage ? home + folder : form.dataset.root + folder + "evidence.json";
    const labels = kinds.filter((_, bit) => server.kinds & (1 << bit)).map((id) => label("kind", id));
    if (answer.critical && CURRENT.includes(answer.verdict)) labels.unshift(texts.critical);
    if (!server.hasPage) labels.push(texts.record);
    const by = server.publisher ? fill(texts[server.proof === "gateway" ? "gateway" : "by"], { name: server.publisher }) : [];
    const names = element("div", "", code(title === server.name ? "" : server.name), " ", element("i", "", ...by));
    if (matched) names.append(element("div", "matched", ...fill(texts[remark || "matched"], { name: element("b", "", short(matched)) })));
    return element("li", "", link, tag(answer, unchecked), names, element("p", "", server.description), element("small", "", labels.join(" · ")));
  }

  function searchFor(key) {
    const link = element("a", "", code(key));
    link.href = home + "?" + new URLSearchParams({ q: key });
    return link;
  }

  function warning({ code: kind, name = "", count, version, checked, flagged, near = [] }) {
    const values = {
      count: String(count), name: code(name), version: code(short(version ?? "")), near: near.flatMap((key, i) => i ? [texts.comma, searchFor(key)] : searchFor(key)),
      checked: checked && code(short(checked.version)), verdict: checked && label("verdict", checked.verdict),
    };
    const sentences = [texts[kind], checked && texts.checked, flagged && texts.flagged].filter(Boolean);
    const heading = element("b", "tag partial", texts[version ? "otherVersion" : kind === "near" ? "lookalike" : "unchecked"]);
    return element("p", "notice " + kind, heading, element("span", "", ...fill(sentences.join(" "), values)));
  }

  return { row, warning };
}
