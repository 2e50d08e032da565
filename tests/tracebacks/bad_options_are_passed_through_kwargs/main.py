import threading

from jobs.api import launch


def witness():
    cancelled = threading.Event()  # cause
    launch("resize", size=3, cancelled=cancelled)
