from handle import Handle as Proxy
