import multiprocessing


class Counters:
    def __init__(self):
        self.manager = multiprocessing.get_context("spawn").Manager()
        self.values = self.manager.dict()
