import ssl
from concurrent.futures import ProcessPoolExecutor


class Host:
    def __init__(self, name):
        self.name = name
        self.tls = None

    def __enter__(self):
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # cause
        return self

    def __exit__(self, *_):
        self.tls = None


def describe(host):
    return host.name


def survey(hosts):
    with ProcessPoolExecutor(1) as executor:
        futures = {executor.submit(describe, host): host for host in hosts}
        return {host.name: future.result() for future, host in futures.items()}
