// Copy buttons. Each stays hidden without JavaScript; "{link}" in its text is the page's address.
for (const button of document.querySelectorAll("button[data-copy]")) {
  const label = button.textContent;
  button.hidden = false;
  button.setAttribute("aria-live", "polite");
  button.addEventListener("click", async () => {
    const link = document.querySelector("link[rel=canonical]")?.href ?? location.href.split("#")[0];
    // An exported file's address is a path on someone's disk, of no use to anyone else.
    const exported = document.querySelector('meta[content="liftlog export"][name=generator]');
    // Only the last one is ours: a title from the data may say "{link}" too.
    const text = button.dataset.copy.replace(/\{link\}$/, () => (exported ? "" : link)).trim();
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = label), 2000);
    } catch {
      prompt("Copy this:", text); // Browsers keep the clipboard from pages served over plain HTTP.
    }
  });
}

// Print opens every fold. The stylesheet does so by itself where it can select a fold's content.
if (!CSS.supports("selector(::details-content)")) {
  addEventListener("beforeprint", () => {
    const shut = document.querySelectorAll("details:not([open], .chart details)");
    for (const fold of shut) fold.open = true;
    addEventListener("afterprint", () => shut.forEach((fold) => (fold.open = false)), { once: true });
  });
}

// After a republish, the address of an old page's download, table or figure gives the new file. So
// a page that may have been kept for a while reloads if its files are no longer the published ones.
(() => {
  const VERSION = /\?v=[0-9a-f]{8}/g;
  const files = [...document.querySelectorAll("main :is([href], [src])")];
  const versions = files.flatMap((each) => (each.getAttribute("href") ?? each.getAttribute("src")).match(VERSION) ?? []);
  if (!versions.length || location.protocol === "file:") return;

  async function check() {
    const now = await fetch(location.origin + location.pathname, { cache: "no-cache" }).then((answer) => answer.ok && answer.text()).catch(() => "");
    // A private page is served encrypted, and holds its own files.
    const isReadable = now && now.includes("static/site.js");
    if (isReadable && !versions.every((version) => now.includes(version))) location.reload();
  }

  addEventListener("pageshow", ({ persisted }) => {
    const [{ type, transferSize } = {}] = performance.getEntriesByType("navigation");
    if (persisted || type === "back_forward" || (type !== "reload" && !transferSize)) check();
  });
  document.addEventListener("visibilitychange", () => document.hidden || check());
  document.addEventListener("load", () => document.readyState === "complete" && check(), true);
  // Reloading at once could cancel the download.
  addEventListener("click", ({ target }) => target.closest?.("a[download]") && setTimeout(check, 2000));
})();
