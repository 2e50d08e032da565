import functools
import pickle


class EncodeError(Exception):
    pass


def counted(method):
    @functools.wraps(method)
    def wrapper(*args, **kwargs):
        return method(*args, **kwargs)

    return wrapper


class Broker:
    codec = pickle

    @counted
    def publish(self, topic, body, **headers):
        try:
            return self.codec.dumps((topic, body, headers))
        except Exception as error:
            raise EncodeError(f"cannot publish to {topic}") from error
