from datetime import timedelta

from dateutil.parser import isoparse
from pydantic import BaseModel


class Invoice(BaseModel):
    issued: str
    prices: list[int]

    def total(self):
        return sum(self.prices)

    def due(self):
        issued = isoparse(self.issued + "T00:00Z").astimezone()
        return (issued + timedelta(days=30)).strftime("%Y-%m-%d")
