from indexer import Indexer
from storage import open_store


def witness():
    Indexer(open_store(":memory:"), workers=1).run(["a b", "c"])
