//! Recomputes the books from the agents' totals and the holdings alone, and compares.

use std::collections::HashMap;

use super::ledger::Totals;
use super::roles::Reservations;
use super::{Cluster, Subscription};
use crate::error::{Quoted, ensure};
use crate::limits::KINDS;
use crate::resources::Stored;
use crate::store::{Id, Slot};
use crate::{AgentId, Catalogue, FrameworkId, LeaseId, OfferId, Result, Scalars};

/// What a role's subtree should show.
#[derive(Default)]
struct Expected {
    held: Scalars,
    reservations: Reservations,
}

impl<const N: usize> Cluster<N> {
    pub fn audit(&self, catalogue: &Catalogue) -> Result<()> {
        self.audit_agents(catalogue)?;
        let mut expected = self.audit_subscriptions()?;
        for agent in self.ledger.agents.ids::<AgentId>() {
            for (owner, kind, amount) in self.ledger.agents[agent.slot()].total.reserved_scalars() {
                ensure!(
                    self.roles.tree.find(owner).is_some(),
                    Corrupt,
                    "the role {owner} has lost its reservation"
                );
                for role in
                    self.roles.tree.find(owner).into_iter().flat_map(|role| self.roles.tree.line(role))
                {
                    expected.entry(role).or_default().reservations.total.0[kind.index()] += amount;
                }
            }
        }
        let (kept, promised) = self.audit_roles(None, &mut expected)?;
        ensure!(kept == self.roles.kept.0, Corrupt, "what the guarantees keep is miscounted");
        ensure!(promised == self.roles.promised.0, Corrupt, "what the guarantees promise is miscounted");
        Ok(())
    }

    fn audit_agents(&self, catalogue: &Catalogue) -> Result<()> {
        let ledger = &self.ledger;
        let (mut totals, mut holdings) = (Totals::default(), 0);
        for id in ledger.agents.ids::<AgentId>() {
            let agent = &ledger.agents[id.slot()];
            let name = Quoted(&agent.name);
            let (mut held, mut parts, mut offers) = (Stored::<N>::default(), vec![&agent.free], 0);
            for slot in ledger.by_agent.items(id.slot()) {
                let holding = &ledger.holdings[slot];
                let is_offer = ledger.holdings.try_id::<OfferId>(slot).is_some();
                let is_live = is_offer || ledger.holdings.try_id::<LeaseId>(slot).is_some();
                ensure!(is_live && holding.agent == id.slot(), Corrupt, "agent {name} lists a stray holding");
                held.add(&holding.resources);
                parts.push(&holding.resources);
                offers += usize::from(is_offer);
                holdings += 1;
            }
            if let Some(unit) = catalogue.repeated_unit(&parts) {
                return Err(crate::error::error!(Corrupt, "{unit} of agent {name} is held twice"));
            }
            let balances = if agent.total.contains(&held) {
                agent.overdraft.is_none() && agent.total.beyond(&held) == agent.free
            } else {
                agent.overdraft.as_deref() == Some(&held) && agent.free.is_empty() && offers == 0
            };
            ensure!(balances, Corrupt, "what agent {name} has free and held is not its total");
            ensure!(agent.active || offers == 0, Corrupt, "the deactivated agent {name} has offers");
            totals.count(agent, |sum, amount| sum + amount);
        }
        ensure!(holdings == ledger.holdings.len(), Corrupt, "a holding is on no agent");
        let leases = ledger.holdings.ids::<LeaseId>().count();
        ensure!(leases == ledger.leases, Corrupt, "the leases are miscounted");
        let sums = |totals: &Totals| [totals.free, totals.whole, totals.unreserved, totals.booked];
        ensure!(sums(&totals) == sums(&ledger.totals), Corrupt, "the cluster's totals are not its agents'");
        Ok(())
    }

    /// Checks each framework's holdings, and adds them up by role.
    fn audit_subscriptions(&self) -> Result<HashMap<Slot, Expected>> {
        let (mut expected, mut holdings) = (HashMap::<Slot, Expected>::new(), 0);
        for id in self.frameworks.table.ids::<FrameworkId>() {
            let framework = &self.frameworks.table[id.slot()];
            let name = Quoted(&framework.name);
            for &slot in framework.subscriptions.values() {
                let Subscription { role, node, .. } = self.frameworks.subscriptions[slot];
                let mut held = Scalars([0; KINDS]);
                for holding in self.ledger.by_subscription.items(slot).map(|slot| &self.ledger.holdings[slot])
                {
                    ensure!(holding.subscription == slot, Corrupt, "framework {name} lists a stray holding");
                    held.add(&holding.resources.summed::<N>());
                    self.expect(role, &holding.resources, &mut expected);
                    holdings += 1;
                }
                let recorded = self.frameworks.forest.held(node);
                ensure!(held.0 == *recorded, Corrupt, "the share of framework {name} is not what it holds");
            }
        }
        ensure!(holdings == self.ledger.holdings.len(), Corrupt, "a holding has no framework");
        Ok(expected)
    }

    fn expect(&self, holder: Slot, resources: &Stored<N>, expected: &mut HashMap<Slot, Expected>) {
        for role in self.roles.tree.line(holder) {
            let Expected { held, reservations } = expected.entry(role).or_default();
            held.add(&resources.summed::<N>());
            for (owner, kind, amount) in resources.reserved_scalars() {
                reservations.held.0[kind.index()] += amount;
                if !owner.is_within(&self.roles.tree[role].role) {
                    reservations.borrowed.0[kind.index()] += amount;
                }
            }
        }
    }

    /// Checks the roles under `parent`, and returns what they keep and promise together.
    fn audit_roles(
        &self,
        parent: Option<Slot>,
        expected: &mut HashMap<Slot, Expected>,
    ) -> Result<([i64; KINDS], [i64; KINDS])> {
        let (mut kept, mut promised) = ([0; KINDS], [0; KINDS]);
        for role in self.roles.tree.children(parent) {
            let path = &self.roles.tree[role];
            let Expected { held, reservations } = expected.remove(&role).unwrap_or_default();
            let agrees = held == self.roles.held(role) && reservations == self.roles.reservations(role);
            ensure!(agrees, Corrupt, "what the role {} holds or has reserved is miscounted", path.role);

            let (below, promised_below) = self.audit_roles(Some(role), expected)?;
            let consumed = self.roles.consumed(role).0;
            for kind in 0..KINDS {
                let recorded = path.data.accounts.get(kind);
                let account = recorded.copied().unwrap_or_default();
                let slack = (account.guarantee.unwrap_or_default().0 - consumed[kind]).max(0) - below[kind];
                let agrees = recorded.is_none_or(|account| account.consumed == consumed[kind])
                    && (account.below, account.promised_below) == (below[kind], promised_below[kind])
                    && account.kept == below[kind] + slack.max(0);
                ensure!(agrees, Corrupt, "the quota of the role {} is miscounted", path.role);
                kept[kind] += account.kept;
                promised[kind] += account.promised();
            }
        }
        Ok((kept, promised))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ErrorKind, Fairness, Quota, Role};

    /// One agent with one lease, all in slot 0, held under a role with a guarantee.
    fn books() -> Result<(Cluster<4>, Catalogue)> {
        let (mut cluster, mut catalogue) = (Cluster::new(Fairness::Unreserved), Catalogue::default());
        let (role, total) = (Role::new("web")?, catalogue.parse("cpus:4;cpus(web):2;ports:[80-81]")?);
        let quota = Quota { guarantee: catalogue.parse_bounds("cpus:5")?, ..Quota::default() };
        cluster.roles.set_quota(&role, &quota, &catalogue)?;
        cluster.frameworks.add("f", &[role], &mut cluster.roles)?;
        cluster.ledger.add_agent("a")?;
        cluster.set_total(0, total.resized(), Stored::default());
        let holding = cluster.adopt(0, 0, catalogue.parse("cpus:1;ports:[80]")?.resized());
        cluster.ledger.lease(holding);
        Ok((cluster, catalogue))
    }

    #[test]
    fn the_audit_names_each_kind_of_damage() -> Result<()> {
        type Damage = fn(&mut Cluster<4>);
        let damages: [(Damage, &str); 6] = [
            (|cluster| cluster.ledger.agents[0].free.scalars.0[0] -= 1, "is not its total"),
            (|cluster| cluster.ledger.agents[0].free = cluster.ledger.agents[0].total.clone(), "held twice"),
            (|cluster| cluster.ledger.totals.free.0[0] += 1, "the cluster's totals"),
            (|cluster| cluster.frameworks.forest.shift(0, &[1], false), "the share of framework"),
            (|cluster| cluster.roles.tree.forest.shift(0, &[1], false), "the role web holds"),
            (|cluster| cluster.roles.kept.0[0] += 1, "the guarantees keep"),
        ];
        for (damage, expected) in damages {
            let (mut cluster, catalogue) = books()?;
            cluster.audit(&catalogue)?;
            damage(&mut cluster);
            let error = cluster.audit(&catalogue).unwrap_err();
            assert!(error.kind() == ErrorKind::Corrupt && error.message().contains(expected), "{error}");
        }
        Ok(())
    }
}
