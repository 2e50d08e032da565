from outline import parse
from undo import History


def witness():
    history = History()
    history.record(parse(["title", "intro"]))
