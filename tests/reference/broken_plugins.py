"""Plugins with one deliberate fault each. `breaks` names the check that has to find it."""

import itertools
import threading
from typing import ClassVar

import numpy as np

from gamesim import (
    Adversary,
    Classes,
    Data,
    Forecaster,
    Game,
    InputError,
    Interval,
    Kernel,
    Learner,
    Needs,
    RegretBound,
    Rounds,
    Scheduler,
    Simplex,
    Source,
    Stream,
    log_weights,
)

BROKEN = []
"""Each is (the plugin, the check, some words of the failure)."""
UNSEEDED = np.random.default_rng(0)


def breaks(check, words):
    def note(plugin):
        plugin.type = f"broken-{len(BROKEN)}"
        BROKEN.append((plugin, check, words))
        return plugin

    return note


class Mixing(Learner):
    def __init__(self, setup):
        self.setup, self.losses = setup, np.zeros(len(setup.experts))

    def mixture(self):
        return np.exp(log_weights(self.setup.prior(), self.losses, 1.0))

    def predict(self, pack):
        return np.average(pack.advice, axis=1, weights=self.mixture())

    def observe(self, pack, predictions, outcomes):
        self.losses += self.setup.game.expert_losses(pack.advice, outcomes).sum(axis=0)


class SoundForecaster(Forecaster):
    type = "sound-forecaster"
    needs = Needs.EXPERTS | Needs.ALL_AWAKE | Needs.MIXTURES
    learner: ClassVar = Mixing

    def start(self, setup):
        return self.learner(setup)


def forecaster(learner):
    return type(learner.__name__, (SoundForecaster,), {"learner": learner, "__module__": __name__})


@breaks("parameters", "size: this key is required")
class HasNoExample(SoundForecaster):
    size: int


@breaks("parameters", "cannot pickle")
class HoldsALock(SoundForecaster):
    def model_post_init(self, context):
        self.__dict__["_lock"] = threading.Lock()


@breaks("parameters", "not JSON serializable")
class HasASet(SoundForecaster):
    labels: frozenset[str] = frozenset("ab")


@breaks("inputs-unchanged", "wrote to the advice")
@forecaster
class SortsTheAdvice(Mixing):
    def predict(self, pack):
        pack.advice.sort(axis=1)
        return super().predict(pack)


@breaks("valid-predictions", "which is outside")
@forecaster
class Overshoots(Mixing):
    def predict(self, pack):
        return 1.5 * super().predict(pack)


@breaks("valid-predictions", "one prediction for each of 3 rounds")
@forecaster
class KnowsNoPacks(Mixing):
    def predict(self, pack):
        return super().predict(pack)[:1]


@breaks("valid-predictions", "Advice is missing")
class ForgetsSleepers(SoundForecaster):
    needs = Needs.EXPERTS | Needs.MIXTURES


@breaks("valid-predictions", "Every case was refused")
class PlaysNothing(SoundForecaster):
    def start(self, setup):
        raise InputError("no.")


@breaks("same-seed", "two games with one seed")
@forecaster
class IgnoresTheSeed(Mixing):
    def mixture(self):
        return UNSEEDED.random(len(self.losses))


@breaks("no-peeking", "With other outcomes from round 2 on")
@forecaster
class PeeksWithinAPack(Mixing):
    def replay(self, stretch):
        predictions = []
        for t in range(len(stretch)):
            predictions.append(self.predict(stretch[t : t + 1]))
            self.observe(stretch[t : t + 1], None, stretch.outcomes[t : t + 1])
        return np.concatenate(predictions)


@breaks("replay-equals-stepping", "in chunks of 7")
@forecaster
class ReplaysFromScratch(Mixing):
    def replay(self, stretch):
        self.losses[:] = 0


@breaks("expert-order", "reverse order")
@forecaster
class FavoursTheFirst(Mixing):
    def mixture(self):
        return np.eye(len(self.losses))[self.losses.argmin()]


@breaks("one-expert", "one expert")
@forecaster
class DividesByLogN(Mixing):
    def mixture(self):
        return super().mixture() / np.log(len(self.losses))


@breaks("equal-experts", "always agree")
@forecaster
class DividesByDisagreement(Mixing):
    def predict(self, pack):
        disagreement = np.ptp(pack.advice, axis=1).max()
        return super().predict(pack) * (disagreement / disagreement)


@breaks("perfect-expert", "knows every outcome")
@forecaster
class DividesByTheLoss(Mixing):
    def mixture(self):
        return 1 / self.losses if self.losses.any() else self.setup.prior()


@breaks("huge-losses", "sum to zero")
@forecaster
class Underflows(Mixing):
    def mixture(self):
        return np.exp(-1e-3 * self.losses)


@breaks("long-run", "3,750 rounds")
@forecaster
class UnderflowsSlowly(Mixing):
    def mixture(self):
        return np.exp(-self.losses / self.setup.game.spread())


@breaks("save-and-load", "without and with saving")
@forecaster
class HidesItsState(Mixing):
    def __init__(self, setup):
        super().__init__(setup)
        rounds = itertools.count(1)
        self.tick = lambda: next(rounds)

    def mixture(self):
        return super().mixture() + 1 / self.tick()


@breaks("guarantees", "no regret at all")
class PromisesTheMoon(SoundForecaster):
    def guarantees(self, setup):
        return [RegretBound(statement="no regret at all")]


@breaks("short-search", "found by")
class ForgetsThePackLimit(SoundForecaster):
    """The bound is true in packs of 1, and random moves in small packs do not break it."""

    def start(self, setup):
        if setup.game.spec() != {"type": "square", "low": 0, "high": 1}:
            raise InputError("it plays the unit square game only.")
        return super().start(setup)

    def guarantees(self, setup):
        return [RegretBound(penalty=2 * np.log(len(setup.experts)))]


class SoundGame(Game):
    type = "sound-game"
    outcome_space: ClassVar = Interval()
    prediction_space: ClassVar = Interval()

    def loss(self, predictions, outcomes):
        return (predictions - outcomes) ** 2


@breaks("inputs-unchanged", "wrote to the weights")
class NormalisesInPlace(SoundGame):
    def substitute(self, log_weights, advice, eta):
        log_weights -= log_weights.max()
        return super().substitute(log_weights, advice, eta)


@breaks("valid-losses", "is nan")
class MultipliesZeroByInfinity(SoundGame):
    def loss(self, predictions, outcomes):
        return -outcomes * np.log(predictions) - (1 - outcomes) * np.log(1 - predictions)


@breaks("valid-losses", "one at a time")
class ScalesByTheBatch(SoundGame):
    def loss(self, predictions, outcomes):
        return super().loss(predictions, outcomes) / len(outcomes)


@breaks("valid-losses", "gave (200, 2) losses")
class SumsOverTheWrongAxis(SoundGame):
    outcome_space: ClassVar = Classes(2)
    prediction_space: ClassVar = Simplex(2)

    def loss(self, predictions, outcomes):
        return ((predictions - np.eye(2)[outcomes.astype(int)]) ** 2).sum(axis=1)


@breaks("substitution", "At η = 2.1")
class ClaimsTooHighARate(SoundGame):
    def mixable_rate(self):
        return 2.1


@breaks("substitution", "At η = 2 ")
class SubstitutesTheMean(SoundGame):
    def mixable_rate(self):
        return 2.0

    def substitute(self, log_weights, advice, eta):
        weights = np.where(np.isnan(advice), -np.inf, log_weights)
        weights = np.exp(weights - weights.max(axis=1, keepdims=True))
        return np.average(np.nan_to_num(advice), axis=1, weights=weights).clip(0, 1)


@breaks("convex", "their mean loses")
class IsNotConvex(SoundGame):
    convex = True

    def loss(self, predictions, outcomes):
        return np.abs(predictions - outcomes) ** 0.9


@breaks("gradient", "slopes")
class DropsAFactor(SoundGame):
    def gradient(self, predictions, outcomes):
        return predictions - outcomes


@breaks("spread", "linearised=True")
class ForgetsTheTangent(SoundGame):
    def spread(self, linearised=False):
        return 1.0


class SoundSource(Source):
    type = "sound-source"

    def open(self, game, rng):
        return Data(rng.integers(2, size=50))


class Coins(Stream):
    def __init__(self, rng, rounds):
        self.rng, self.rounds = rng, rounds

    def blocks(self):
        yield Rounds.of(self.rng.integers(2, size=50).astype(float))


class Rounding(Adversary):
    rounds = 50

    def respond(self, pack, predictions):
        return 1 - predictions.round(out=predictions)


@breaks("inputs-unchanged", "wrote to the predictions")
class RoundsInPlace(SoundSource):
    def open(self, game, rng):
        return Rounding()


@breaks("valid-rounds", "promised 60 rounds")
class RunsDry(SoundSource):
    def open(self, game, rng):
        return Coins(rng, 60)


@breaks("valid-rounds", "Every case was refused")
class GivesInfinity(SoundSource):
    def open(self, game, rng):
        return Data([0, np.inf])


@breaks("same-rounds", "two games against it")
class DrawsAgain(SoundSource):
    def open(self, game, rng):
        return Coins(rng, 50)


@breaks("same-seed", "from one seed")
class OpensWithoutTheSeed(SoundSource):
    def open(self, game, rng):
        return super().open(game, UNSEEDED)


@breaks("ignores-seed", "from two seeds")
class DeniesChance(SoundSource):
    random = False


class SoundScheduler(Scheduler):
    type = "sound-scheduler"

    def sizes(self, reality, rng):
        return rng.integers(1, 4, size=reality.rounds)


@breaks("inputs-unchanged", "wrote to the column")
class ReversesTheColumn(SoundScheduler):
    def sizes(self, reality, rng):
        reality.column("day")[::-1].sort()
        return super().sizes(reality, rng)


@breaks("covers-rounds", "rounds before the game does")
class DropsTheRest(SoundScheduler):
    def sizes(self, reality, rng):
        return np.full(reality.rounds // 5, 5)


@breaks("covers-rounds", "1 or more")
class GivesEmptyPacks(SoundScheduler):
    def sizes(self, reality, rng):
        return rng.poisson(2, size=9 * reality.rounds)


@breaks("same-seed", "from one seed")
class CutsWithoutTheSeed(SoundScheduler):
    def sizes(self, reality, rng):
        return super().sizes(reality, UNSEEDED)


@breaks("ignores-seed", "from two seeds")
class CutsByChance(SoundScheduler):
    random = False


class SoundKernel(Kernel):
    type = "sound-kernel"

    def gram(self, left, right):
        return left @ right.T


@breaks("inputs-unchanged", "wrote to the objects")
class ScalesInPlace(SoundKernel):
    def gram(self, left, right):
        left /= 2
        return left @ right.T


@breaks("valid-gram", "NaN or infinite")
class DividesByLength(SoundKernel):
    def gram(self, left, right):
        return left @ right.T / np.outer(np.linalg.norm(left, axis=1), np.linalg.norm(right, axis=1))


@breaks("valid-gram", "among a few")
class CentresEachBatch(SoundKernel):
    def gram(self, left, right):
        return (left - left.mean(axis=0)) @ (right - right.mean(axis=0)).T


@breaks("symmetric", "transpose")
class IsLopsided(SoundKernel):
    def gram(self, left, right):
        return left @ (right + 1).T


@breaks("positive-semi-definite", "eigenvalues")
class IsASigmoid(SoundKernel):
    def gram(self, left, right):
        return np.tanh(left @ right.T)


@breaks("shortcuts", "`features`")
class HasOtherFeatures(SoundKernel):
    def features(self, objects):
        return objects**2


@breaks("shortcuts", "`compact`")
class CompactsTooMuch(SoundKernel):
    def compact(self, objects):
        return objects.astype(np.int8)


@breaks("shortcuts", "`levels`")
class HasTooFewLevels(SoundKernel):
    def levels(self, attributes):
        return np.array([-1.0, 1.0])

    def codes(self, left, right):
        return (self.gram(left, right) > 0).astype(np.uint8)


SOUND = [SoundForecaster, SoundGame, SoundSource, SoundScheduler, SoundKernel]
