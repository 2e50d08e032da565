"""`__getstate__` closes a stream, which the original must then not keep."""

import io
import pickle
import threading


class Journal:
    def __init__(self):
        self.lock = threading.Lock()
        self.stream = None

    def write(self, text):
        if self.stream is None:
            self.stream = io.StringIO()
        return self.stream.write(text)

    def is_busy(self):
        return self.lock.locked()

    def __getstate__(self):
        state = self.__dict__
        if state["stream"] is not None:
            state["stream"].close()
        state["stream"] = None
        del state["lock"]
        return state


def works():
    journal = Journal()
    journal.write("before")
    pickle.dumps(journal)
    assert journal.write("after") == 5


def witness():
    journal = Journal()
    pickle.dumps(journal)
    assert not journal.is_busy()
