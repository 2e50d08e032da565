"""LW401: `__getstate__` drops the lock from the object itself, so saving breaks the original."""

import pickle
import threading


class Counter:
    def __init__(self):
        self.count = 0
        self.lock = threading.Lock()

    def increment(self):
        with self.lock:
            self.count += 1

    def __getstate__(self):
        state = self.__dict__
        del state["lock"]
        return state

    def __setstate__(self, state):
        self.__dict__.update(state, lock=threading.Lock())


def main():
    counter = Counter()
    pickle.dumps(counter)
    counter.increment()  # AttributeError: 'Counter' object has no attribute 'lock'
    print(counter.count)


if __name__ == "__main__":
    main()
