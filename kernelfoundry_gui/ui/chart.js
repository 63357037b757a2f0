// A Plotly chart that is drawn only while it is in view, and reports clicks as small events.
let library;
const loadPlotly = (src) =>
  (library ??= new Promise((onload, onerror) =>
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror })),
  ));

export default {
  template: `<div class="kf-chart" :style="{ height: (layoutHeight ?? 0) + 'px' }"></div>`,
  props: { figure: String, layoutHeight: Number, library: String },
  async mounted() {
    await loadPlotly(this.library);
    if (!this.$el.isConnected) return;
    this.visibility = new IntersectionObserver(
      (entries) => {
        this.inView = entries.at(-1).isIntersecting;
        this.draw();
      },
      { scrollMargin: "100px" },
    );
    this.visibility.observe(this.$el);
    kfPlots.resizing.observe(this.$el);
    // The rest follow when the browser is idle, for printing and for fast scrolling.
    this.ready = true;
    this.schedule();
  },
  unmounted() {
    this.ready = false;
    this.visibility?.disconnect();
    kfPlots.resizing.unobserve(this.$el);
    if (this.drawn) Plotly.purge(this.$el);
  },
  watch: {
    figure() {
      if (this.inView) this.draw();
      else this.schedule();
    },
  },
  methods: {
    schedule() {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.$el.offsetParent && this.draw(true), 400);
    },
    draw(anyway = false) {
      if (!this.ready || !(anyway || this.inView) || !this.figure || this.figure === this.drawn) return;
      const first = !this.drawn;
      this.drawn = this.figure;
      kfPlots.draw(this.$el, JSON.parse(this.figure));
      if (first) this.$el.on("plotly_click", ({ points }) => this.$emit("pick", points[0]?.customdata ?? null));
    },
  },
};
