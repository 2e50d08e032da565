import shelve

from codec import Codec


def witness():
    with shelve.Shelf({}) as shelf:
        shelf["codec"] = Codec.named("json")
