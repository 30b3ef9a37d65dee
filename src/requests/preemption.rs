//! Which leases would have to end for a request to be placed.
//!
//! The plan is found by lifting leases off the real books and trying the request there, so that quota,
//! holds, constraints and reservations count exactly as in a pass. Everything is put back.

use std::mem::take;

use super::Requests;
use super::judge::Judge;
use super::placer::Heed;
use crate::cluster::{Cluster, Holding};
use crate::drf::Share;
use crate::resources::Vector;
use crate::store::{BitSet, Id, Slot};
use crate::{AgentId, LeaseId};

/// The agent that needs the fewest victims is chosen from the first so many that could be cleared.
const SAMPLE: usize = 32;

struct Planner<'a, const N: usize> {
    requests: &'a mut Requests<N>,
    cluster: &'a mut Cluster<N>,
    request: Slot,
    rules: &'a Rules,
    lifted: &'a mut Lifted,
}

/// Who may be a victim, and what counts as room.
struct Rules {
    role: Slot,
    priority: i32,
    /// Each node on the requester's line, and its share once the request is placed.
    shares: Vec<(Slot, Share)>,
    /// Whether the request stays within its role's guarantee.
    is_owed: bool,
    /// What binds the request in a pass.
    heed: Heed,
}

#[derive(Default)]
struct Lifted {
    leases: Vec<Slot>,
    set: BitSet,
    /// Where the search for an agent to clear goes on from.
    cursor: Slot,
}

/// The search for victims on other agents than the one to clear.
#[derive(Default)]
struct Elsewhere {
    leases: Option<Vec<Slot>>,
    tries: usize,
}

impl<const N: usize> Requests<N> {
    /// The leases to end, oldest first. None are needed if the request can be placed as things are.
    pub fn plan_preemption(&mut self, cluster: &mut Cluster<N>, request: Slot) -> Option<Vec<LeaseId>> {
        cluster.settle();
        self.book.reshape_if_due(cluster);
        let wanted = self.book.queue.requests[request].left() as usize;
        if !cluster.ledger.totals.whole.contains(&self.book.demand(request))
            || cluster.ledger.check_room(2 * wanted).is_err()
        {
            return None;
        }
        let (rules, mut lifted, loosenings) =
            (self.rules(cluster, request), Lifted::default(), cluster.roles.loosenings);
        // Trying units out moves the scans and the packer on, which would change where the next pass puts things.
        let (capacity, revived) = (take(&mut self.capacity), take(&mut self.book.shapes.revived));
        for agent in cluster.ledger.agents.ids::<AgentId>() {
            self.capacity.refresh(agent.slot(), &cluster.ledger, &mut self.book.sites);
        }
        let shapes = self.book.queue.requests[request].portions.iter().filter(|portion| portion.left > 0);
        let cursors = Vec::from_iter(
            shapes.map(|portion| (portion.shape, self.book.shapes.table[portion.shape].cursor)),
        );
        let cursor = self.book.cursor;
        let mut planner = Planner { requests: self, cluster, request, rules: &rules, lifted: &mut lifted };
        let victims = (planner.clear_for_all(wanted) && planner.fits_whole()).then(|| {
            planner.reprieve(0, Planner::fits_whole);
            planner.cluster.ledger.oldest_first(planner.lifted.leases.iter().copied())
        });
        planner.restore(0);
        (self.capacity, self.book.shapes.revived) = (capacity, revived);
        (cluster.roles.loosenings, self.book.cursor) = (loosenings, cursor);
        cursors.into_iter().for_each(|(shape, cursor)| self.book.shapes.table[shape].cursor = cursor);
        victims
    }

    fn rules(&self, cluster: &Cluster<N>, request: Slot) -> Rules {
        let (waiting, demand) =
            (&self.book.queue.requests[request], self.book.demand(request).resized::<N>());
        let (role, tree) = (cluster.frameworks.subscriptions[waiting.subscription].role, &cluster.roles.tree);
        let line = std::iter::successors(Some(tree.leaf(role)), |&node| tree.forest.parent(node));
        Rules {
            role,
            priority: waiting.priority,
            shares: line.map(|node| (node, share(cluster, node, &demand))).collect(),
            is_owed: cluster.roles.is_guaranteed(role, &demand),
            heed: waiting
                .tickets(request)
                .next()
                .map_or(Heed::QUOTA, |ticket| self.book.heed_for(cluster, ticket)),
        }
    }
}

fn share<const N: usize>(cluster: &Cluster<N>, node: Slot, more: &Vector<N>) -> Share {
    let forest = &cluster.roles.tree.forest;
    let held: [i64; N] = std::array::from_fn(|kind| forest.held(node)[kind].saturating_add(more.0[kind]));
    Share::dominant(&held, forest.totals(), forest.weight(node))
}

impl<const N: usize> Planner<'_, N> {
    /// Lifts victims for each unit in turn. Units that are confined to one domain try several.
    fn clear_for_all(&mut self, wanted: usize) -> bool {
        let mut shunned = BitSet::default();
        for _ in 0..SAMPLE {
            let (request, rules, lifted) = (self.request, self.rules, &mut *self.lifted);
            let steps = self.requests.try_out(self.cluster, request, |requests, cluster, shape, _| {
                let mut planner = Planner { requests, cluster, request, rules, lifted };
                planner.choose(shape, &shunned).or_else(|| {
                    planner.clear_an_agent(shape, &shunned).and_then(|()| planner.choose(shape, &shunned))
                })
            });
            let Some(first) = steps.first().filter(|_| steps.len() < wanted) else {
                return steps.len() == wanted;
            };
            self.restore(0);
            let shape = self.requests.book.queue.requests[request].portions[first.portion].shape;
            let judge = self.judge(shape, false);
            let Some(domain) = judge.confinement(first.agent) else { break };
            let agents = 0..self.cluster.ledger.agents.slots();
            agents
                .filter(|&agent| judge.confinement(agent) == Some(domain))
                .for_each(|agent| shunned.insert(agent));
        }
        false
    }

    fn choose(&mut self, shape: Slot, shunned: &BitSet) -> Option<super::choice::Candidate> {
        self.requests.choose(self.cluster, self.request, shape, self.rules.heed, None, &|agent| {
            !shunned.contains(agent)
        })
    }

    fn fits_whole(&mut self) -> bool {
        self.requests.plan_all(self.cluster, self.request, self.rules.heed).is_some()
    }

    fn fits(&self, shape: Slot, agent: Slot) -> bool {
        self.judge(shape, true).admits(agent)
    }

    fn judge(&self, shape: Slot, quota: bool) -> Judge<'_, N> {
        let book = &self.requests.book;
        book.judge(
            self.cluster,
            shape,
            book.asker(self.cluster, self.request, Heed { quota, ..self.rules.heed }),
        )
    }

    /// Lifts the fewest leases that it can find that let one more unit in somewhere.
    fn clear_an_agent(&mut self, shape: Slot, shunned: &BitSet) -> Option<()> {
        let (mark, slots, start) =
            (self.lifted.leases.len(), self.cluster.ledger.agents.slots(), self.lifted.cursor);
        let (mut plans, mut elsewhere) = (Vec::new(), Elsewhere::default());
        for agent in (start..slots).chain(0..start).filter(|&agent| !shunned.contains(agent)) {
            if self.clear(shape, agent, &mut elsewhere) {
                self.reprieve(mark, |planner| planner.fits(shape, agent));
                plans.push((agent, self.lifted.leases[mark..].to_vec()));
            }
            self.restore(mark);
            if plans.len() == SAMPLE {
                break;
            }
        }
        let highest =
            |leases: &[Slot]| leases.iter().map(|&lease| self.requests.book.leases.get(lease).priority).max();
        let (agent, victims) =
            plans.into_iter().min_by_key(|(_, victims)| (victims.len(), highest(victims)))?;
        self.lifted.cursor = agent;
        victims.into_iter().for_each(|lease| self.lift(lease));
        Some(())
    }

    /// Lifts victims until a unit fits one agent: those on it, and then any that quota or a constraint counts.
    fn clear(&mut self, shape: Slot, agent: Slot, elsewhere: &mut Elsewhere) -> bool {
        let (judge, record) = (self.judge(shape, false), &self.cluster.ledger.agents[agent]);
        if !record.active || judge.check_identity(record).is_err() || judge.capacity(agent).0 == 0 {
            return false;
        }
        let here = self.cheapest_first(self.cluster.ledger.by_agent.items(agent));
        if self.lift_until_it_fits(&here, shape, agent) {
            return true;
        }
        // Looking through the whole cluster is worth it for a few agents only.
        if !self.judge(shape, false).has_room(agent) || elsewhere.tries == SAMPLE {
            return false;
        }
        elsewhere.tries += 1;
        let everywhere = elsewhere.leases.get_or_insert_with(|| {
            self.cheapest_first(self.cluster.ledger.holdings.ids::<LeaseId>().map(Id::slot))
        });
        self.lift_until_it_fits(everywhere, shape, agent)
    }

    fn lift_until_it_fits(&mut self, leases: &[Slot], shape: Slot, agent: Slot) -> bool {
        for &lease in leases {
            if self.fits(shape, agent) {
                return true;
            }
            if !self.lifted.set.contains(lease) && self.could_help(lease, shape, agent) {
                self.lift(lease);
                if !self.is_fair(lease) {
                    self.restore(self.lifted.leases.len() - 1);
                }
            }
        }
        self.fits(shape, agent)
    }

    /// Lifting a lease that cannot help would only use up what its role can fairly lose.
    fn could_help(&self, lease: Slot, shape: Slot, agent: Slot) -> bool {
        let (book, holding) = (&self.requests.book, &self.cluster.ledger.holdings[lease]);
        let judge = self.judge(shape, false);
        if judge.check_conditions(agent).is_err() && book.leases.label(lease).is_some() {
            return true;
        }
        let mut wanted = judge.shape.unit.size.scalars.resized::<N>();
        judge
            .overhead(agent)
            .into_iter()
            .for_each(|executor| wanted.combine(&executor.size.scalars, i64::saturating_add));
        wanted.cut_to(&holding.resources.summed::<N>());
        let may_have_ports = !holding.resources.is_scalar();
        if judge.has_room(agent) {
            return judge.check_conditions(agent).is_ok() && !wanted.is_empty();
        }
        holding.agent == agent
            && (!wanted.is_empty() || may_have_ports || self.cluster.ledger.agents[agent].overdraft.is_some())
    }

    /// Whether a lease that has just been lifted may be a victim.
    fn is_fair(&self, lease: Slot) -> bool {
        let (cluster, rules) = (&*self.cluster, self.rules);
        let role = cluster.frameworks.subscriptions[cluster.ledger.holdings[lease].subscription].role;
        if role == rules.role {
            return self.requests.book.leases.get(lease).priority < rules.priority;
        }
        // Shares are compared where the two lines part, and only guarantees below that point are the victim's own.
        let forest = &cluster.roles.tree.forest;
        for node in std::iter::successors(Some(cluster.roles.tree.leaf(role)), |&node| forest.parent(node)) {
            let path = forest.owner(node);
            if cluster.roles.tree[path].node == node && !cluster.roles.has_its_guarantee(path) {
                return false;
            }
            if let Some(&(_, requester)) =
                rules.shares.iter().find(|(own, _)| forest.parent(*own) == forest.parent(node))
            {
                return rules.is_owed || share(cluster, node, &Vector::default()).compare(requester).is_ge();
            }
        }
        false
    }

    /// Puts back each lease lifted since `mark` that the request can do without, the dearest first.
    fn reprieve(&mut self, mark: usize, fits: impl Fn(&mut Self) -> bool) {
        let mut doomed = self.lifted.leases.split_off(mark);
        doomed = self.cheapest_first(doomed.into_iter());
        for &lease in doomed.iter().rev() {
            self.shift(lease, true);
            if !fits(self) {
                self.lift(lease);
            }
        }
    }

    /// The leases among `holdings`, lowest priority first and then newest.
    fn cheapest_first(&self, holdings: impl Iterator<Item = Slot>) -> Vec<Slot> {
        let table = &self.cluster.ledger.holdings;
        let mut leases = Vec::from_iter(holdings.filter_map(|slot| table.try_id::<LeaseId>(slot)));
        leases.sort_unstable_by_key(|&lease| {
            (self.requests.book.leases.get(lease.slot()).priority, table.age(lease))
        });
        leases.into_iter().map(Id::slot).collect()
    }

    fn lift(&mut self, lease: Slot) {
        self.shift(lease, false);
        self.lifted.leases.push(lease);
    }

    fn restore(&mut self, mark: usize) {
        self.lifted.leases.split_off(mark).into_iter().for_each(|lease| self.shift(lease, true));
    }

    fn shift(&mut self, lease: Slot, arrives: bool) {
        let Holding { agent, subscription, ref resources } = self.cluster.ledger.holdings[lease];
        let (resources, Requests { book, capacity, .. }) = (resources.clone(), &mut *self.requests);
        self.cluster.shift(agent, subscription, &resources, arrives);
        book.count(&book.leases.get(lease), subscription, agent, arrives);
        capacity.refresh(agent, &self.cluster.ledger, &mut book.sites);
        if arrives { self.lifted.set.remove(lease) } else { self.lifted.set.insert(lease) }
    }
}
