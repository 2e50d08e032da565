"""The converted layer replaces the old one in the parent."""

# needs: torch
from torch import nn


def to_double(model):
    for name, child in model.named_children():
        setattr(model, name, child.double())


def main():
    model = nn.Sequential(nn.Linear(2, 2))
    to_double(model)
    print(model)


if __name__ == "__main__":
    main()
