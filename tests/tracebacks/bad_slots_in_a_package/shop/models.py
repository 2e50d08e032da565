import threading


class Basket:
    __slots__ = ("changed", "lines")

    def __init__(self):
        self.lines = []
        self.changed = threading.Condition()  # cause


class Till:
    def __init__(self):
        self.changed = threading.Condition()
