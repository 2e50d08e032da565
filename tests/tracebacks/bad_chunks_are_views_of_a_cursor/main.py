from export import export


def witness():
    export(":memory:")
