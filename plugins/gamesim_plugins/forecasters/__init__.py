"""The built-in forecasters."""

from gamesim import Plugin, hookimpl
from gamesim_plugins.forecasters.adahedge import AdaHedge
from gamesim_plugins.forecasters.aggregating import AA, AAPCurrent, AAPIncremental, AAPMax
from gamesim_plugins.forecasters.baselines import Constant, FollowTheLeader, Laplace, Mean
from gamesim_plugins.forecasters.boa import BOA
from gamesim_plugins.forecasters.bold import Bold
from gamesim_plugins.forecasters.column import Column
from gamesim_plugins.forecasters.ewa import EWA
from gamesim_plugins.forecasters.fixed_share import AAFixedShare, FixedShare
from gamesim_plugins.forecasters.k29.family import K29, K29Pure, K29Star, K29Variant
from gamesim_plugins.forecasters.mlpol import MLpol
from gamesim_plugins.forecasters.mlprod import MLprod
from gamesim_plugins.forecasters.ogd import OGD
from gamesim_plugins.forecasters.ridge import Ridge
from gamesim_plugins.forecasters.scikit_learn import Sklearn


@hookimpl
def gamesim_plugins() -> list[type[Plugin]]:
    return [
        AA,
        AAPMax,
        AAPIncremental,
        AAPCurrent,
        Bold,
        AAFixedShare,
        EWA,
        FixedShare,
        MLpol,
        BOA,
        MLprod,
        OGD,
        Ridge,
        AdaHedge,
        Constant,
        Laplace,
        Mean,
        FollowTheLeader,
        K29,
        K29Pure,
        K29Star,
        K29Variant,
        Sklearn,
        Column,
    ]
