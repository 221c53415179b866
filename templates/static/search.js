// Searches `searchIndex` as the reader types. A page must hold every word; titles count most.
(() => {
  const MOST_SHOWN = 50;
  const WEIGHTS = { title: 8, topics: 4, verdict: 4, summary: 2, text: 1 };
  const form = document.querySelector("form.search");
  const input = document.getElementById("query");
  // What a keyboard would type: "-3%" for "−3.0%", and "10^6" for "10⁶".
  const fold = (text) => text
    .replace(/[⁻⁰¹²³⁴-⁹]+/g, "^$&").normalize("NFKD").replace(/[\u0300-\u036f]/g, "")
    .replace(/[−‐-–]/g, "-").replace(/[‘’]/g, "'").replace(/\.0%/g, "%").toLowerCase();
  // A word sheds the punctuation around it, and a number keeps its sign and its unit.
  const bare = (word) => word.replace(/^(?:(?![-.#]\d|-\p{Sc})\p{P})+|(?:(?![%#])\p{P})+$/gu, "");
  const member = (collection) => ([url, title, date, decision, verdict, summary, text]) => ({
    href: `../${url.split("/").map(encodeURIComponent).join("/")}index.html`,
    title, decision, verdict, summary, text,
    date: [date, collection.title].filter(Boolean).join(" · "),
    topics: "",
  });
  const pages = [...searchIndex, ...searchIndex.flatMap((page) => page.members.map(member(page)))].map((page) => ({
    page,
    fields: Object.entries(WEIGHTS).map(([name, weight]) => [fold(page[name] ?? ""), weight]),
  }));

  function score(fields, words) {
    const scores = words.map((word) => fields.reduce((sum, [text, weight]) => sum + weight * Math.log2(text.split(word).length), 0));
    return scores.includes(0) ? 0 : scores.reduce((sum, each) => sum + each, 0);
  }

  // Everything from the index goes in as text nodes, never as markup.
  function element(name, className, ...children) {
    const made = document.createElement(name);
    if (className) made.className = className;
    made.append(...children);
    return made;
  }

  function marked(text, words) {
    const matches = (part) => words.some((word) => fold(part).includes(word));
    return text.split(/([−+-]?\p{Sc}?\d(?:[.,]?\d)*%|[−+-]?\p{Sc}?\d(?:[.,]?\d)*\b|[\p{L}\p{N}]+)/u).map((part) => (part.length < 30 && matches(part) ? element("mark", "", part) : part));
  }

  // The summary, unless only the body shows why the page was found.
  function excerpt(page, words) {
    const unseen = words.find((word) => !fold(`${page.title} ${page.summary}`).includes(word));
    const at = unseen ? fold(page.text).indexOf(unseen) : -1;
    if (at < 0) return page.summary;
    const [start, end] = [Math.max(0, at - 70), at + 130];
    let text = page.text.slice(start, end);
    if (start) text = `…${text.replace(/^\S{0,20} /, "")}`;
    return end < page.text.length ? `${text.replace(/ \S{0,20}$/, "")}…` : text;
  }

  function teaser(page, words) {
    const link = element("a", "", ...marked(page.title, words));
    link.href = page.href;
    const label = page.decision
      ? element("span", `badge ${page.decision}`, page.verdict)
      : element("span", "topic", page.kind[0].toUpperCase() + page.kind.slice(1));
    return element(
      "article", "teaser",
      element("p", "label", label),
      element("h2", "", link),
      element("p", "summary", ...marked(excerpt(page, words), words)),
      element("p", "dateline", page.date),
    );
  }

  function show() {
    input.defaultValue = input.value; // to which Safari resets the box on Back
    const words = fold(input.value).split(/[\s"“”]+/).map(bare).filter(Boolean);
    const found = pages
      .map(({ page, fields }) => ({ page, score: score(fields, words) }))
      .filter((each) => each.score)
      .sort((one, other) => other.score - one.score);
    const count = `${found.length || "No"} page${found.length === 1 ? "" : "s"} found`;
    const cut = found.length > MOST_SHOWN ? `; the best ${MOST_SHOWN} are shown` : "";
    document.getElementById("count").textContent = words.length ? `${count}${cut}.` : "";
    document.getElementById("results").replaceChildren(...found.slice(0, MOST_SHOWN).map(({ page }) => teaser(page, words)));
  }

  form.hidden = false;
  form.addEventListener("submit", (event) => event.preventDefault());
  input.addEventListener("input", () => {
    show();
    history.replaceState(null, "", `?q=${encodeURIComponent(input.value)}`); // so that Back returns to the results
  });
  input.value = new URLSearchParams(location.search).get("q") ?? "";
  input.focus();
  show();
})();
