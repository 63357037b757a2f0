"""The error that is raised before it is known which file a template came from."""


class TemplateError(Exception):
    """A template's fault. Its message becomes the cause of an `InputError`."""
