import pickle

from tickets import Ticket


def witness():
    pickle.dumps([Ticket.parse("7 OPEN")])
