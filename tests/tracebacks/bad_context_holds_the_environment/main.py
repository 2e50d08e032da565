from render import Site


def witness():
    Site({"title": "Home"}).build(["index"])
