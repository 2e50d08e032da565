import base64
import pickle
import queue
from dataclasses import dataclass


class Metrics:
    def __init__(self):
        self._buffer = queue.Queue()  # cause


class Container:
    def __init__(self):
        self._metrics = None

    @property
    def metrics(self):
        if self._metrics is None:
            self._metrics = Metrics()
        return self._metrics


@dataclass(frozen=True)
class ReportJob:
    month: int
    metrics: Metrics


def enqueue(job):
    return {"body": base64.b64encode(pickle.dumps((type(job).__name__, vars(job))))}
