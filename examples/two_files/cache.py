import threading


class Cache:
    def __init__(self):
        self.lock = threading.Lock()
        self.squares = {}

    def square(self, number):
        with self.lock:
            return self.squares.setdefault(number, number**2)
