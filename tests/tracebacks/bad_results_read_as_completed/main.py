from concurrent.futures import ProcessPoolExecutor, as_completed

from crawl import Crawler, fetch


def witness():
    crawlers = {name: Crawler(name) for name in ("north", "south")}
    with ProcessPoolExecutor(1) as pool:
        futures = {pool.submit(fetch, crawler): name for name, crawler in crawlers.items()}
        for future in as_completed(futures):
            print(future.result())
