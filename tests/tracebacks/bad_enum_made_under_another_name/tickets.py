from dataclasses import dataclass
from enum import Enum

Status = Enum("TicketStatus", "OPEN CLOSED")  # cause


@dataclass
class Ticket:
    number: int
    status: Status

    @classmethod
    def parse(cls, line):
        number, status = line.split()
        return cls(int(number), Status[status])
