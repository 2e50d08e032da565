class Trainer:
    def __init__(self):
        self.callbacks = {}
        self.history = []

    def on(self, event, callback):
        self.callbacks.setdefault(event, []).append(callback)

    def checkpoint(self, serialize):
        return serialize(self)
