import copy

from agents import Trader


def evolve(population):
    return [copy.deepcopy(agent) for agent in sorted(population, key=lambda agent: agent.score)]


def witness():
    evolve([Trader(score) for score in range(3)])
