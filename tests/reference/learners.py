"""The learners that combine experts, a round at a time, and the protocol that they play."""

import math

import numpy as np


def play(learner, game, outcomes, advice, sizes, lags=None):
    """An outcome arrives at the end of the first pack that reaches its round plus its lag."""
    predictions, waiting, start = [], [], 0
    for size in sizes:
        for t in range(start, start + size):
            awake = ~np.isnan(advice[t]).reshape(advice.shape[1], -1)[:, 0]
            if awake.any() or not learner.listens:
                prediction, note = learner.predict(advice[t], awake, size)
            else:
                prediction, note = game.centre, learner.pass_over()
            predictions.append(np.array(prediction))
            waiting.append((t, awake, note))
        start += size
        for t, awake, note in list(waiting):
            if t + (0 if lags is None else lags[t]) < start:
                waiting = [entry for entry in waiting if entry[0] != t]
                learner.release(note)
                if not math.isnan(outcomes[t]) and (awake.any() or not learner.listens):
                    learner.update(advice[t], awake, predictions[t], note, outcomes[t])
    return np.array(predictions)


class Learner:
    listens = True

    def __init__(self, game, prior, **parameters):
        self.game, self.prior, self.count = game, np.array(prior), len(prior)
        self.gradient = True
        vars(self).update(parameters)
        self.past = []

    def pass_over(self):
        return None

    def release(self, note):
        pass

    def charged(self, advice, awake, prediction, outcome):
        return np.array([self.game.loss(x if up else prediction, outcome) for x, up in zip(advice, awake, strict=True)])


class AA(Learner):
    largest = 1

    def divisor(self, its_pack):
        return 1

    def predict(self, advice, awake, size):
        self.largest = max(self.largest, size)
        losses = sum((loss / self.divisor(its_pack) for loss, its_pack in self.past), np.zeros(self.count))
        weights = self.prior * np.exp(-self.eta * losses)
        return self.game.substitute(self.eta, weights[awake], advice[awake]), size

    def update(self, advice, awake, prediction, size, outcome):
        self.past.append((self.charged(advice, awake, prediction, outcome), size))


class AAPMax(AA):
    def divisor(self, its_pack):
        return self.max_pack


class AAPIncremental(AA):
    def divisor(self, its_pack):
        return self.largest


class AAPCurrent(AA):
    def divisor(self, its_pack):
        return its_pack


class Bold:
    def __init__(self, make):
        self.make, self.copies, self.busy = make, [], set()
        self.listens = make().listens

    def pass_over(self):
        number = min(set(range(len(self.copies) + 1)) - self.busy)
        self.copies += [self.make()] * (number == len(self.copies))
        self.busy.add(number)
        return number, None

    def predict(self, advice, awake, size):
        number, _ = self.pass_over()
        prediction, note = self.copies[number].predict(advice, awake, 1)
        return prediction, (number, note)

    def release(self, note):
        self.busy.remove(note[0])

    def update(self, advice, awake, prediction, note, outcome):
        self.copies[note[0]].update(advice, awake, prediction, note[1], outcome)


class Averaging(Learner):
    """Keeps every round's regrets, and works the weights out afresh from them."""

    def predict(self, advice, awake, size):
        weights = self.weights(np.reshape(self.past, (-1, self.count)), awake)[awake]
        return np.average(advice[awake], axis=0, weights=weights if weights.any() else None), None

    def update(self, advice, awake, prediction, note, outcome):
        if self.gradient:
            slope = self.game.slope(prediction, outcome)
            regrets = np.array([np.dot(slope, prediction - x) for x in advice])
        else:
            regrets = self.game.loss(prediction, outcome) - self.charged(advice, awake, prediction, outcome)
        self.past.append(np.where(awake, regrets, 0.0))


class Mean(Averaging):
    gradient = False

    def weights(self, regrets, awake):
        return np.ones(self.count)


class EWA(Averaging):
    relative = False

    def weights(self, regrets, awake):
        scale = math.sqrt((regrets**2).max(axis=1, initial=0).sum()) if self.relative else 0
        exponents = self.eta / (scale or 1) * regrets.sum(axis=0)
        return self.prior * np.exp(np.minimum(exponents - exponents[awake].max(), 0))


class FixedShare(Averaging):
    relative = False

    def weights(self, regrets, awake):
        u = self.prior
        for t, r in enumerate(regrets):
            scale = math.sqrt((regrets[: t + 1] ** 2).max(axis=1).mean()) if self.relative else 0
            v = u * np.exp(self.eta / (scale or 1) * (r - r.max()))
            u = self.alpha / self.count + (1 - self.alpha) * v / v.sum()
        return u


class AAFixedShare(FixedShare):
    def predict(self, advice, awake, size):
        self.gradient = False
        return self.game.substitute(self.eta, self.weights(self.past, awake)[awake], advice[awake]), None


class MLpol(Averaging):
    def weights(self, regrets, awake):
        if not regrets.any():
            return np.zeros(self.count)
        return np.maximum(regrets.sum(axis=0), 0) / ((regrets**2).max() + (regrets**2).sum(axis=0))


class BOA(Averaging):
    def weights(self, regrets, awake):
        weights, tried = self.prior.copy(), regrets.any(axis=0) & awake
        for n in np.flatnonzero(tried):
            squares = total = 0.0
            for r in regrets[regrets[:, n] != 0, n]:
                squares += r**2
                eta = (2.2 * squares) ** -0.5
                total += r - eta * r**2
            weights[n] *= eta * math.exp(eta * total)
        if tried.any():
            weights[tried] *= self.prior[tried].sum() / weights[tried].sum()
        return weights


class MLprod(Averaging):
    opera = False

    def weights(self, regrets, awake):
        eta, total = np.ones(self.count), np.zeros(self.count)
        for t, r in enumerate(regrets):
            with np.errstate(divide="ignore"):
                cap = 1 / (2 * np.abs(regrets[: t + 1]).max(axis=0))
                new = np.minimum(
                    cap, np.sqrt(math.log(self.count) / (self.opera + (regrets[: t + 1] ** 2).sum(axis=0)))
                )
            new = np.where(np.isinf(new), cap.min() if regrets[: t + 1].any() else 1, new)
            total, eta = new / eta * total + np.log(1 + new * r), new
        return eta * np.exp(total)


class AdaHedge(Averaging):
    def weights(self, regrets, awake):
        losses, gap = np.zeros(self.count), 0.0
        for loss in -regrets:
            w, before = self.mix(losses, gap)
            losses = losses + loss
            gap += max(0.0, w @ loss - (self.mix(losses, gap)[1] - before))
        weights = np.zeros(self.count)
        weights[awake] = self.mix(losses[awake], gap)[0]
        return weights

    def mix(self, losses, gap):
        least = losses.min()
        w = np.exp(-math.log(self.count) / gap * (losses - least)) if gap else 1.0 * (losses == least)
        return w / w.sum(), least - gap / math.log(self.count) * math.log(w.sum() / self.count)


class OGD(Averaging):
    opera = False

    def weights(self, gradients, awake):
        w = self.prior
        for t, gradient in enumerate(gradients, 1):
            if largest := np.linalg.norm(gradients[:t], axis=1).max():
                w = w - gradient / (largest * math.sqrt(t))
                ordered = np.sort(w)[::-1]
                w = np.maximum(w - ((ordered.cumsum() - 1) / np.arange(1, self.count + 1)).max(), 0)
        return w

    def update(self, advice, awake, prediction, note, outcome):
        slope = self.game.slope(prediction, outcome)
        centre = 0 if self.opera else prediction
        self.past.append(
            [np.dot(slope, (x if up else prediction) - centre) for x, up in zip(advice, awake, strict=True)]
        )


class Ridge(Learner):
    relative = False

    def predict(self, advice, awake, size):
        x, y = np.reshape([x for x, _ in self.past], (-1, self.count)), np.array([y for _, y in self.past])
        size = (
            np.clip(np.mean(x[0] ** 2), *np.mean((x[0] - y[0]) ** 2) * np.array([1e-4, 1e4]))
            if self.relative and len(x)
            else 1
        )
        penalty = self.penalty * size
        system = np.vstack([x, math.sqrt(penalty) * np.eye(self.count)])
        w = np.linalg.lstsq(system, np.append(y, math.sqrt(penalty) * self.prior))[0] if len(x) else self.prior
        return min(max(w @ np.where(awake, advice, advice[awake].mean()), 0), 1), None

    def update(self, advice, awake, prediction, note, outcome):
        self.past.append((np.where(awake, advice, advice[awake].mean()), outcome))


class Tuned(Learner):
    def __init__(self, game, members):
        self.members, self.master = members, MLpol(game, np.ones(len(members)))
        self.everybody = np.ones(len(members), dtype=bool)

    def predict(self, advice, awake, size):
        theirs = np.array([member.predict(advice, awake, size)[0] for member in self.members])
        return self.master.predict(theirs, self.everybody, size)[0], theirs

    def update(self, advice, awake, prediction, theirs, outcome):
        for member, its in zip(self.members, theirs, strict=True):
            member.update(advice, awake, its, None, outcome)
        self.master.update(theirs, self.everybody, prediction, None, outcome)


class FollowTheLeader(Learner):
    def predict(self, advice, awake, size):
        losses = sum(self.past, np.zeros(self.count))
        return advice[awake & (losses == losses[awake].min())].mean(axis=0), None

    def update(self, advice, awake, prediction, note, outcome):
        self.past.append(self.charged(advice, awake, prediction, outcome))


class Laplace(Learner):
    listens = False

    def predict(self, advice, awake, size):
        if advice.ndim == 1:
            return (sum(self.past) + 1) / (len(self.past) + 2), None
        return [(self.past.count(k) + 1) / (len(self.past) + advice.shape[1]) for k in range(advice.shape[1])], None

    def update(self, advice, awake, prediction, note, outcome):
        self.past.append(outcome)


class Constant(Laplace):
    def predict(self, advice, awake, size):
        return self.game.centre, None
