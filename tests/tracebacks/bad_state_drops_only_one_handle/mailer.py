import threading


class Outbox:
    def __init__(self):
        self._lock = threading.Lock()
        self._timers = []

    def schedule(self, seconds):
        timer = threading.Timer(seconds, self.flush)  # cause
        self._timers.append(timer)

    def flush(self):
        pass

    def __getstate__(self):
        return {key: value for key, value in vars(self).items() if key != "_lock"}
