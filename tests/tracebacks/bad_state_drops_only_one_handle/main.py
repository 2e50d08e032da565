import pickle

from mailer import Outbox


def witness():
    outbox = Outbox()
    outbox.schedule(60)
    pickle.dumps(outbox)
