import pickle


class Request:
    def __init__(self, body):
        self.body = body
        self.session = {}


class App:
    def __init__(self, routes):
        self.routes = routes
        self.sessions = {}

    def handle(self, path, body):
        request = Request(body)
        response = self.routes[path](request)
        self.sessions[path] = pickle.dumps(request.session)
        return response
