from downloads import fetch_all


def witness():
    fetch_all(["a", "b"])
