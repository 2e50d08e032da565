from reports import open_orders


def witness():
    open_orders("north")
