import importlib
import pickle


def load(name):
    return importlib.import_module(f"plugins.{name}").build()


def witness():
    pickle.dumps(load("vocab"))
