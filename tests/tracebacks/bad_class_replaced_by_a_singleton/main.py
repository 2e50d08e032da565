import pickle

from settings import Settings


def snapshot(job):
    return pickle.dumps({"job": job, "settings": Settings()})


def witness():
    snapshot("nightly")
