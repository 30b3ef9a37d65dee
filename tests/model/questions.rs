//! Checks the answers to `why` and `preempt`, by ending leases in the reference's books and searching.

use std::mem::take;

use crate::bag::{Bag, Name};
use crate::standing::{Verdict, ensure};
use crate::state::{Holding, Reference, Request, is_within, lineage};
use crate::sums::Sums;

impl Reference {
    pub fn check_explanation(&mut self, request: &Request, answer: &str) -> Verdict {
        let never = answer.starts_with("never ");
        ensure!(never || answer.starts_with("waiting "), "`{answer}` explains nothing");
        self.coverage.note(if never { "never fits" } else { "fits later" }, true);
        if !never {
            return Ok(());
        }
        let (leases, offers) = (self.leases.clone(), take(&mut self.offers));
        let survivors: [fn(&Holding) -> bool; 3] = [|_| true, |lease| lease.terms.overhead, |_| false];
        let fits = survivors.into_iter().any(|survives| {
            self.leases.retain(|_, lease| survives(lease));
            let next = if request.gang { &request.units[..] } else { &request.units[..1] };
            self.fits_whole(&Request { units: next.to_vec(), ..request.clone() }) == Some(true)
        });
        (self.leases, self.offers) = (leases, offers);
        ensure!(!fits, "`{answer}` is said of a request that could fit");
        Ok(())
    }

    pub fn check_plan(&mut self, request: &Request, answers: &[String]) -> Verdict {
        let (before, mut victims) = (Sums::of(self), Vec::new());
        for answer in answers {
            let number = answer.trim_start_matches("victim ").parse()?;
            victims.push(self.leases.remove_entry(&number).ok_or("a victim is no lease")?);
        }
        ensure!(victims.is_empty() || self.fits_whole(request) != Some(false), "the plan is not enough");
        for (number, victim) in &victims {
            self.leases.insert(*number, victim.clone());
            ensure!(
                self.holder.is_some() || !self.must_fit_whole(request),
                "the plan could spare lease {number}"
            );
            self.leases.remove(number);
            ensure!(self.is_fair(&before, request, victim), "lease {number} may not be a victim");
            let is_own = victim.parties.role == request.role;
            self.coverage.note(if is_own { "victim in the role" } else { "victim in another role" }, true);
        }
        self.leases.extend(victims);
        Ok(())
    }

    /// All the victims have been taken off the books.
    fn is_fair(&mut self, before: &Sums, request: &Request, victim: &Holding) -> bool {
        let (own, theirs) = (request.role, victim.parties.role);
        if own == theirs {
            return victim.terms.priority < request.terms.priority;
        }
        // What may come out of a reservation need not count toward the requester's share.
        let (demand, mut counted) = (Bag::sum(&request.units), Bag::sum(&request.units));
        let is_reserved =
            |kind: Name| lineage(own).any(|role| before.roles[role].reserved.contains_key(kind));
        counted.scalars.retain(|pool, _| self.config.count_reserved || !is_reserved(pool.0));
        let placed =
            Holding { parties: request.on(victim.parties.agent), resources: counted, ..victim.clone() };
        self.leases.insert(0, placed);
        let after = Sums::of(self);
        self.leases.remove(&0);

        let apart = |role: Name, other: Name| lineage(role).filter(move |top| !is_within(other, top));
        let keeps_its_guarantee = |role: Name| {
            let mut guarantee = self.quotas.get(role).into_iter().flat_map(|quota| &quota.guarantee);
            guarantee.all(|(kind, least)| after.roles[role].consumed.get(kind).unwrap_or(&0) >= least)
        };
        let is_owed = demand.scalars.iter().any(|(pool, &amount)| amount <= before.claim(own, pool.0));
        let share = |role, other| match apart(role, other).last() {
            Some(branch) => after.role_share(self, branch),
            None => after.own_share(self, role),
        };
        apart(theirs, own).all(keeps_its_guarantee) && (is_owed || share(theirs, own) >= share(own, theirs))
    }
}
