import logging
from multiprocessing import Pool


class Indexer:
    def __init__(self, store, workers):
        self.store = store
        self.workers = workers
        self.log = logging.getLogger(__name__)

    def _tokens(self, text):
        return text.split()

    def run(self, texts):
        with Pool(self.workers) as pool:
            for tokens in pool.imap_unordered(self._tokens, texts):
                self.store.add(tokens)
