import pickle


class Trainer:
    def __init__(self, parts):
        self.parts = parts

    def checkpoint(self, epoch):
        state = {"epoch": epoch}
        for name, part in self.parts.items():
            state[name] = part.state_dict()
        return state

    def fit(self, file):
        for epoch in range(2):
            pickle.dump(self.checkpoint(epoch), file)
