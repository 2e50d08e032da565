import multiprocessing

from metrics import METRICS


def witness(name="spread"):
    with multiprocessing.Pool(1) as pool:
        pool.apply_async(METRICS[name], ([1, 2],)).get()
