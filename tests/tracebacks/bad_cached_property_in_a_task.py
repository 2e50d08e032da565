import multiprocessing
import ssl
from functools import cached_property


class Client:
    @cached_property
    def context(self):
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # cause

    def ping(self, host):
        return bool(self.context), host

    def ping_all(self, hosts):
        self.ping(hosts[0])
        with multiprocessing.Pool(1) as pool:
            return pool.map(self.ping, hosts)


def witness():
    Client().ping_all(["north", "south"])
