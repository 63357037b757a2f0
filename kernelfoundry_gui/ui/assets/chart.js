// A Plotly chart that is drawn only while it is in view, and reports clicks as small events.
let library;
const loadPlotly = (src) =>
  (library ??= new Promise((onload, onerror) =>
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror })),
  ));

// One row of charts a frame, from the top, so that the rooflines do not wait for what is below them.
const waiting = new Set();
let isDrawing = false;
const afterPaint = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

async function drawInTurn(chart) {
  waiting.add(chart);
  if (isDrawing) return;
  isDrawing = true;
  try {
    // The other charts of this update join first.
    await Vue.nextTick();
    while (waiting.size) {
      const tops = new Map([...waiting].map((each) => [each, each.$el.getBoundingClientRect().top]));
      const highest = Math.min(...tops.values());
      for (const [each, top] of tops) if (top < highest + 50 && waiting.delete(each)) each.draw();
      if (waiting.size) await afterPaint();
    }
  } finally {
    isDrawing = false;
  }
}

export default {
  // Plotly gets an element of its own: Vue rewrites the outer one's classes, and Plotly's styles need its own.
  render() {
    const label = { "data-name": this.name, role: "figure", "aria-label": this.name };
    const style = { height: `${this.layoutHeight ?? 0}px` };
    return Vue.h("div", { style }, Vue.h("div", { ref: "plot", class: "kf-chart", style: "height: 100%", ...label }));
  },
  props: { name: String, figure: String, layoutHeight: Number, library: String },
  async mounted() {
    if (!window.Plotly) await loadPlotly(this.library);
    // On a page that is loaded already, our scripts arrive after the elements that they were added with.
    if (!window.kfPlots) await new Promise((resolve) => addEventListener("kf-plots", resolve, { once: true }));
    if (!this.$el.isConnected) return;
    this.plot = this.$refs.plot;
    this.show();
    this.visibility = new IntersectionObserver(
      (entries) => entries.at(-1).isIntersecting && drawInTurn(this),
      { scrollMargin: "100px" },
    );
    this.visibility.observe(this.$el);
    // A chart that was hidden and is now below the fold would otherwise keep its old figure.
    this.unhiding = new ResizeObserver(() => this.figure !== this.drawn && this.show());
    this.unhiding.observe(this.$el);
    kfPlots.resizing.observe(this.plot);
  },
  unmounted() {
    this.visibility?.disconnect();
    this.unhiding?.disconnect();
    if (this.plot) kfPlots.resizing.unobserve(this.plot);
    if (this.drawn) Plotly.purge(this.plot);
  },
  watch: { figure: "show" },
  methods: {
    // Looks for itself, since the observer would tell only after the next frame.
    async show() {
      await Vue.nextTick();
      const { top, bottom } = this.$el.getBoundingClientRect();
      clearTimeout(this.timer);
      if (this.$el.offsetParent && top < innerHeight + 100 && bottom > -100) drawInTurn(this);
      // The rest follow when the browser is idle, for printing and for fast scrolling.
      else this.timer = setTimeout(() => this.$el.offsetParent && this.draw(), 400);
    },
    draw() {
      // A hidden chart has no width, and its text no size. It is drawn when it comes into view.
      if (!this.figure || this.figure === this.drawn || !this.plot?.offsetParent) return;
      const first = !this.drawn;
      this.drawn = this.figure;
      kfPlots.draw(this.plot, JSON.parse(this.figure));
      if (first) this.plot.on("plotly_click", ({ points }) => this.$emit("pick", points[0]?.customdata ?? null));
    },
  },
};
