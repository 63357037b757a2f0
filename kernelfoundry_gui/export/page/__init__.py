"""The parts of a page that the window and the report share: view data, HTML fragments and assets."""
