class Handle:
    def __init__(self, inner, guard):
        self.inner = inner
        self.guard = guard

    def __getattr__(self, name):
        return getattr(self.inner, name)
