class Style:
    def __init__(self):
        self.width = 1

    def __setstate__(self, state):
        self.__dict__ = state
