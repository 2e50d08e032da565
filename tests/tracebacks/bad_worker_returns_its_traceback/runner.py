import multiprocessing
import sys


def guarded(text):
    try:
        return "ok", int(text)
    except ValueError:
        return "failed", sys.exc_info()  # cause


def run_all(texts):
    with multiprocessing.Pool(1) as pool:
        pending = [pool.apply_async(guarded, (text,)) for text in texts]
        return [result.get() for result in pending]
