import multiprocessing as mp


def fetch(task):
    name, lock = task
    with lock:
        return name


def tasks_for(names):
    lock = mp.Lock()  # cause
    for name in names:
        yield name, lock


def fetch_all(names):
    pool = mp.Pool(1)
    try:
        result = pool.map_async(fetch, tasks_for(names))
        return result.get(30)
    finally:
        pool.terminate()
