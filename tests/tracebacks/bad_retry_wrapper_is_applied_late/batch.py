import functools
from concurrent.futures import ProcessPoolExecutor


def retrying(function, times):
    @functools.wraps(function)  # cause
    def attempt(item):  # cause
        for _ in range(times):
            return function(item)
        return None

    return attempt


def convert(item):
    return item * 2


def process(items, retries):
    task = retrying(convert, retries) if retries else convert  # cause
    with ProcessPoolExecutor(1) as executor:
        return list(executor.map(task, items))
