"""Public data sets. Each is a `table` whose keys have been filled in."""

from abc import abstractmethod
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from gamesim import Data, Game, InputError, Rounds, Source
from gamesim_plugins.schedulers.by_column import ByColumn
from gamesim_plugins.sources.downloads import fetch
from gamesim_plugins.sources.fitted import ExpertModel
from gamesim_plugins.sources.table import TableSource


class DataSet(Source):
    random = False
    credit: ClassVar[str]
    """Whose data it is, and on what terms. Every result shows this."""

    @abstractmethod
    def table_keys(self) -> dict[str, Any]: ...

    def open(self, game: Game, rng: np.random.Generator) -> Data:
        keys = self.table_keys()
        try:
            data = TableSource.parse(keys).open(game, rng)
        except InputError as error:
            # The user wrote none of the table's keys, except for the models of `ames`.
            raise InputError(error.message, error.key[1:] if "models" in error.key else ()) from None
        for reality in filter(None, (data, data.with_warm_up)):
            reality.remarks = (self.credit, *reality.remarks)
        return data


class Ames(DataSet):
    """House prices in Ames, Iowa, in millions of dollars: 2,299 sales from 2007 to 2010. It needs no download.

    Each model gives twelve experts, one for each month of 2006, who predict from the size (living area plus basement)
    and the neighbourhood. Houses of 4,000 square feet or more are left out. For monthly packs, use the column `month`.
    """

    type = "ames"
    reference = "De Cock (2011), Ames, Iowa: alternative to the Boston housing data"
    credit = "Ames housing data: Dean De Cock (2011), as distributed by OpenIntro."

    models: tuple[ExpertModel, ...] = Field(
        (ExpertModel(estimator="LinearRegression", name="regression"),), min_length=1
    )
    """Names of scikit-learn estimators, or mappings of `estimator`, `parameters` and `name`."""

    def table_keys(self) -> dict[str, Any]:
        return {
            "path": Path(__file__).with_name("ames.csv"),
            "outcome": "price",
            "unit": 1e6,
            "sums": {"size": ["area", "basement"]},
            "objects": ["size", "neighbourhood"],
            "where": {"area": {"below": 4000}},
            "drop_incomplete": True,
            "order_by": "month",
            "fitted": {"models": self.models, "slices": ByColumn(column="month"), "count": 12},
        }


class Tic(DataSet):
    """The Insurance Company benchmark (CoIL 2000): will a customer buy a caravan policy?

    5,822 training rounds and then 4,000 test rounds, each with 85 nominal attributes. The column `ORIGIN` tells
    which is which. For non-commercial research and education only.
    """

    type = "tic"
    reference = "van der Putten and van Someren (2000), CoIL Challenge 2000"
    credit = (
        "TIC data: Sentient Machine Research; van der Putten and van Someren (2000). "
        "For non-commercial research and education only."
    )

    def table_keys(self) -> dict[str, Any]:
        path = fetch("caravan-insurance-challenge.csv", self.credit)
        return {"path": path, "outcome": "CARAVAN", "objects": ["M*", "P*", "A*"], "nominal": "*"}


class Tennis(DataSet):
    """Four bookmakers' probabilities that the first player wins, for 10,087 tennis matches from 2004 to 2007.

    The file lists the winner first, which would give every outcome away, so the players of a fixed random half of the
    matches change places. The column `day` is the date.
    """

    type = "tennis"
    reference = "Vovk and Zhdanov (2009), Prediction with expert advice for the Brier game"
    credit = "Tennis data: Vovk and Zhdanov (2009). The players of each match are in a fixed random order."

    def table_keys(self) -> dict[str, Any]:
        sides = [f"{side}_{number}" for number in range(1, 5) for side in ("bookmaker", "against")]
        return {
            "path": fetch("tennis1.txt", self.credit),
            "columns": ["day", "first_won", "second_won", *sides],
            "outcome": "first_won",
            "experts": "bookmaker_*",
            "date_format": "excel",
        }

    def open(self, game: Game, rng: np.random.Generator) -> Data:
        data = super().open(game, rng)
        winner_first = np.random.default_rng(0).random(data.rounds) < 0.5
        advice = np.where(winner_first[:, None], data.table.advice, 1 - data.table.advice)
        data.table = Rounds.of(winner_first.astype(np.float64), advice)
        return data


class Football(DataSet):
    """Eight bookmakers' probabilities of a home win, a draw and an away win, for `brier` or `log`.

    Four English leagues from 2005/06 to 2008/09, in the order of the column `Date`. Probabilities are inverse odds,
    scaled to sum to 1. These are not exactly the 8,999 matches of Vovk and Zhdanov.
    """

    type = "football"
    reference = "Vovk and Zhdanov (2009), Prediction with expert advice for the Brier game"
    credit = "Football data: football-data.co.uk. These are not exactly the 8,999 matches of Vovk and Zhdanov (2009)."

    drop_incomplete: bool = True
    """Keep the 8,106 matches with all the odds. With false there are 8,144, and a bookmaker without odds sleeps."""

    def table_keys(self) -> dict[str, Any]:
        bookmakers = ["B365", "BW", "GB", "IW", "LB", "SB", "SJ", "VC"]
        return {
            "path": fetch("football/", self.credit),
            "outcome": "FTR",
            "classes": ["H", "D", "A"],
            "experts": {name: [name + result for result in "HDA"] for name in bookmakers},
            "advice": "odds",
            "drop_incomplete": self.drop_incomplete,
            "order_by": "Date",
            "date_format": "%d/%m/%y",
        }
