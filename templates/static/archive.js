// Search, sort and filter for a collection's table. The tests load on first use, and only one
// page of them is ever in the document, so 30,000 are as quick as 30.
(() => {
  const section = document.querySelector("[data-page-size]");
  const address = section.querySelector("[data-tests]").href;
  const exported = address.startsWith("data:"); // and so without the reports to link to
  const form = section.querySelector("form");
  const pager = section.querySelector(".pager");
  const status = pager.querySelector("span");
  const [previous, next] = pager.querySelectorAll("button");
  const headings = [...section.querySelectorAll("th")];
  const pageSize = Number(section.dataset.pageSize);
  const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[‘’]/g, "'").toLowerCase();
  const count = (number) => number.toLocaleString("en");
  const verdicts = [...form.elements.verdict.options].map((option) => option.value);
  let loading, ordered, start = 0;

  function parse([href, id, title, note, decision, verdict, date, size, lift, shrunk, ...values]) {
    const words = fold(`${title} ${id}`);
    const [byDate, bySize, byLift, byShrunk] = values;
    return {
      href, title, note, decision, verdict, date, size, lift, shrunk, words,
      by: { title: words, verdict: verdicts.indexOf(decision), date: byDate, size: bySize, lift: byLift, shrunk: byShrunk },
    };
  }

  function load() {
    return (loading ??= new Promise((resolve) => {
      const script = element("script", { src: address });
      script.onload = () => resolve((ordered = window.archiveTests.map(parse)));
      script.onerror = () => {
        loading = null;
        status.textContent = "The list of tests did not load.";
      };
      document.head.append(script);
    }));
  }

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  function cell(test, column) {
    const made = element("td", { className: column });
    if (column === "title") {
      made.dir = "auto";
      made.append(test.href && !exported ? element("a", { href: test.href }, test.title) : test.title);
      if (test.note) made.append(element("small", {}, test.note));
    } else if (column === "verdict") {
      made.append(element("span", { className: `badge ${test.decision}` }, test.verdict));
    } else {
      made.append(test[column]);
    }
    return made;
  }

  function show(from) {
    const words = fold(form.elements.words.value).split(/\s+/);
    const decision = form.elements.verdict.value;
    const found = ordered.filter(
      (test) => (!decision || test.decision === decision) && words.every((word) => test.words.includes(word)),
    );
    start = from < found.length ? Math.max(from, 0) : 0;
    const shown = found.slice(start, start + pageSize);
    const rows = shown.map((test) => element("tr", {}, ...headings.map((th) => cell(test, th.className))));
    section.querySelector("tbody").replaceChildren(...rows);
    status.textContent = found.length
      ? `${count(start + 1)}–${count(start + shown.length)} of ${count(found.length)}`
      : "No test matches.";
    previous.disabled = start === 0;
    next.disabled = start + pageSize >= found.length;
  }

  function sort(tests, heading) {
    const column = heading.className;
    const first = column === "title" || column === "verdict" ? "ascending" : "descending";
    const second = first === "ascending" ? "descending" : "ascending";
    const order = heading.getAttribute("aria-sort") === first ? second : first;
    const sign = order === "ascending" ? 1 : -1;
    headings.forEach((th) => th.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", order);
    // Tests without the figure come last, whichever way the column runs.
    const blank = tests.filter((test) => test.by[column] === null);
    ordered = tests
      .filter((test) => test.by[column] !== null)
      .sort((a, b) => sign * ((a.by[column] > b.by[column]) - (a.by[column] < b.by[column])))
      .concat(blank);
    show(0);
  }

  for (const heading of headings) {
    const onclick = () => load().then((tests) => sort(tests, heading));
    heading.replaceChildren(element("button", { type: "button", onclick }, heading.textContent));
  }
  for (const button of [previous, next]) {
    button.onclick = () => load().then(() => {
      show(start + button.value * pageSize);
      form.scrollIntoView();
    });
  }
  form.addEventListener("focusin", load);
  form.oninput = () => load().then(() => show(0));
  form.onsubmit = (event) => event.preventDefault();
  form.hidden = pager.hidden = false;
  // Coming back from a report, the browser refills the form but not the table.
  addEventListener("pageshow", (event) => setTimeout(() => {
    if (!event.persisted && (form.elements.words.value || form.elements.verdict.value)) form.oninput();
  }));
})();
