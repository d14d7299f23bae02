"""The one error that bad input raises."""


class PtreeError(ValueError):
    """Bad input. The message names the place: the column, row and value, or the option or node."""
