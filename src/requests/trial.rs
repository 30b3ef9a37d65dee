//! Trying out all the units of a request together, as a gang or a preemption plan needs.

use foldhash::{HashMap, HashSet};

use super::Requests;
use super::choice::{Candidate, SMALL};
use super::judge::{Cut, Judge};
use super::placer::Heed;
use super::queue::Waiting;
use crate::AgentId;
use crate::cluster::Cluster;
use crate::resources::Stored;
use crate::store::{Id, Slot};

/// A unit that has been tried out on an agent.
pub(super) struct Step<const N: usize> {
    pub portion: usize,
    pub agent: Slot,
    pub cut: Cut<N>,
}

impl<const N: usize> Requests<N> {
    /// Finds places for all that a request still wants, or for none of it, and changes nothing.
    pub(super) fn plan_all(
        &mut self,
        cluster: &mut Cluster<N>,
        request: Slot,
        heed: Heed,
    ) -> Option<Vec<Step<N>>> {
        let waiting = &self.book.queue.requests[request];
        let (wanted, shape) =
            (waiting.left() as usize, waiting.portions.iter().find(|portion| portion.left > 0)?.shape);
        if !self.may_fit_in_sum(cluster, request, heed) {
            return None;
        }
        let steps = self.try_out(cluster, request, |requests, cluster, shape, _| {
            requests.choose(cluster, request, shape, heed, None, &|_| true)
        });
        if steps.len() == wanted {
            return Some(steps);
        }
        let first = steps.first()?.agent;
        self.plan_in_other_domains(cluster, request, heed, shape, first)
            .or_else(|| self.plan_tightly(cluster, request, heed, shape))
    }

    /// With affinity to itself, the first unit decides the domain. This tries all but that of the agent `failed`.
    fn plan_in_other_domains(
        &mut self,
        cluster: &mut Cluster<N>,
        request: Slot,
        heed: Heed,
        shape: Slot,
        mut failed: Slot,
    ) -> Option<Vec<Step<N>>> {
        let (book, label) = (&self.book, self.book.shapes.table.key(shape).label?);
        let (scope, wanted) = (book.tags.self_affinity(label)?, book.queue.requests[request].left() as usize);
        let domains = Vec::from_iter(book.sites.sites.iter().map(|site| site.domains.get(scope).copied()));
        let mut members = HashMap::<_, Vec<Slot>>::default();
        if book.tags.confining_scope(label) == Some(scope) {
            (0..).zip(&domains).for_each(|(agent, &domain)| members.entry(domain).or_default().push(agent));
        }
        let mut tried = HashSet::default();
        loop {
            tried.insert(domains[failed as usize]);
            let steps = self.try_out(cluster, request, |requests, cluster, shape, steps| {
                // A small domain is searched alone, since a scan would go round the cluster to find it full.
                let domain = steps.first().and_then(|first| members.get(&domains[first.agent as usize]));
                let only = domain.map(Vec::as_slice).filter(|agents| agents.len() <= SMALL as usize);
                let is_allowed = |agent| !steps.is_empty() || !tried.contains(&domains[agent as usize]);
                requests.choose(cluster, request, shape, heed, only, &is_allowed)
            });
            if steps.len() == wanted {
                return Some(steps);
            }
            failed = steps.first()?.agent;
        }
    }

    /// Places a gang by best fit, if its units differ in size or in what they cost of a quota on different agents.
    fn plan_tightly(
        &mut self,
        cluster: &mut Cluster<N>,
        request: Slot,
        heed: Heed,
        shape: Slot,
    ) -> Option<Vec<Step<N>>> {
        let waiting = &self.book.queue.requests[request];
        let judge = self.book.judge(cluster, shape, self.book.asker(cluster, request, heed));
        if !(waiting.gang && (waiting.portions.len() > 1 || judge.may_be_over_quota())) {
            return None;
        }
        let (wanted, mut sorted_for, mut agents) = (waiting.left() as usize, None, Vec::new());
        let steps = self.try_out(cluster, request, |requests, cluster, shape, _| {
            let judge = requests.book.judge(cluster, shape, requests.book.asker(cluster, request, heed));
            // A unit only makes its agent a better fit for the next of its size, so one sort serves them all.
            if sorted_for.replace(shape) != Some(shape) {
                agents = best_fit_last(&judge);
            }
            while agents.pop_if(|&mut agent| !judge.admits(agent)).is_some() {}
            let agent = *agents.last()?;
            judge.cut(agent, &mut requests.cut);
            Some(Candidate::only(agent))
        });
        (steps.len() == wanted).then_some(steps)
    }

    /// Rules out at once a request that the cluster's sums or the ledger have no room for.
    fn may_fit_in_sum(&self, cluster: &Cluster<N>, request: Slot, heed: Heed) -> bool {
        let (waiting, totals) = (&self.book.queue.requests[request], &cluster.ledger.totals);
        let is_unreserved = self.book.shapes_of(request).all(|(shape, _)| shape.owner.is_none());
        let most = match self.book.asker(cluster, request, heed).quota {
            _ if !is_unreserved => totals.whole.resized(),
            Some((_, most)) => most,
            None => totals.free.resized::<N>(),
        };
        cluster.ledger.check_room(2 * waiting.left() as usize).is_ok()
            && most.contains(&self.book.demand(request))
    }

    /// Takes what `next` finds for each unit in turn, as far as it finds any, and then gives it all back.
    pub(super) fn try_out(
        &mut self,
        cluster: &mut Cluster<N>,
        request: Slot,
        mut next: impl FnMut(&mut Self, &mut Cluster<N>, Slot, &[Step<N>]) -> Option<Candidate>,
    ) -> Vec<Step<N>> {
        let waiting = &self.book.queue.requests[request];
        let (portions, spread, loosenings) =
            (waiting.portions.clone(), waiting.spread.clone(), cluster.roles.loosenings);
        let units = portions
            .iter()
            .enumerate()
            .flat_map(|(index, portion)| (0..portion.left).map(move |_| (index, portion.shape)));
        let mut steps = Vec::new();
        for (portion, shape) in units {
            let Some(candidate) = next(self, cluster, shape, &steps) else { break };
            let step = Step { portion, agent: candidate.agent, cut: self.cut.clone() };
            self.book.spread(request, candidate);
            self.shift(cluster, request, &step, true);
            steps.push(step);
        }
        steps.iter().rev().for_each(|step| self.shift(cluster, request, step, false));
        (self.book.queue.requests[request].spread, cluster.roles.loosenings) = (spread, loosenings);
        steps
    }

    /// Counts a step as taken, or no longer, with no lease and no charge.
    fn shift(&mut self, cluster: &mut Cluster<N>, request: Slot, step: &Step<N>, arrives: bool) {
        let Waiting { subscription, ref portions, .. } = self.book.queue.requests[request];
        let shape = portions[step.portion].shape;
        for (part, overhead) in step.cut.parts() {
            cluster.shift(step.agent, subscription, part, arrives);
            self.book.count(&self.book.carried(request, shape, overhead), subscription, step.agent, arrives);
        }
        self.capacity.refresh(step.agent, &cluster.ledger, &mut self.book.sites);
    }
}

/// The agents that admit a unit. Best are those that need no new executor, then those with a reservation to draw
/// on, then the fullest. A new executor instead goes where the most units can share it.
fn best_fit_last<const N: usize>(judge: &Judge<'_, N>) -> Vec<Slot> {
    let rank = |agent: Slot| {
        let mut available = Stored::default();
        judge.available(agent, &mut available);
        let amounts = available.summed::<N>().0.into_iter().zip(judge.shape.unit.size.scalars.0);
        let units = amounts.filter(|&(_, each)| each > 0).map(|(free, each)| free as f64 / each as f64);
        let (units, is_ready) = (units.fold(f64::MAX, f64::min), judge.overhead(agent).is_none());
        ((is_ready, available.has_reservations()), if is_ready { -units } else { units }, agent)
    };
    let agents = judge.cluster.ledger.agents.ids::<AgentId>().map(Id::slot);
    let mut ranked = Vec::from_iter(agents.filter(|&agent| judge.admits(agent)).map(rank));
    ranked.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)).then(b.2.cmp(&a.2)));
    ranked.into_iter().map(|(.., agent)| agent).collect()
}
