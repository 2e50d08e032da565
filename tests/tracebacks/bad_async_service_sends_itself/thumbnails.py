import asyncio
from concurrent.futures import ProcessPoolExecutor

POOL = None


class Service:
    async def start(self):
        global POOL
        POOL = ProcessPoolExecutor(1)
        self.stopped = asyncio.get_running_loop().create_future()  # cause

    def _shrink(self, size):
        return size // 2

    async def resize(self, size):
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(POOL, self._shrink, size)
