// NiceGUI's own sets the theme again on every update of the page, which restyles all of it.
export default {
  props: { value: Boolean },
  render: () => null,
  watch: { value: { handler: (value) => setDark(value), immediate: true } },
};
