from runner import run_all


def witness():
    run_all(["1", "x"])
