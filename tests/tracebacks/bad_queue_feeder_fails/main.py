import multiprocessing

from events import make_event


def witness():
    queue = multiprocessing.Queue()
    queue.put(make_event("saved"))
    queue.get(timeout=1)
