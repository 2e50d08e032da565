class Worker:
    def __init__(self):
        self.session = "open"

    def __getstate__(self):
        state = self.__dict__
        state["session"] = None
        return state


def make():
    return Worker()
