from fleet import Host, survey


def witness():
    with Host("a") as first, Host("b") as second:
        survey([first, second])
