from batch import process


def witness():
    process([1, 2], retries=2)
