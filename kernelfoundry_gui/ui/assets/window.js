// Keys, the back button, and the scrolling of the list.
(() => {
  addEventListener("popstate", () => document.querySelector(".kf-window, .kf-review") && emitEvent("kf_back", location.search));

  const SCROLL_KEYS = { PageDown: 0.85, PageUp: -0.85 };

  function onKey(event) {
    if (!document.querySelector(".kf-window") || event.ctrlKey || event.metaKey || event.altKey) return;
    const { key, target } = event;
    // A closed drop-down keeps the focus after a choice, and would take a shortcut for a search of its options.
    const typing = target.closest(".q-select") ? target.ariaExpanded === "true" : target.closest("input, textarea");
    if (typing || document.querySelector(".q-dialog")) {
      return key === "Escape" && target.closest(".kf-search") && target.blur();
    }
    const main = document.querySelector(".kf-main");
    if (key === "/") document.querySelector(".kf-sidebar input").focus();
    else if (key in SCROLL_KEYS && !target.closest(".kf-code")) main.scrollBy(0, SCROLL_KEYS[key] * main.clientHeight);
    else if (/^[jksvoe1-9?]$/i.test(key)) emitEvent("kf_key", key.toLowerCase());
    else return;
    event.preventDefault();
    event.stopPropagation();
  }
  addEventListener("keydown", onKey, { capture: true });

  addEventListener("keydown", ({ key }) => {
    const menu = key === "Escape" && document.querySelector(".kf-menu[open]");
    if (!menu) return;
    menu.open = false;
    menu.querySelector("summary").focus();
  });
  addEventListener("click", ({ target }) => target.closest?.(".kf-skip") && document.querySelector(".kf-main").focus());

  // A row that has just become the selected one, or has arrived on a new page, is brought into view.
  let revealed;
  function reveal() {
    const list = document.querySelector(".kf-list");
    const row = list?.querySelector('[aria-current="true"]');
    const first = list?.querySelector("[data-arg]")?.dataset.arg;
    if (!list?.clientHeight || (revealed?.row === row?.dataset.arg && revealed?.first === first)) return;
    if (!row && revealed?.first !== first) list.scrollTop = 0;
    revealed = { row: row?.dataset.arg, first };
    if (!row) return;
    const [frame, place] = [list, row].map((element) => element.getBoundingClientRect());
    if (place.top < frame.top + list.querySelector(".kf-list-head").offsetHeight || place.bottom > frame.bottom) {
      list.scrollTop += place.top - frame.top - (frame.height - place.height) / 2;
    }
  }
  let revealing;
  new MutationObserver(() => {
    cancelAnimationFrame(revealing);
    revealing = requestAnimationFrame(reveal);
  }).observe(document.body, { childList: true, subtree: true });
})();
