import shelve

from feeds import load


def witness():
    shelf = shelve.Shelf({})
    for name, text in {"prices": "a,1\nb,2"}.items():
        shelf[name] = load(name, text)
