"""One module for each command, found by its name.

A module's docstring is the command's help, with a summary on its first line. It defines `add_arguments(parser)` and
`run(arguments)`, which returns the exit code: 0, or 1 for a failed check. Bad input raises `PtreeError`.
"""
