import threading

from pipeline import register


@register("strip")
class Strip:
    def __call__(self, text):
        return text.strip()


@register("limit")
class Limit:
    def __init__(self, most):
        self.slots = threading.Semaphore(most)  # cause
