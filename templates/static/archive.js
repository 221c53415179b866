// Search, sort and filter for a table of tests. The address holds the state, so that Back, a reload
// and a shared link all show the same rows. The tests load on first use, and only one page of them
// is ever in the document, so 30,000 are as quick as 30.
(() => {
  const FIELDS = "href id title arm lesson note decision verdict decided date size lift interval shrunk tone marks words filters".split(" ");
  const section = document.querySelector("[data-page-size]");
  const address = section.querySelector("[data-tests]").href;
  const exported = address.startsWith("data:"); // and so without the reports to link to
  const form = section.querySelector("form");
  const menus = [...form.querySelectorAll("select")];
  const status = section.querySelector("[role=status]");
  const pager = section.querySelector(".pager");
  const [previous, next] = pager.querySelectorAll("button");
  const headings = [...section.querySelectorAll("th")];
  const pageSize = Number(section.dataset.pageSize);
  const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[‘’]/g, "'").toLowerCase();
  const count = (number) => number.toLocaleString("en");
  const verdicts = [...form.elements.verdict.options].map((option) => option.value);
  const state = { sort: "", order: "", page: 1 };
  let loading;

  function parse(line) {
    const test = Object.fromEntries(FIELDS.map((field, at) => [field, line[at]]));
    const [date, size, lift, shrunk] = line.slice(FIELDS.length);
    test.words = fold(["title", "id", "arm", "lesson", "note", "decided", "words"].map((field) => test[field]).join(" "));
    test.by = { title: test.words, verdict: verdicts.indexOf(test.decision), date, size, lift, shrunk };
    return test;
  }

  function load() {
    return (loading ??= new Promise((resolve) => {
      const script = element("script", { src: address });
      script.onload = () => resolve(window.archiveTests.map(parse));
      script.onerror = () => {
        loading = null;
        status.textContent = "The list of tests did not load.";
      };
      document.head.append(script);
    }));
  }

  function element(tag, attributes, ...children) {
    const made = document.createElement(tag);
    Object.entries(attributes).forEach((pair) => made.setAttribute(...pair));
    made.append(...children);
    return made;
  }

  function cell(test, column) {
    const made = element("td", { class: column });
    if (column === "title") {
      made.dir = "auto";
      made.append(test.href && !exported ? element("a", { href: test.href }, test.title) : test.title);
      for (const part of ["arm", "lesson", "note"]) {
        if (test[part]) made.append(element("small", { class: part }, test[part]));
      }
    } else if (column === "verdict") {
      made.append(element("span", { class: `badge ${test.decision}` }, test.verdict));
      if (test.decided) made.append(element("small", {}, test.decided));
    } else if (column === "lift" && test.lift) {
      const [low, at, high] = test.marks;
      const range = { class: `range ${test.tone}`, style: `--low:${low}%;--at:${at}%;--high:${high}%` };
      made.append(element("span", range, element("i", {})), element("b", {}, test.lift), element("small", {}, test.interval));
    } else {
      made.append(test[column]);
    }
    return made;
  }

  // Tests without the figure come last, whichever way the column runs.
  function sorted(tests) {
    const sign = state.order === "ascending" ? 1 : -1;
    const compare = (a, b) => (a === null) - (b === null) || sign * ((a > b) - (a < b));
    return state.sort ? tests.sort((a, b) => compare(a.by[state.sort], b.by[state.sort])) : tests;
  }

  function show(tests) {
    const words = fold(form.elements.words.value).split(/\s+/);
    const chosen = menus.map((menu) => menu.value).filter(Boolean);
    const found = sorted(tests.filter(
      (test) => chosen.every((value) => test.filters.includes(value)) && words.every((word) => test.words.includes(word)),
    ));
    state.page = Math.max(1, Math.min(state.page, Math.ceil(found.length / pageSize)));
    const start = (state.page - 1) * pageSize;
    const shown = found.slice(start, start + pageSize);
    const rows = shown.map((test) => element("tr", {}, ...headings.map((th) => cell(test, th.className))));
    section.querySelector("tbody").replaceChildren(...rows);
    for (const heading of headings) heading.ariaSort = heading.className === state.sort ? state.order : null;
    const all = `${count(tests.length)} test${tests.length === 1 ? "" : "s"}`;
    status.textContent = found.length < tests.length ? `${count(found.length)} of ${all}` : all;
    pager.firstChild.textContent = found.length
      ? `${count(start + 1)}–${count(start + shown.length)} of ${count(found.length)}`
      : "No test matches.";
    previous.disabled = start === 0;
    next.disabled = start + pageSize >= found.length;
  }

  function remember() {
    const url = new URL(location.href);
    const values = { ...Object.fromEntries(new FormData(form)), ...state, page: state.page > 1 && state.page };
    for (const [name, value] of Object.entries(values)) {
      if (value) url.searchParams.set(name, value);
      else url.searchParams.delete(name);
    }
    history.replaceState(history.state, "", url);
  }

  function choose(menu, value) {
    menu.selectedIndex = Math.max(0, [...menu.options].findIndex((option) => option.value === value));
  }

  // Anyone can edit an address, so only values that the controls offer are taken from it.
  function recall() {
    const asked = new URLSearchParams(location.search);
    form.elements.words.value = asked.get("words") ?? "";
    menus.forEach((menu) => choose(menu, asked.get(menu.name)));
    if (headings.some((heading) => heading.className === asked.get("sort"))) {
      state.sort = asked.get("sort");
      state.order = asked.get("order") === "ascending" ? "ascending" : "descending";
    }
    state.page = parseInt(asked.get("page")) || 1;
    if (location.search) load().then(show);
  }

  async function change(changes) {
    const tests = await load();
    Object.assign(state, { page: 1 }, changes);
    show(tests);
    remember();
  }

  function sortBy(sort) {
    // The rows start with the newest, so the first click on the date asks for the oldest.
    const orders = ["descending", "ascending"];
    if (["title", "verdict", "date"].includes(sort)) orders.reverse();
    change({ sort, order: orders[Number(state.sort === sort && state.order === orders[0])] });
  }

  for (const heading of headings) {
    heading.replaceChildren(element("button", { type: "button" }, heading.textContent));
    heading.firstChild.onclick = () => sortBy(heading.className);
  }
  for (const button of [previous, next]) {
    button.onclick = () => change({ page: state.page + Number(button.value) }).then(() => form.scrollIntoView());
  }
  for (const link of document.querySelectorAll("[data-filter]")) {
    link.addEventListener("click", () => {
      form.reset();
      menus.forEach((menu) => choose(menu, link.dataset.filter));
      change({});
    });
  }
  form.addEventListener("focusin", load);
  form.oninput = () => change({});
  form.onsubmit = (event) => event.preventDefault();
  form.hidden = pager.hidden = false;
  recall();
})();
