"""The errors that a user can fix."""


class UnabbrError(Exception):
    """Names the file, the place and the cure. Never holds note text: it reaches logs."""
