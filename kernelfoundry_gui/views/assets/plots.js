// Draws figures in the window and in the report, in the colours of the page around them.
(() => {
  if (window.kfPlots) return;

  const surface = (element) => getComputedStyle(element.closest(".kf-section") ?? document.body).backgroundColor;

  function themed(element, figure) {
    const color = getComputedStyle(element).color;
    const layout = structuredClone(figure.layout);
    layout.font = { ...layout.font, color };
    layout.hoverlabel = { ...layout.hoverlabel, bgcolor: surface(element), bordercolor: "#8490a1", font: { color } };
    layout.modebar = { bgcolor: surface(element), color: "#8490a1", activecolor: color };
    for (const note of layout.annotations ?? []) if (note.name === "on-surface") note.bgcolor = surface(element);
    return layout;
  }

  function save(url, name) {
    Object.assign(document.createElement("a"), { href: url, download: name }).click();
  }

  async function saveChart(element, format) {
    const layout = themed(element, element.kfFigure);
    for (const name of ["xaxis", "yaxis"]) if (layout[name]) layout[name].range = element.layout[name].range;
    layout.paper_bgcolor = surface(element);
    // Outside the page, only the caption says what the figure shows.
    layout.title = { text: layout.meta?.caption ?? "", font: { size: 13 }, x: 0.01, y: 1, yanchor: "top", pad: { t: 8 } };
    layout.margin = { ...layout.margin, t: (layout.margin?.t ?? 0) + 34 };
    const size = { width: element.clientWidth, height: (layout.height += 34), scale: format === "png" ? 2 : 1 };
    save(await Plotly.toImage({ data: element.data, layout }, { format, ...size }), `${element.dataset.name ?? "figure"}.${format}`);
  }

  async function saveDiagram(holder, format) {
    const original = holder.querySelector("svg");
    const { width, height } = original.getBoundingClientRect();
    const style = getComputedStyle(original);
    const make = (tag, attributes) => {
      const node = document.createElementNS(original.namespaceURI, tag);
      for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
      return node;
    };
    const svg = make("svg", { width, height: height + 26, color: style.color, "font-family": style.fontFamily });
    const caption = make("text", { x: 6, y: 17, "font-size": 13, fill: style.color });
    caption.textContent = holder.dataset.caption ?? "";
    const frame = make("svg", { y: 26, width, height });
    frame.append(original.cloneNode(true));
    svg.append(make("rect", { width: "100%", height: "100%", fill: surface(holder) }), caption, frame);
    const url = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}`;
    if (format === "svg") return save(url, "memory.svg");
    const image = Object.assign(new Image(), { src: url });
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), { width: 2 * width, height: 2 * (height + 26) });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    save(canvas.toDataURL(), "memory.png");
  }

  const download = (format, icon) => ({
    name: `Download as ${format.toUpperCase()}`,
    icon,
    click: (element) => saveChart(element, format),
  });

  function draw(element, figure) {
    element.kfFigure = figure;
    const zoom = figure.layout.xaxis?.fixedrange ? [] : ["resetScale2d"];
    return Plotly.react(element, structuredClone(figure.data), themed(element, figure), {
      displaylogo: false,
      showSendToCloud: false,
      doubleClick: "reset",
      modeBarButtons: [[...zoom, download("svg", Plotly.Icons.disk), download("png", Plotly.Icons.camera)]],
    });
  }

  const resizing = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      const drawn = target._fullLayout?.width;
      if (drawn && target.clientWidth && Math.abs(drawn - target.clientWidth) > 1) Plotly.Plots.resize(target);
    }
  });

  function redrawAll() {
    for (const element of document.querySelectorAll(".js-plotly-plot")) {
      const stale = element.kfFigure && element.layout.font.color !== getComputedStyle(element).color;
      if (stale) draw(element, element.kfFigure);
    }
  }

  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redrawAll);
  new MutationObserver(redrawAll).observe(document.body, { attributeFilter: ["class"] });
  window.kfPlots = { draw, resizing, saveChart, saveDiagram };

  // A report carries its figures; each is drawn in a turn of its own, so that the page shows at once.
  for (const element of document.querySelectorAll("[data-figure-json]")) {
    setTimeout(() => draw(element, JSON.parse(element.dataset.figureJson)).then(() => resizing.observe(element)));
  }
})();
