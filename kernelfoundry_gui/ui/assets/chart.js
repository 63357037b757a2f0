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
  render() {
    return Vue.h("div", { class: "kf-chart", style: { height: `${this.layoutHeight ?? 0}px` } });
  },
  props: { figure: String, layoutHeight: Number, library: String },
  async mounted() {
    if (!window.Plotly) await loadPlotly(this.library);
    if (!this.$el.isConnected) return;
    this.ready = true;
    this.show();
    this.visibility = new IntersectionObserver(
      (entries) => entries.at(-1).isIntersecting && drawInTurn(this),
      { scrollMargin: "100px" },
    );
    this.visibility.observe(this.$el);
    kfPlots.resizing.observe(this.$el);
  },
  unmounted() {
    this.ready = false;
    this.visibility?.disconnect();
    kfPlots.resizing.unobserve(this.$el);
    if (this.drawn) Plotly.purge(this.$el);
  },
  watch: {
    figure() {
      this.show();
    },
  },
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
      if (!this.ready || !this.figure || this.figure === this.drawn) return;
      const first = !this.drawn;
      this.drawn = this.figure;
      kfPlots.draw(this.$el, JSON.parse(this.figure));
      if (first) this.$el.on("plotly_click", ({ points }) => this.$emit("pick", points[0]?.customdata ?? null));
    },
  },
};
