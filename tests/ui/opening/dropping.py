from playwright.sync_api import expect


def start_drop(page, *paths):
    """Drop the paths as the desktop does it, so that folders arrive as folders."""
    page.wait_for_function("window.did_handshake")
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    drag = {"x": 700, "y": 700, "data": data}
    for step in ("dragEnter", "dragOver"):
        session.send("Input.dispatchDragEvent", {"type": step, **drag})
    expect(page.locator(".kf-drop")).to_contain_text("Drop to open")
    session.send("Input.dispatchDragEvent", {"type": "drop", **drag})
