// NiceGUI's own sets the theme again on every update of the page, which restyles all of it.
export default {
  props: { value: Boolean },
  render: () => null,
  mounted() {
    setDark(this.value);
  },
  watch: { value: (value) => setDark(value) },
};
