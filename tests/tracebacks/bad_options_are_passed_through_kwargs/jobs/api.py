from concurrent.futures import ProcessPoolExecutor


def _execute(name, options):
    return name, sorted(options)


def launch(name, **options):
    options.setdefault("retries", 0)
    with ProcessPoolExecutor(1) as executor:
        return _wait(executor.submit(_execute, name, options))


def _wait(future):
    return future.result(timeout=30)
