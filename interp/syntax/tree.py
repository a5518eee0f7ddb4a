"""The syntax tree."""


class Module:
    pass
