import io


class Response:
    def __init__(self, status):
        self.status = status
        self.raw = io.BufferedReader(io.BytesIO(b""))  # cause


class HttpError(Exception):
    pass


def fetch(path):
    response = Response(404)
    if response.status >= 400:
        raise HttpError(path, response)
    return response.raw.read()
