// The open dialog's content. The server lists folders; the cursor, the ticks and the typed text stay here.

// Erring on the wide side only means that a path is not shortened or kept.
const ADDRESS = /:\/\/|^\s*postgres|password\s*=/i;

export default {
  template: `
    <q-card class="kf-picker" :aria-busy="busy" @keydown.esc.capture="dismissIfBusy">
      <header>
        <h2>Open profiles</h2>
        <q-btn flat round dense icon="close" aria-label="Close the dialog" @click="$emit('dismiss')" />
      </header>
      <q-input v-model="text" outlined dense autofocus spellcheck="false" autocomplete="off" ref="field"
        class="kf-picker-field" :aria-label="fieldLabel" :placeholder="fieldLabel"
        @keydown.enter.prevent="submitText(!native)" @keydown.down.prevent="$refs.list?.focus()">
        <template #prepend><q-icon name="search" size="xs" /></template>
      </q-input>
      <div class="kf-picker-body">
        <section v-if="native" class="kf-picker-native">
          <q-btn outline no-caps color="primary" icon="description" label="Choose files…" @click="$emit('choose', false, choosesReference)" />
          <q-btn outline no-caps color="primary" icon="folder" label="Choose a folder…" @click="$emit('choose', true, choosesReference)" />
          <q-checkbox v-model="choosesReference" dense label="As the reference" />
        </section>
        <section v-else-if="listing">
          <nav aria-label="Folders above this one">
            <q-btn flat dense size="sm" icon="arrow_upward" aria-label="Up one folder" :disable="!listing.folder" @click="up" />
            <button v-if="confined" type="button" @click="$emit('browse', '')">Given sources</button>
            <button v-for="step in listing.trail" :key="step.path" type="button" @click="$emit('browse', step.path)">{{ step.name }}</button>
          </nav>
          <div ref="list" class="kf-picker-list" role="listbox" tabindex="0" aria-multiselectable="true"
            aria-label="Files and folders" :aria-activedescendant="shown.length ? 'kf-place-' + cursor : null" @keydown="onKey">
            <div v-for="(place, index) in shown" :key="place.path" :id="'kf-place-' + index" role="option"
              :aria-selected="ticked.includes(place.path)" :class="{ 'kf-picker-cursor': index === cursor }" :title="place.name"
              @click="onClick(index, $event)" @dblclick="place.is_folder || pick([place.path])">
              <q-icon class="kf-picker-tick" :name="ticked.includes(place.path) ? 'check_box' : 'check_box_outline_blank'"
                @click.stop="cursor = index; toggle(place)" @dblclick.stop />
              <q-icon :name="place.is_folder ? 'folder' : 'description'" :class="{ 'kf-picker-folder': place.is_folder }" />
              <span>{{ place.name }}</span><small>{{ place.size }}</small>
            </div>
            <p v-if="!shown.length">{{ listing.places.length ? "No name here matches." : "Nothing is in here." }}</p>
            <p v-if="listing.unlisted">{{ listing.unlisted }} more are not listed. Type a name, or open the whole folder.</p>
          </div>
        </section>
        <aside>
          <h3>Open now</h3>
          <p v-if="!sources?.length">Nothing.</p>
          <div v-for="source in sources" :key="source.id" class="kf-picker-source" :title="source.label">
            <div><b>{{ source.name }}</b><small v-if="source.label !== source.name">{{ source.label }}</small></div>
            <q-btn flat round dense size="sm" icon="close" :aria-label="'Close ' + source.label" @click="$emit('shut', source.id)" />
          </div>
          <h3 v-if="recent?.length">Recent</h3>
          <div v-for="{ source, name, detail } in recent" :key="source" class="kf-picker-earlier">
            <button type="button" class="kf-picker-recent" :title="detail" @click="reopen(source)">
              <b>{{ name }}</b><small>{{ detail }}</small>
            </button>
            <q-btn flat round dense size="sm" icon="push_pin" title="Open as reference"
              :aria-label="'Compare against ' + name" @click="reopen(source, true)" />
          </div>
        </aside>
      </div>
      <div v-if="error" class="kf-picker-error" role="alert">{{ error }}</div>
      <footer>
        <small v-if="count" role="status">{{ count }}</small>
        <small v-else-if="native">You can also drop files or folders on the window.</small>
        <small v-else><kbd>↑</kbd> <kbd>↓</kbd> move · <kbd>Space</kbd> tick · <kbd>→</kbd> into a folder · <kbd>←</kbd> up · <kbd>Enter</kbd> open</small>
        <q-btn flat no-caps label="Cancel" @click="$emit('dismiss')" />
        <q-btn outline no-caps color="primary" label="Open as reference" :disable="!canOpen || busy" @click="confirm(true)" />
        <q-btn unelevated no-caps color="primary" class="kf-picker-open" :label="action" :loading="busy" :disable="!canOpen" @click="confirm()" />
      </footer>
    </q-card>`,
  props: {
    listing: Object,
    sources: Array,
    recent: Array,
    error: String,
    count: String,
    busy: Boolean,
    confined: Boolean,
    native: Boolean,
  },
  emits: ["browse", "pick", "typed", "choose", "shut", "dismiss"],
  data: () => ({ text: "", ticked: [], cursor: 0, choosesReference: false }),
  computed: {
    fieldLabel() {
      if (this.confined) return "Filter, or type a path";
      return `${this.native ? "Type" : "Filter, or type"} a path or a postgresql:// URL`;
    },
    filter() {
      return this.native || /[\\/:~]|^\.\.?$/.test(this.text) ? "" : this.text.trim().toLowerCase();
    },
    shown() {
      return this.listing.places.filter((place) => place.name.toLowerCase().includes(this.filter));
    },
    opensText() {
      return this.text.trim() !== "" && !this.ticked.length;
    },
    canOpen() {
      return this.opensText || this.ticked.length > 0 || (!this.native && Boolean(this.listing?.folder));
    },
    action() {
      if (this.ticked.length) return `Open ${this.ticked.length} selected`;
      return this.opensText || this.native ? "Open" : "Open this folder";
    },
  },
  watch: {
    "listing.folder"(_, left) {
      this.text = "";
      this.ticked = [];
      this.$nextTick(() => this.move(this.shown.findIndex((place) => place.path === left)));
    },
    filter() {
      this.cursor = 0;
    },
  },
  methods: {
    dismissIfBusy() {
      // A button that shows its spinner keeps every key from the dialog.
      if (this.busy) this.$emit("dismiss");
    },
    up() {
      if (this.listing.folder) this.$emit("browse", this.listing.trail.at(-2)?.path ?? "");
    },
    pick(paths, reference = false) {
      if (!this.busy) this.$emit("pick", paths, reference);
    },
    reopen(source, reference = false) {
      // Where the server wants a password, the URL is then at hand to add it to.
      if (ADDRESS.test(source)) this.text = source;
      this.pick([source], reference);
    },
    submitText(browse, reference = false) {
      if (this.busy) return;
      if (!this.opensText) return this.confirm();
      const exact = this.filter && this.shown.find((place) => place.name === this.text.trim());
      const match = exact || (this.filter && this.shown.length === 1 && this.shown[0]);
      this.$emit("typed", match ? match.path : this.text, browse, reference);
      if (ADDRESS.test(this.text)) this.text = withoutPassword(this.text);
    },
    confirm(reference = false) {
      if (this.opensText) this.submitText(false, reference);
      else if (this.canOpen) this.pick(this.ticked.length ? this.ticked : [this.listing.folder], reference);
    },
    toggle({ path }) {
      this.ticked = this.ticked.includes(path) ? this.ticked.filter((other) => other !== path) : [...this.ticked, path];
    },
    move(index) {
      this.cursor = Math.max(0, Math.min(index, this.shown.length - 1));
      document.getElementById(`kf-place-${this.cursor}`)?.scrollIntoView({ block: "nearest" });
    },
    onClick(index, event) {
      // The second click of a double click on a folder lands on a row of the new listing.
      if (event.detail > 1) return;
      const place = this.shown[index];
      if (event.shiftKey) {
        const range = this.shown.slice(Math.min(index, this.cursor), Math.max(index, this.cursor) + 1);
        this.ticked = [...new Set([...this.ticked, ...range.map(({ path }) => path)])];
      } else if (place.is_folder && !event.ctrlKey && !event.metaKey) this.$emit("browse", place.path);
      else this.toggle(place);
      this.cursor = index;
    },
    onKey(event) {
      const place = this.shown[this.cursor];
      const action = {
        ArrowDown: () => this.move(this.cursor + 1),
        ArrowUp: () => (this.cursor ? this.move(this.cursor - 1) : this.$refs.field.focus()),
        PageDown: () => this.move(this.cursor + 10),
        PageUp: () => this.move(this.cursor - 10),
        Home: () => this.move(0),
        End: () => this.move(Infinity),
        ArrowRight: () => place?.is_folder && this.$emit("browse", place.path),
        ArrowLeft: this.up,
        Backspace: this.up,
        " ": () => place && this.toggle(place),
        Enter: () => (this.ticked.length || !place ? this.confirm() : this.pick([place.path])),
      }[event.key];
      if (action) {
        // The page has its own use for some of these keys.
        event.preventDefault();
        event.stopPropagation();
        action();
      } else if (event.key.length === 1 && !event.ctrlKey && !event.metaKey) {
        event.stopPropagation();
        this.$refs.field.focus();
      }
    },
  },
};

// What is left in the field after a URL was sent. Anything but the plain form is cleared whole.
function withoutPassword(address) {
  const parts = /password/i.test(address) ? null : address.match(/^\s*([\w+]+:\/\/[^:@/]*)(?::.*)?@([^@]*)$/);
  return parts ? `${parts[1]}@${parts[2]}` : "";
}
