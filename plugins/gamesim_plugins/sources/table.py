"""The `table` source. The package `tables` has its keys, and does the reading."""

import numpy as np

from gamesim import Data, Game, under
from gamesim_plugins.sources.fitted import FittedData
from gamesim_plugins.sources.tables.keys import TableKeys


class TableSource(TableKeys):
    """Rounds from the rows of CSV, TSV, whitespace-separated, Parquet or Excel files.

    The header, separator, decimal mark and encoding are found from the file, and what is ambiguous is refused.
    Missing advice means that the expert is asleep. A row without an outcome is predicted but not scored.
    """

    type = "table"
    random = False
    examples = ({"path": "ames.csv", "outcome": "price", "objects": ["area", "neighbourhood"], "unit": 1e6},)

    def open(self, game: Game, rng: np.random.Generator) -> Data:
        from gamesim_plugins.sources.tables.reality import TableData

        data = TableData(self, game)
        with under("fitted"):
            return FittedData(self.fitted, data, game) if self.fitted else data
