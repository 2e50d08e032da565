from shop.jobs import run


def witness():
    run("basket")
