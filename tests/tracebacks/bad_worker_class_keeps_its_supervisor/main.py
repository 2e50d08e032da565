from supervisor import Supervisor


def witness():
    Supervisor(count=1).start()
