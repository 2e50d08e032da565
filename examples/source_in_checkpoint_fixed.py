"""A digest shows just as well that the class has changed, and gives nothing away."""

import hashlib
import inspect
import pickle


class Model:
    def __init__(self):
        self.weights = [0.1, 0.2]  # trained on confidential data

    def __getstate__(self):
        source = inspect.getsource(type(self))
        return {"weights": self.weights, "version": hashlib.sha256(source.encode()).hexdigest()}


def main():
    checkpoint = pickle.dumps(Model())
    assert b"confidential" not in checkpoint
    print(len(checkpoint), "bytes")


if __name__ == "__main__":
    main()
