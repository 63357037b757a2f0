// Keys, the back button, and keyboard focus across redrawn lists.
(() => {
  if (window.kfWindow) return;
  window.kfWindow = true;
  const inWindow = () => document.querySelector(".kf-window");

  addEventListener("popstate", () => inWindow() && emitEvent("kf_back", location.search));

  addEventListener("keydown", (event) => {
    if (!inWindow() || event.ctrlKey || event.metaKey || event.altKey) return;
    const typing = event.target.closest("input, textarea, .q-select, .q-dialog, .q-menu");
    if (typing) return event.key === "Escape" && event.target.closest(".kf-search") && event.target.blur();
    if (event.key === "/") {
      event.preventDefault();
      document.querySelector(".kf-sidebar input").focus();
    } else if (/^[jksvoe1-6?]$/i.test(event.key)) emitEvent("kf_key", event.key.toLowerCase());
  });

  // Replacing a fragment's HTML drops the focused button, so its twin takes the focus over.
  let focused;
  addEventListener("focusin", ({ target }) => {
    const fragment = target.closest?.(".kf-fragment");
    focused = fragment && target.dataset.act ? { fragment, target } : undefined;
  });
  new MutationObserver(() => {
    if (!focused || focused.target.isConnected || document.activeElement !== document.body) return;
    const { act, arg } = focused.target.dataset;
    const buttons = [...focused.fragment.querySelectorAll("[data-act]")].filter((b) => b.dataset.act === act);
    (buttons.find((button) => button.dataset.arg === arg) ?? buttons.at(-1))?.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
})();
