"""Where profiles lie: files, folders, archives and databases, each opened as a `Catalog`.

`opening` is the way in. For a folder, `walk` asks `detect` what each file is, `entries` decides which files
belong together, and `file_catalog` reads them when they are shown.
"""
