import threading
from concurrent.futures import ProcessPoolExecutor


class Progress:
    def __init__(self):
        self.done = threading.Event()  # cause


def render(page, progress):
    return page


class Batch:
    def __init__(self, pool):
        self.pool = pool
        self.pending = []
        self.lock = threading.Lock()

    def add(self, page):
        self.pending.append(self.pool.submit(render, page, Progress()))

    def wait(self):
        return [future.result() for future in self.pending]


def witness():
    with ProcessPoolExecutor(1) as pool:
        batch = Batch(pool)
        batch.add(1)
        batch.wait()
