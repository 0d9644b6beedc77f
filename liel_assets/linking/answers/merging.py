"""One ranking over the candidates of all sources."""

import numpy as np

from liel_assets.compute.arrays import Floats, best_of_each, maxima, sums
from liel_assets.linking.models.ranking import NIL
from liel_assets.linking.sources.source import SourceRanking
from liel_assets.store.types import UNKNOWN

_NEVER = -1e30


def merged(earlier: SourceRanking, later: SourceRanking) -> SourceRanking:
    """The `later` source's candidates keep their probability, and the others share what it gave to NIL.

    It claims a mention where its best candidate then outweighs the earlier answer, which otherwise stands.
    Each of its mentions is a query of its own.
    """
    if later.is_silent:
        return earlier
    is_nil, size = later.entity == NIL, len(later.query)
    left = sums(later.owner, later.probability * is_nil, size)
    best = earlier.best.take(earlier.query)
    # Against NIL, namesakes stand together: one of them is a better answer than none.
    weight = np.where(earlier.entity.take(best).take(later.owner) == NIL, later.support, later.probability)
    is_claimed = maxima(later.owner, weight * ~is_nil, size) > earlier.probability.take(best) * left
    of_earlier, old = earlier.options_by_mention()
    new = np.flatnonzero(~is_nil)
    mention = np.concatenate([of_earlier, later.owner.take(new)])
    entity = np.concatenate([earlier.entity.take(old), later.entity.take(new)])

    # An entity that both offer becomes one option, in the place where it first stands.
    order = np.lexsort((entity, mention))
    is_first = np.r_[True, (np.diff(mention.take(order)) != 0) | (np.diff(entity.take(order)) != 0)]
    firsts = order[is_first]
    in_place = np.lexsort((firsts, mention.take(firsts)))
    option = np.empty(len(order), np.int64)
    option[order] = in_place.argsort().take(is_first.cumsum() - 1)
    owner, entity = mention.take(firsts.take(in_place)), entity.take(firsts.take(in_place))

    def added(of_old: Floats, of_new: Floats) -> Floats:
        return sums(option, np.concatenate([of_old, of_new]), len(owner))

    share = left.take(of_earlier)
    probability = added(earlier.probability.take(old) * share, later.probability.take(new))
    support = np.minimum(added(earlier.support.take(old) * share, later.support.take(new)), 1)
    preference = np.full(len(owner), _NEVER)
    np.maximum.at(preference, option[: len(old)], earlier.preference.take(old))
    preference = np.where(is_claimed.take(owner), probability, preference)
    claims = np.flatnonzero(is_claimed.take(later.owner.take(new)))
    best = best_of_each(later.owner.take(new.take(claims)), later.preference.take(new.take(claims)))
    preference[option[len(old) :].take(claims.take(best))] += 2

    def evidence() -> dict[str, Floats]:
        """That of the source which decided each mention."""
        before, after = earlier.evidence(), later.evidence()
        return {
            kind: added(
                before[kind].take(old) * ~is_claimed.take(of_earlier)
                if kind in before
                else np.zeros(len(old)),
                after[kind].take(new) * is_claimed.take(later.owner.take(new))
                if kind in after
                else np.zeros(len(new)),
            )
            for kind in before | after
        }

    types = np.where(later.types == UNKNOWN, earlier.types, later.types)
    return SourceRanking(later.query, owner, entity, probability, preference, evidence, support, types)
