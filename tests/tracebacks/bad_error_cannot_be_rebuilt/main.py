from concurrent.futures import ProcessPoolExecutor

import checks


def witness(name="check_age"):
    with ProcessPoolExecutor(1) as pool:
        return list(pool.map(getattr(checks, name), [-1]))
