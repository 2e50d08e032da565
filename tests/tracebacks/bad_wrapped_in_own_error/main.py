from broker import Broker
from tasks import Upload


def witness():
    Broker().publish("uploads", Upload(b"data"), retries=2)
