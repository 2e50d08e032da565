import multiprocessing
import selectors


class Worker(multiprocessing.Process):
    def __init__(self, owner, number):
        super().__init__(name=f"worker-{number}")
        self.owner = owner

    def run(self):
        print(self.owner.count)


class Supervisor:
    def __init__(self, count):
        self.count = count
        self.selector = selectors.DefaultSelector()  # cause

    def start(self):
        workers = [Worker(self, number) for number in range(self.count)]
        for worker in workers:
            worker.start()
