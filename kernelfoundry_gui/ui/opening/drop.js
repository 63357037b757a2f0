// Takes files and folders that are dropped anywhere on the window, and sends them one by one.

export default {
  template: `
    <div style="display: contents">
      <Teleport to="body">
        <div v-if="depth > 0 || status" class="kf-drop">
          <div role="status">
            <q-icon name="upload_file" size="44px" color="primary" />
            <b>{{ status || "Drop to open" }}</b>
            <template v-if="status">
              <q-linear-progress rounded size="6px" :value="fraction" :indeterminate="!sending" instant-feedback aria-label="Progress" />
              <span v-if="count">{{ count }}</span>
              <q-btn v-if="sending || opening" flat no-caps label="Cancel" @click="cancel" />
            </template>
            <span v-else>Profiler files, a run's folder, a zip, a tar or a SQLite database</span>
          </div>
        </div>
      </Teleport>
    </div>`,
  props: { url: String, limits: Object, count: String },
  emits: ["sent", "failed", "cancelled"],
  data: () => ({ depth: 0, status: "", fraction: 0, sending: false, opening: false }),
  mounted() {
    this.listening = new AbortController();
    const on = (type, handle) => {
      const listener = (event) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        handle(event);
      };
      window.addEventListener(type, listener, { signal: this.listening.signal });
    };
    window.addEventListener("keydown", (event) => event.key === "Escape" && this.cancel(), { signal: this.listening.signal });
    // Entering a child comes before leaving its parent, hence the count.
    on("dragenter", () => this.depth++);
    on("dragleave", () => (this.depth = Math.max(this.depth - 1, 0)));
    on("dragover", (event) => (event.dataTransfer.dropEffect = this.status ? "none" : "copy"));
    on("drop", (event) => {
      this.depth = 0;
      if (!this.status) this.take(event.dataTransfer);
    });
  },
  unmounted() {
    this.listening.abort();
  },
  methods: {
    async take(transfer) {
      // The browser empties the transfer at the first await.
      const items = [...transfer.items].filter((item) => item.kind === "file");
      const dropped = items.map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
      this.status = "Looking at the files";
      try {
        const files = [];
        for (const entry of dropped) await collect(entry, "", files, this.limits.files);
        const total = files.reduce((sum, { file }) => sum + file.size, 0);
        if (!files.length) throw new Error("There are no files in what was dropped.");
        if (total > this.limits.bytes || files.length > this.limits.files) throw new Error(this.limits.text);
        await this.sendAll(files, total);
        this.status = "Opening";
        this.opening = true;
        this.$emit("sent");
      } catch (error) {
        this.finish();
        if (error.name === "AbortError") this.$emit("cancelled");
        else this.$emit("failed", error.message);
      } finally {
        this.sending = false;
      }
    },
    async sendAll(files, total) {
      const url = `${this.url}/${Date.now()}`;
      let done = 0;
      this.fraction = 0;
      this.sending = true;
      for (const [index, { name, file }] of files.entries()) {
        this.status = `Copying ${index + 1} of ${files.length}: ${file.name}`;
        await this.send(url, name, file, (sent) => (this.fraction = (done + sent) / (total || 1)));
        done += file.size;
      }
    },
    send(url, name, file, onProgress) {
      // Unlike fetch, this reports progress on plain HTTP.
      const request = (this.request = new XMLHttpRequest());
      return new Promise((resolve, reject) => {
        request.upload.onprogress = (event) => onProgress(event.loaded);
        request.onload = () => (request.status === 204 ? resolve() : reject(new Error(request.responseText)));
        request.onerror = () => reject(new Error(`${name}: could not be read or sent. Open it by its path instead.`));
        request.onabort = () => reject(new DOMException("Cancelled", "AbortError"));
        request.open("PUT", `${url}?${new URLSearchParams({ name, modified: file.lastModified })}`);
        request.send(file);
      });
    },
    cancel() {
      if (this.sending) this.request.abort();
      else if (this.opening) this.$emit("cancelled");
    },
    finish() {
      this.status = "";
      this.opening = false;
    },
  },
};

async function collect(entry, folder, files, most) {
  // The readers pass over what is hidden in a folder, so it need not be sent.
  if (files.length > most || (folder && entry.name.startsWith("."))) return;
  const name = folder + entry.name;
  const ask = (target, method) =>
    new Promise((resolve, reject) => target[method](resolve, () => reject(new Error(`${name}: cannot be read.`))));
  if (!entry.isDirectory) {
    files.push({ name, file: entry instanceof File ? entry : await ask(entry, "file") });
    return;
  }
  // A reader gives a hundred entries at a time.
  const reader = entry.createReader();
  for (let some; (some = await ask(reader, "readEntries")).length; ) {
    for (const child of some) await collect(child, `${name}/`, files, most);
  }
}
