"""The built-in sources."""

from gamesim import Plugin, hookimpl
from gamesim_plugins.sources.adaptive.anti_calibration import AntiCalibration
from gamesim_plugins.sources.adaptive.contrarian import Contrarian
from gamesim_plugins.sources.adaptive.max_loss import MaxLoss
from gamesim_plugins.sources.adaptive.max_regret import MaxRegret
from gamesim_plugins.sources.adaptive.mixture import Mixture
from gamesim_plugins.sources.datasets import Ames, Football, Tennis, Tic
from gamesim_plugins.sources.oblivious.changing import Drift, Regimes
from gamesim_plugins.sources.oblivious.independent import Bernoulli, Independent
from gamesim_plugins.sources.oblivious.logistic import Logistic
from gamesim_plugins.sources.oblivious.markov import Markov
from gamesim_plugins.sources.oblivious.phases import Phases
from gamesim_plugins.sources.recorded import Recorded
from gamesim_plugins.sources.table import TableSource


@hookimpl
def gamesim_plugins() -> list[type[Plugin]]:
    return [
        TableSource,
        Ames,
        Tic,
        Tennis,
        Football,
        Mixture,
        Recorded,
        AntiCalibration,
        Contrarian,
        MaxLoss,
        MaxRegret,
        Drift,
        Regimes,
        Bernoulli,
        Independent,
        Logistic,
        Markov,
        Phases,
    ]
