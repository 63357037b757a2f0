"""See a GPU kernel on Intel hardware beside its reference. The public names are in docs/api.md."""
