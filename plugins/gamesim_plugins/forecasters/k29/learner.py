"""K29's state in a game, and the translation between that game's moves and probabilities."""

import math

import numpy as np

from gamesim import Array, Classes, InputError, Interval, Kernel, Learner, Pack, Setup, Stretch
from gamesim_plugins.forecasters.k29.by_features import ConstantSums, FeatureSums
from gamesim_plugins.forecasters.k29.by_gram import GramSums
from gamesim_plugins.forecasters.k29.series import Formula, padded
from gamesim_plugins.forecasters.k29.sums import Sums, check_count, check_sums, most_bins, nominal_columns
from gamesim_plugins.kernels.constant import Constant

_MOST_BINS = 2**18
"""The most bins, over all features, that the sums may grow to: 32 MB."""


def empty_sums(rule: Formula, kernel: Kernel, setup: Setup) -> Sums:
    """Sums over no rounds yet: by features if the kernel has them, unless a tiny σ would make them too large."""
    if type(kernel) is Constant:
        return ConstantSums(rule, kernel, setup, 1)
    example = np.zeros(len(setup.attributes))
    features = kernel.adapted(example, nominal_columns(setup)).features(example[None])
    if features is not None and 0 < (count := np.shape(features)[1]) <= max(1, _MOST_BINS / padded(most_bins(rule))):
        return FeatureSums(rule, kernel, setup, count)
    return GramSums(rule, kernel, setup)


class K29Learner(Learner):
    saves_private = False

    def __init__(self, rule: Formula, kernel: Kernel, setup: Setup) -> None:
        self.sums, self._kernel_name = empty_sums(rule, kernel, setup), kernel.type
        self._predictions, self._outcomes = setup.game.prediction_space, setup.game.outcome_space
        self._plain = self._predictions == Interval(0, 1) and self._outcomes in (Interval(0, 1), Classes(2))
        # Elsewhere a prediction may not give its probability back: a label does not, and another interval rounds it.
        self.note_size = 0 if self._plain else 1
        # The auditor works one chunk behind, so a game takes one chunk longer than the learner alone.
        self.chunk = 512 if isinstance(self.sums, GramSums) else 16384

    def predict(self, pack: Pack) -> Array:
        forecasts = self.sums.forecast(pack.objects)
        if self._plain and type(self.sums) is ConstantSums:
            return forecasts  # nothing can overflow, and looking would add a quarter to this call
        if not self._plain:
            pack.notes[:, 0] = forecasts
        return self._announce(forecasts)

    def observe(self, pack: Pack, predictions: Array, outcomes: Array) -> None:
        if not self._plain:
            predictions, outcomes = pack.notes[:, 0], self._outcomes.to_probability(outcomes)
        self.sums.learn(pack.objects, predictions, outcomes)

    def replay(self, stretch: Stretch) -> Array:
        outcomes = self._outcomes.to_probability(stretch.outcomes)
        return self._announce(self.sums.play(stretch.objects, outcomes, stretch.sizes))

    def check_state(self) -> None:
        check_sums(self.sums)
        check_count("note_size", self.note_size, int(not self._plain), int(not self._plain))
        check_count("chunk", self.chunk, 1, 2**20)

    def _announce(self, forecasts: Array) -> Array:
        if math.isnan(forecasts.item() if len(forecasts) == 1 else forecasts.sum()):
            raise InputError(
                f"the values of {self._kernel_name!r} are not finite on these objects. Fill in missing attributes, "
                "bring the attributes to similar sizes, or lower the degree.",
                ("kernel",),
            )
        return forecasts if self._plain else self._predictions.from_probability(forecasts)
