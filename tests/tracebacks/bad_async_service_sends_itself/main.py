import asyncio

from thumbnails import Service


async def serve():
    service = Service()
    await service.start()
    await asyncio.gather(service.resize(4), service.resize(8))


def witness():
    asyncio.run(serve())
