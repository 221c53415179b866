// Adds to each chart a download for slides and, where it has figures to read off, a pointer.
(() => {
  const SLIDE = { width: 1920, height: 1080, margin: 84 };

  // Text is drawn here, since a browser gives an SVG none of the page's fonts once it is an image.
  function drawChart(context, svg) {
    for (const mark of svg.querySelectorAll("path, text")) {
      const style = getComputedStyle(mark);
      context.fillStyle = style.fill;
      if (mark.tagName === "text") {
        // Set at the size that it will have, or WebKit spaces the letters unevenly.
        const scale = context.getTransform().a;
        context.save();
        context.scale(1 / scale, 1 / scale);
        context.font = `${style.fontWeight} ${mark.closest("[font-size]").getAttribute("font-size") * scale}px ${style.fontFamily}`;
        context.textAlign = { start: "left", middle: "center", end: "right" }[style.textAnchor];
        context.fillText(mark.textContent, mark.getAttribute("x") * scale, mark.getAttribute("y") * scale);
        context.restore();
        continue;
      }
      const path = new Path2D(mark.getAttribute("d"));
      context.globalAlpha = style.opacity * style.fillOpacity;
      if (style.fill !== "none") context.fill(path);
      context.globalAlpha = style.opacity;
      context.strokeStyle = style.stroke;
      context.lineWidth = parseFloat(style.strokeWidth);
      context.lineCap = style.strokeLinecap;
      context.lineJoin = "round";
      context.setLineDash((style.strokeDasharray.match(/[\d.]+/g) ?? []).map(Number));
      if (style.stroke !== "none") context.stroke(path);
      context.globalAlpha = 1;
    }
  }

  async function slide(figure) {
    const svg = figure.querySelector(".plot svg");
    const image = svg ? null : Object.assign(new Image(), { src: figure.querySelector("img").src });
    await (image?.decode() ?? document.fonts.ready);
    const { width, height } = image ?? svg.viewBox.baseVal;
    const canvas = Object.assign(document.createElement("canvas"), SLIDE);
    const context = canvas.getContext("2d");
    const room = (side) => SLIDE[side] - 2 * SLIDE.margin;
    const scale = Math.min(room("width") / width, room("height") / height);
    context.fillStyle = svg?.querySelector("rect").getAttribute("fill") ?? getComputedStyle(figure).getPropertyValue("--paper");
    context.fillRect(0, 0, SLIDE.width, SLIDE.height);
    context.setTransform(scale, 0, 0, scale, (SLIDE.width - width * scale) / 2, (SLIDE.height - height * scale) / 2);
    if (svg) drawChart(context, svg);
    else context.drawImage(image, 0, 0, width, height);
    return canvas.toDataURL("image/png");
  }

  function addSlideButton(figure) {
    // A browser will not let a page read an image from the disk.
    if (figure.querySelector("img")?.src.startsWith("file:")) return;
    const button = Object.assign(document.createElement("button"), { textContent: "PNG", title: "PNG for slides", ariaLabel: "PNG for slides" });
    button.addEventListener("click", async () => {
      Object.assign(document.createElement("a"), { href: await slide(figure), download: `${figure.id}.png` }).click();
    });
    figure.querySelector(".tools")?.append(button);
  }

  // The page's own rules for its sans, each with the font's bytes in place of its address.
  function embeddedFonts() {
    const faces = [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules])
      .filter((rule) => rule instanceof CSSFontFaceRule && /Liftlog Sans/.test(rule.cssText) && !/italic/.test(rule.cssText));
    return Promise.all(faces.map(async (rule) => {
      const [, address] = rule.cssText.match(/url\("?([^")]+)/);
      const answer = await fetch(new URL(address, rule.parentStyleSheet.href ?? document.baseURI));
      const bytes = Array.from(new Uint8Array(await answer.arrayBuffer()), (byte) => String.fromCharCode(byte));
      return rule.cssText.replace(address, `data:font/woff2;base64,${btoa(bytes.join(""))}`);
    }));
  }

  // The published SVG only names its font, which would be many times its size.
  function addFontsToDownload(figure) {
    const link = figure.querySelector(".tools a[download]");
    if (!link || link.protocol === "file:") return; // a page may not read fonts from the disk
    link.addEventListener("click", async (event) => {
      event.preventDefault();
      let href = link.href;
      try {
        const svg = figure.querySelector(".plot svg").cloneNode(true);
        svg.prepend(Object.assign(document.createElementNS(svg.namespaceURI, "style"), { textContent: (await embeddedFonts()).join("") }));
        href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" }));
      } catch {
        // Where the fonts cannot be read, the published file will do.
      }
      Object.assign(document.createElement("a"), { href, download: `${figure.id}.svg` }).click();
    });
  }

  // data-stops holds the plot's top and bottom, a sentence with numbered gaps, and then for each
  // stop its x and the words for those gaps.
  function addReadout(plot) {
    const label = Object.assign(document.createElement("output"), { className: "readout", hidden: true });
    const line = Object.assign(document.createElement("span"), { className: "readout-line", hidden: true });
    plot.after(line, label);
    let current = -1;

    function show(choose) {
      const svg = [...plot.children].find((each) => each.getBoundingClientRect().width);
      const [span, sentence, ...rows] = svg.dataset.stops.split(";").map((row) => row.split("|"));
      const box = svg.getBoundingClientRect();
      const origin = plot.parentNode.getBoundingClientRect();
      const scale = box.width / svg.viewBox.baseVal.width;
      const places = rows.map(([x]) => box.left + x * scale);
      current = Math.max(0, Math.min(choose(places), rows.length - 1));
      label.value = sentence.join("\n").replace(/\{(\d)\}/g, (_, gap) => rows[current][gap]);
      label.hidden = line.hidden = false;
      const [x, top] = [places[current] - origin.left, box.top - origin.top + span[0] * scale];
      line.style.cssText = `left:${x}px;top:${top}px;height:${(span[1] - span[0]) * scale}px`;
      label.style.cssText = `left:0;top:${top}px`;
      label.style.left = `${Math.max(0, Math.min(x - label.offsetWidth / 2, origin.width - label.offsetWidth))}px`;
    }

    const hide = () => (label.hidden = line.hidden = true);
    const point = ({ clientX }) => show((places) => {
      const distances = places.map((x) => Math.abs(x - clientX));
      return distances.indexOf(Math.min(...distances));
    });
    plot.tabIndex = 0;
    plot.addEventListener("pointerdown", point);
    plot.addEventListener("pointermove", point);
    // A finger hides what it touches, so the figures stay once it lifts.
    plot.addEventListener("pointerleave", ({ pointerType }) => pointerType === "mouse" && hide());
    plot.addEventListener("blur", hide);
    addEventListener("resize", hide);
    plot.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (event.key === "Escape") hide();
      if (!step) return;
      event.preventDefault();
      show((places) => (current < 0 ? places.length >> 1 : current + step));
    });
  }

  for (const figure of document.querySelectorAll("figure.chart")) {
    addSlideButton(figure);
    if (figure.querySelector(".plot svg")) addFontsToDownload(figure);
    figure.querySelector(".plot img")?.addEventListener("click", () => figure.querySelector(".full-size")?.click());
    if (figure.querySelector("[data-stops]")) addReadout(figure.querySelector(".plot"));
  }
})();
