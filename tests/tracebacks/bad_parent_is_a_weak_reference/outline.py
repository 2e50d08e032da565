import weakref


class Node:
    def __init__(self, text):
        self.text = text
        self.parent = None
        self.children = []

    def adopt(self, child):
        child.parent = weakref.ref(self)  # cause
        self.children.append(child)


def parse(lines):
    root = Node("")
    for line in lines:
        root.adopt(Node(line))
    return root
