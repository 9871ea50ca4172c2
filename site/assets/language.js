// Keeps the reader's place and language. It runs before the other scripts, which read the address.
"use strict";

{
  const switches = document.querySelectorAll(".language");
  const keepPlace = () => switches.forEach((link) => { link.hash = location.hash; });

  // Most hosts show one page for every missing address. It hands over to that of the address's language, which puts the address back.
  const home = document.getElementById("missing")?.dataset.home;
  if (home) {
    const missed = location.hash.slice(1);
    if (home.length > 1 && missed.startsWith(home)) history.replaceState(null, "", missed);
    for (const other of document.querySelectorAll("section[data-home]")) {
      other.hidden = true;
      if (location.pathname.startsWith(other.dataset.home)) location.replace(other.dataset.home + "404.html#" + location.pathname);
    }
    if (location.pathname.startsWith(home)) switches.forEach((link) => { link.pathname += location.pathname.slice(home.length); });
  }
  addEventListener("hashchange", keepPlace);
  keepPlace();
}
