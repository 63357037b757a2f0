"""A fault in a template, before it is known which file the template came from."""


class TemplateError(Exception):
    """Its message is the cause, for an `InputError`."""
