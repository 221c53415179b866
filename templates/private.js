// Opens a private page. generator/private/ describes its keys and its bundle.
//
// A link ends in #KEY, then perhaps &page= (a file below that key's folder), &query= and &at= (an id).
// No key is sent. An address that a reader can copy holds only its own page's key; a wider one that
// they came with stays in the tab's history entry, and goes along when they follow a link.
(() => {
  const root = new URL("..", document.currentScript.src);
  const onDisk = location.protocol === "file:";
  const here = location.href.split(/[?#]/)[0];
  const replaceState = history.replaceState.bind(history);
  const link = parseLink(location.hash);
  if (link && history.state?.shown === link.key) Object.assign(link, history.state.wider);
  const widened = new Map(); // addresses of other pages, with the wider key that a click takes there
  const bundles = new Map();
  const blobs = new Map();
  const hidden = new Map(); // links, with the addresses that they have while nothing is printed
  let own, path, held; // this page's bundle, its path in the site, and the keys that we have

  function parseLink(hash) {
    const [, key, more, anchor] = hash.match(/^#([0-9a-f]{64})([^#]*)(?:#(.*))?/) ?? [];
    const { page = "", query = "", at = "" } = Object.fromEntries(new URLSearchParams(more));
    return key && { key, page, query, at: anchor ? decoded(anchor) : at };
  }

  function fragment({ key, ...rest }) {
    const more = new URLSearchParams(Object.entries(rest).filter(([, value]) => value)).toString();
    return `#${key}${more && "&"}${more.replaceAll("%2F", "/")}`;
  }

  function decoded(text) {
    try {
      return decodeURIComponent(text);
    } catch {
      return text;
    }
  }

  // Keys and bundles

  const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  const unhex = (text) => Uint8Array.from(text.match(/../g), (pair) => parseInt(pair, 16));
  const folderOf = (file) =>
    file.startsWith("static/") ? "static/" : file.replace(/(^|\/)(assets\/(?!index\.html$))?[^/]*$/, "$1");

  async function derive(key, purpose) {
    const material = await crypto.subtle.importKey("raw", unhex(key), "HKDF", false, ["deriveBits"]);
    const info = new TextEncoder().encode(`liftlog 1 ${purpose}`);
    const how = { name: "HKDF", hash: "SHA-256", salt: new Uint8Array(), info };
    return hex(new Uint8Array(await crypto.subtle.deriveBits(how, material, 256)));
  }

  async function keyBelow(key, folder) {
    for (const name of folder.split("/").slice(0, -1)) key = await derive(key, `folder ${name}`);
    return key;
  }

  async function addressOf(key, folder) {
    const url = folder && `p/${(await derive(key, "address")).slice(0, 20)}/`;
    return `${root}${url}${onDisk ? "index.html" : ""}`;
  }

  async function decrypt(key, base64) {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
    const secret = unhex(await derive(key, "encryption"));
    const cipher = await crypto.subtle.importKey("raw", secret, "AES-GCM", false, ["decrypt"]);
    const plain = await crypto.subtle.decrypt({ name: "AES-GCM", iv: bytes.subarray(0, 12) }, cipher, bytes.subarray(12));
    const packed = new Blob([new Uint8Array(plain, 4, new DataView(plain).getUint32(0))]);
    const unpacked = new Response(packed.stream().pipeThrough(new DecompressionStream("deflate")));
    const data = new Uint8Array(await unpacked.arrayBuffer());
    let at = data.indexOf(10) + 1;
    const header = JSON.parse(new TextDecoder().decode(data.subarray(0, at)));
    if (header.version !== 1) throw new Error("a newer format");
    const files = header.files.map(([name, type, length]) => [
      header.folder + name,
      new Blob([data.subarray(at, (at += length))], { type }),
    ]);
    return { ...header, key, files: new Map(files) };
  }

  async function fetchBundle(address) {
    if (!onDisk) {
      const text = await (await fetch(address, { cache: "no-cache" })).text();
      return new DOMParser().parseFromString(text, "text/html").getElementById("bundle")?.textContent;
    }
    // A page on a disk may not read another, but the other can hand over its encrypted text.
    const frame = Object.assign(document.createElement("iframe"), { name: "bundle", src: address, hidden: true });
    return new Promise((resolve) => {
      addEventListener("message", (event) => event.source === frame.contentWindow && resolve(event.data));
      frame.onload = () => setTimeout(resolve, 2000);
      document.documentElement.append(frame);
    }).finally(() => frame.remove());
  }

  function bundleOf(folder, grant) {
    if (!bundles.has(folder)) {
      bundles.set(folder, (async () => {
        const key = await keyBelow(grant.key, folder.slice(grant.folder.length));
        return decrypt(key, await fetchBundle(await addressOf(key, folder)));
      })());
    }
    return bundles.get(folder);
  }

  // Addresses

  // Gives a relative address in the file `from` its real form, or null where nothing may be loaded.
  // A link also gets the name under which it is saved, if it is a download.
  async function resolve(typed, from, isLink) {
    const url = new URL(typed, `https://site.invalid/${from.split("/").map(encodeURIComponent).join("/")}`);
    const file = decoded(url.pathname.slice(1)).replace(/(^|\/)$/, "$1index.html");
    const [folder, at, query] = [folderOf(file), decoded(url.hash.slice(1)), url.search.slice(1)];
    const grant = held.find((each) => folder.startsWith(each.folder));
    if (isLink && file === path && !query) return { href: ownLink(at) };
    if (!grant) {
      const isClosed = own.closed.some((each) => file.startsWith(each));
      return { href: isClosed ? (isLink ? here : null) : root + url.href.slice(url.origin.length + 1) };
    }
    const isPage = file.endsWith(".html") && !file.startsWith(`${folder}assets/`);
    if (isLink && (isPage || folder !== own.folder)) {
      const key = await keyBelow(grant.key, folder.slice(grant.folder.length));
      const address = await addressOf(key, folder);
      const href = address + fragment({ key, page: pageWithin(folder, file), query, at });
      widened.set(href, address + fragment({ key: grant.key, page: pageWithin(grant.folder, file), query, at }));
      return { href };
    }
    if (!blobs.has(file)) blobs.set(file, blobAddress(file, folder, grant));
    const href = await blobs.get(file);
    return { href: href && href + url.hash, name: file.split("/").pop() };
  }

  async function blobAddress(file, folder, grant) {
    let blob = (await bundleOf(folder, grant)).files.get(file);
    if (blob?.type === "text/css") blob = new Blob([await rewriteCss(await blob.text(), file)], { type: blob.type });
    return blob ? URL.createObjectURL(blob) : null;
  }

  // Whoever is given this can open this page, and not the rest of the site.
  function ownLink(at, query) {
    return here + fragment({ key: own.key, page: pageWithin(own.folder, path), query, at });
  }

  const pageWithin = (folder, file) => file.slice(folder.length).replace(/(^|\/)index\.html$/, "$1");

  function setAddress(address = ownLink(link.at, link.query)) {
    replaceState({ shown: own.key, wider: { key: link.key, page: link.page } }, "", address);
  }

  const isRelative = (address) => !/^\s*([a-z][a-z0-9+.-]*:|\/\/)/i.test(address);

  async function replaceAll(text, pattern, from, wrap) {
    const resolved = [...text.matchAll(pattern)].map(async ([whole, before, address]) => {
      const isOurs = isRelative(address) && !address.startsWith("#");
      return isOurs ? wrap(before, (await resolve(address, from, false)).href ?? "data:,") : whole;
    });
    const done = await Promise.all(resolved);
    return text.replace(pattern, () => done.shift());
  }

  function rewriteCss(text, from) {
    return replaceAll(text, /(url\(\s*["']?|@import\s*["'])([^"')]+)/g, from, (before, href) => before + href);
  }

  async function rewrite(element) {
    if (hidden.has(element)) return;
    const isLink = ["a", "area"].includes(element.localName);
    for (const name of ["href", "src", "poster", "data"]) {
      const typed = element.getAttribute(name);
      if (typed === null || !isRelative(typed) || (!isLink && /^(#|$)/.test(typed))) continue;
      const { href, name: saved } = await resolve(typed, path, isLink);
      if (element.getAttribute(name) !== typed) continue; // a script changed it meanwhile
      if (href) element.setAttribute(name, href);
      else element.removeAttribute(name);
      if (isLink && saved && !element.download) element.download = saved;
      if (isLink && !saved && href?.includes("#")) element.removeAttribute("download");
    }
    const [srcset, style] = [element.getAttribute("srcset"), element.getAttribute("style")];
    const change = (name, was, now) => now !== was && element.setAttribute(name, now);
    if (srcset && !srcset.includes("data:")) {
      change("srcset", srcset, await replaceAll(srcset, /(^\s*|,\s*)([^\s,]+)/g, path, (before, href) => before + href));
    }
    if (style?.includes("url(")) change("style", style, await rewriteCss(style, path));
    const sheet = element.localName === "style" && (await rewriteCss(element.textContent, path));
    if (sheet && sheet !== element.textContent) element.textContent = sheet;
  }

  function rewriteWithin(top) {
    const found = top.querySelectorAll?.("[href],[src],[srcset],[poster],[data],[style],style") ?? [];
    return Promise.all([...(top.getAttribute ? [top] : []), ...found].map(rewrite));
  }

  // Showing the page

  async function open() {
    const below = folderOf(link.page);
    own = await decrypt(await keyBelow(link.key, below), document.getElementById("bundle").textContent);
    if (own.moved) {
      const [url, key] = own.moved.split("#");
      return location.replace(root + url + (onDisk ? "index.html" : "") + fragment({ key, at: link.at }));
    }
    const folder = own.folder.slice(0, own.folder.length - below.length);
    path = (folder + link.page).replace(/(^|\/)$/, "$1index.html");
    held = [{ folder, key: link.key }, ...Object.entries(own.keys).map(([folder, key]) => ({ folder, key }))];
    bundles.set(own.folder, own);
    const file = own.files.get(path);
    if (file.type === "text/html") return show(new DOMParser().parseFromString(await file.text(), "text/html"));
    const download = path.split("/").pop();
    Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download }).click();
    tell(`${download} has been sent to your downloads.`);
  }

  async function show(page) {
    const refresh = page.querySelector("meta[http-equiv=refresh]")?.content.split("url=")[1];
    if (refresh) {
      const href = isRelative(refresh) ? (await resolve(refresh, path, true)).href : refresh;
      return location.replace(widened.get(href) ?? href);
    }
    for (const each of page.querySelectorAll("link[rel=canonical],link[rel=alternate],meta[name=referrer]")) each.remove();
    await rewriteWithin(page.documentElement);
    const add = (tag, properties) => page.head.prepend(Object.assign(page.createElement(tag), properties));
    add("link", { rel: "canonical", href: ownLink() }); // what the copy buttons give
    add("meta", { name: "referrer", content: "no-referrer" });
    // Chromium's own footer would print the address as it was before `beforeprint`.
    add("style", { textContent: "@page { @bottom-left { content: '' } @bottom-right { content: counter(page) } }" });
    document.open();
    setAddress();
    widenFollowedLinks();
    followAnchors();
    keepQueryFromServer();
    hideKeyInPrint();
    document.write(`<!doctype html>${page.documentElement.outerHTML}`);
    document.close();
    new MutationObserver((changes) => {
      for (const { type, target, addedNodes } of changes) {
        if (type === "attributes") rewrite(target);
        else addedNodes.forEach(rewriteWithin);
      }
    }).observe(document, { subtree: true, childList: true, attributeFilter: ["href", "src", "srcset"] });
    rewriteWithin(document.documentElement); // what scripts have added already
  }

  function widenFollowedLinks() {
    const widen = ({ target, button }) => {
      const a = target.closest?.("a[href]");
      const href = a?.getAttribute("href");
      if (button > 1 || !widened.has(href)) return;
      a.setAttribute("href", widened.get(href));
      setTimeout(() => a.setAttribute("href", href));
    };
    for (const type of ["click", "auxclick"]) addEventListener(type, widen);
  }

  // The browser goes to a plain #id, with all that it does for one. Then the key is put back.
  function followAnchors() {
    const plain = (id) => `#${encodeURIComponent(id)}`;
    addEventListener("load", () => link.at && location.replace(plain(link.at)));
    addEventListener("click", (event) => {
      const href = event.target.closest?.("a[href]")?.getAttribute("href") ?? "";
      const isOrdinary = !(event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey);
      if (!isOrdinary || !href.startsWith(`${ownLink()}&at=`)) return;
      event.preventDefault();
      const { at } = parseLink(new URL(href).hash);
      history.pushState(history.state, "", ownLink(at, link.query));
      location.replace(plain(at));
    });
    addEventListener("hashchange", ({ newURL }) => {
      const hash = new URL(newURL).hash;
      const [next, shown] = [hash, new URL(ownLink("", link.query)).hash].map(parseLink);
      link.at = next ? next.at : decoded(hash.slice(1));
      if (!next) setTimeout(() => setAddress());
      else if (["key", "page", "query"].some((part) => next[part] !== shown[part])) location.reload();
      else if (link.at) location.replace(plain(link.at));
    });
  }

  // Scripts keep a search in the address's ?query, which a reload would send. So it is kept after
  // the #, and stands in its usual place only while they start.
  function keepQueryFromServer() {
    history.replaceState = (_state, _title, url) => {
      if (url) link.query = new URL(url, here).search.slice(1);
      setAddress();
    };
    if (!link.query) return;
    setAddress(`${here}?${link.query}${location.hash}`);
    addEventListener("pageshow", () => setTimeout(() => setAddress()));
  }

  // A printout shows the address, and a PDF keeps links, for whoever is handed it.
  function hideKeyInPrint() {
    addEventListener("beforeprint", () => {
      for (const a of document.querySelectorAll("a[href]")) {
        const href = a.getAttribute("href");
        const keyed = parseLink(href.replace(/^[^#]*/, ""));
        if (!keyed && !href.startsWith("blob:")) continue;
        hidden.set(a, href);
        if (href.startsWith(`${ownLink()}&at=`)) a.setAttribute("href", `#${keyed.at}`);
        else a.removeAttribute("href");
      }
      setAddress(here);
    });
    addEventListener("afterprint", () => {
      for (const [a, href] of hidden) a.setAttribute("href", href);
      hidden.clear();
      setAddress();
    });
  }

  function tell(text) {
    document.documentElement.classList.remove("opening");
    document.getElementById("notice").textContent = text;
  }

  if (link) document.documentElement.classList.add("opening");
  addEventListener("hashchange", () => location.reload()); // until a page takes this one's place
  addEventListener("DOMContentLoaded", () => {
    if (onDisk && window.name === "bundle") return parent.postMessage(document.getElementById("bundle").textContent, "*");
    if (!link) return;
    if (!crypto.subtle) return tell("Browsers open private pages only over HTTPS. Try this link with https://.");
    open().catch(() => tell(
      "It could not be opened: the link is wrong, or the page is damaged or did not load. Reload it, or ask its author for the link again.",
    ));
  });
})();
