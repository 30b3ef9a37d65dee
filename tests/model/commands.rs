//! The reference's commands. Each gives its answers, or `None` if it is refused.

use std::collections::{BTreeMap, BTreeSet};

use crate::bag::{Bag, Name, fixed, repeats_a_unit};
use crate::requests::{Options, attributes, terms};
use crate::state::{
    Agent, Amounts, Config, Filter, Framework, Holding, Parties, Quota, Reference, Subscription, Terms,
    is_open_to, is_within, lineage, on, parent,
};

pub type Answers = Option<Vec<String>>;

pub const NOTHING: Answers = Some(Vec::new());

pub fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

impl Reference {
    /// Runs a well-formed line that has no quotes.
    pub fn run(&mut self, line: Name) -> Vec<String> {
        let options: Options = line.split(' ').filter_map(|word| word.split_once('=')).collect();
        let mut words: Vec<Name> = line.split(' ').collect();
        let answers = self.request_command(&words, &options).unwrap_or_else(|| {
            words.retain(|word| !word.contains('='));
            self.dispatch(&words, &options)
        });
        self.coverage.note("refused", answers.is_none());
        answers.unwrap_or_else(|| vec!["error".to_owned()])
    }

    fn dispatch(&mut self, words: &[Name], options: &Options) -> Answers {
        let option = |name: &str| options.get(name).copied();
        let refuse_ms = option("refuse").map_or(0, |seconds| fixed(seconds, 3));
        let takes_offers = option("offers") != Some("no");
        match *words {
            ["config"] => self.configure(option),
            ["agent", "add", name, total] => {
                self.add_agent(name, Bag::parse(total), option("attrs").unwrap_or(""))
            }
            ["agent", "update", name, total] => self.update_agent(name, Bag::parse(total)),
            ["agent", "remove", name] => {
                self.agents.remove(name)?;
                Some(self.forget(|parties| parties.agent == name))
            }
            ["agent", verb, name] => {
                self.agents.get_mut(name)?.active = verb == "activate";
                Some(self.rescind(|offer| verb == "deactivate" && offer.parties.agent == name))
            }
            ["framework", "add", name, roles] => self.add_framework(name, roles, takes_offers),
            ["framework", "update", name] => {
                self.frameworks.get_mut(name)?.takes_offers = takes_offers;
                NOTHING
            }
            ["framework", "remove", name] => self.remove_framework(name),
            ["framework", verb, name] => {
                self.frameworks.get_mut(name)?.active = verb == "activate";
                let stops = |parties: Parties| verb == "deactivate" && parties.framework == name;
                self.filters.retain(|filter| !stops(filter.parties));
                Some(self.rescind(|offer| stops(offer.parties)))
            }
            ["suppress", name, ref role @ ..] => self.suppress(name, role.first().copied(), true),
            ["revive", name, ref role @ ..] => self.suppress(name, role.first().copied(), false),
            ["weight", role, weight] => {
                self.weights.insert(role, Some(fixed(weight, 6)).filter(|&weight| weight > 0)?);
                NOTHING
            }
            ["quota", role] => {
                let [guarantee, limit] = ["guarantee", "limit"].map(|name| bounds(option(name)));
                self.set_quota(role, Quota { guarantee, limit })
            }
            ["reserve", agent, reserved] => self.reserve(agent, Bag::parse(reserved), true),
            ["unreserve", agent, reserved] => self.reserve(agent, Bag::parse(reserved), false),
            ["adopt", framework, role, agent, resources] => {
                self.adopt(Parties { framework, role, agent }, Bag::parse(resources), &terms(options))
            }
            ["offer"] => Some(self.cycle()),
            ["accept", which, ref parts @ ..] => self.accept(which, parts, refuse_ms),
            ["decline", which] => {
                for number in select(&self.offers, which)? {
                    let offer = self.offers.remove(&number)?;
                    self.give_back(offer.parties, offer.resources, refuse_ms);
                }
                NOTHING
            }
            ["release", which] => {
                select(&self.leases, which)?.iter().for_each(|number| _ = self.leases.remove(number));
                NOTHING
            }
            ["tick", seconds] => Some(self.tick(fixed(seconds, 3))),
            _ => panic!("the reference does not know {words:?}"),
        }
    }

    fn configure(&mut self, option: impl Fn(&str) -> Option<Name>) -> Answers {
        self.config = Config {
            count_reserved: option("fairness") == Some("all"),
            exclude: option("exclude").map_or(Vec::new(), |kinds| kinds.split(',').collect()),
            min_offer: option("min-offer").map(|text| text.split('|').map(Bag::parse).collect()),
            timeout_ms: option("offer-timeout").map(|seconds| fixed(seconds, 3)),
            has_holds: option("patience").is_some_and(|seconds| fixed(seconds, 0) < 60),
        };
        self.shuffle = option("shuffle").map(|seed| seed.parse().unwrap());
        NOTHING
    }

    fn add_agent(&mut self, name: Name, total: Bag, labels: Name) -> Answers {
        require(!self.agents.contains_key(name) && !repeats_a_unit([&total]))?;
        self.agents_made += 1;
        let (serial, attributes) = (self.agents_made, attributes(labels));
        self.agents.insert(name, Agent { serial, active: true, total, attributes, ..Agent::default() });
        NOTHING
    }

    pub fn update_agent(&mut self, name: Name, total: Bag) -> Answers {
        require(!repeats_a_unit([&total]))?;
        let fits = total.contains(&self.held_on(name));
        self.agents.get_mut(name)?.total = total;
        self.coverage.note("overdrawn", self.is_overdrawn(name));
        Some(self.rescind(|offer| !fits && offer.parties.agent == name))
    }

    fn reserve(&mut self, agent: Name, reserved: Bag, reserving: bool) -> Answers {
        require(self.agents.contains_key(agent) && reserved.pools().all(|pool| pool.1.is_some()))?;
        let unreserved = reserved.moved_to(None);
        let (from, to) = if reserving { (&unreserved, &reserved) } else { (&reserved, &unreserved) };
        require(self.available(agent).contains(from) && !repeats_a_unit([&reserved]))?;
        let total = &mut self.agents.get_mut(agent)?.total;
        *total = Bag::sum([&total.minus(from), to]);
        NOTHING
    }

    fn add_framework(&mut self, name: Name, roles: Name, takes_offers: bool) -> Answers {
        require(!self.frameworks.contains_key(name))?;
        let roles = roles.split(',').map(|role| (role, Subscription::default())).collect();
        self.frameworks.insert(name, Framework { active: true, takes_offers, roles, ..Framework::default() });
        NOTHING
    }

    fn remove_framework(&mut self, name: Name) -> Answers {
        self.frameworks.remove(name)?;
        self.requests.retain(|_, request| request.framework != name);
        self.drop_idle_charges();
        Some(self.forget(|parties| parties.framework == name))
    }

    /// Charges end when their role leaves the tree.
    pub fn drop_idle_charges(&mut self) {
        let (clients, before) = (BTreeSet::from_iter(self.clients()), self.own_charges.len());
        self.own_charges.retain(|role, _| clients.contains(role));
        self.charges.retain(|role, _| clients.iter().any(|client| is_within(client, role)));
        self.coverage.note("role left", self.own_charges.len() < before);
    }

    fn suppress(&mut self, name: Name, only: Option<Name>, suppressed: bool) -> Answers {
        let roles = &mut self.frameworks.get_mut(name)?.roles;
        require(only.is_none_or(|role| roles.contains_key(role)))?;
        for (&role, subscription) in
            roles.iter_mut().filter(|(role, _)| only.is_none_or(|only| only == **role))
        {
            subscription.suppressed = suppressed;
            self.filters.retain(|filter| {
                suppressed || (filter.parties.framework, filter.parties.role) != (name, role)
            });
        }
        NOTHING
    }

    fn set_quota(&mut self, role: Name, quota: Quota) -> Answers {
        let mut quotas = self.quotas.clone();
        lineage(role).for_each(|ancestor| _ = quotas.entry(ancestor).or_default());
        quotas.insert(role, quota);
        for (role, quota) in &quotas {
            for (kind, &bound) in quota.guarantee.iter().chain(&quota.limit) {
                require(promised(&quotas, role, kind) <= bound)?;
            }
        }
        self.quotas = quotas;
        NOTHING
    }

    fn adopt(&mut self, parties: Parties, resources: Bag, terms: &Terms) -> Answers {
        let Parties { framework, role, agent } = parties;
        require(self.frameworks.get(framework)?.roles.contains_key(role) && self.agents.contains_key(agent))?;
        require(!resources.is_empty() && resources.pools().all(|pool| is_open_to(role, pool.1)))?;
        require(!repeats_a_unit(on(self.leases.values(), agent).chain([&resources])))?;

        let here = self.offers.iter().filter(|(_, offer)| offer.parties.agent == agent);
        let mut numbers: Vec<u64> = here.map(|(&number, _)| number).collect();
        self.offers.retain(|_, offer| {
            offer.parties.agent != agent || !repeats_a_unit([&offer.resources, &resources])
        });
        for number in &numbers {
            let lacking = resources.minus(&self.free(agent));
            if self.offers.get(number).is_some_and(|offer| offer.resources.overlaps(&lacking)) {
                self.offers.remove(number);
            }
        }
        if !self.free(agent).contains(&resources) {
            self.offers.retain(|_, offer| offer.parties.agent != agent);
            self.coverage.note("overdrawn", true);
        }
        numbers.retain(|number| !self.offers.contains_key(number));
        self.coverage.note("rescinded for adoption", !numbers.is_empty());
        self.charge(parties);
        let rescinded = numbers.iter().map(|number| format!("rescind {number}"));
        Some(
            rescinded
                .chain([self.lease(parties, resources, self.with_registered(framework, terms))])
                .collect(),
        )
    }

    fn accept(&mut self, which: Name, parts: &[Name], refuse_ms: i128) -> Answers {
        let (parts, mut answers) = (Vec::from_iter(parts.iter().map(|part| Bag::parse(part))), Vec::new());
        for number in select(&self.offers, which)? {
            require(!parts.iter().any(Bag::is_empty))?;
            let Holding { parties, resources: mut rest, .. } = self.offers[&number].clone();
            let mut taken = Vec::new();
            for part in if parts.is_empty() { vec![rest.clone()] } else { parts.clone() } {
                if rest.contains(&part) {
                    rest = rest.minus(&part);
                    taken.push(part);
                } else {
                    require(which == "all")?;
                }
            }
            self.offers.remove(&number);
            answers.extend(taken.into_iter().map(|part| self.lease(parties, part, Terms::default())));
            self.give_back(parties, rest, refuse_ms);
        }
        Some(answers)
    }

    fn lease(&mut self, parties: Parties, resources: Bag, terms: Terms) -> String {
        self.leases_made += 1;
        self.leases.insert(self.leases_made, Holding { parties, resources, since_ms: self.now_ms, terms });
        format!("lease {}", self.leases_made)
    }

    fn give_back(&mut self, parties: Parties, resources: Bag, refuse_ms: i128) {
        if refuse_ms > 0 && !resources.is_empty() {
            self.filters.push(Filter { parties, resources, until_ms: self.now_ms + refuse_ms });
        }
    }

    fn tick(&mut self, elapsed_ms: i128) -> Vec<String> {
        self.now_ms += elapsed_ms;
        let (now, timeout) = (self.now_ms, self.config.timeout_ms);
        self.filters.retain(|filter| filter.until_ms > now);
        let expired = self.rescind(|offer| timeout.is_some_and(|timeout| now - offer.since_ms >= timeout));
        self.coverage.note("timed out", !expired.is_empty());
        expired
    }

    fn rescind(&mut self, ends: impl Fn(&Holding) -> bool) -> Vec<String> {
        end(&mut self.offers, "rescind", ends)
    }

    pub fn forget(&mut self, is_gone: impl Fn(Parties) -> bool) -> Vec<String> {
        self.filters.retain(|filter| !is_gone(filter.parties));
        let ends = |holding: &Holding| is_gone(holding.parties);
        [self.rescind(ends), end(&mut self.leases, "lost", ends)].concat()
    }
}

fn end(open: &mut BTreeMap<u64, Holding>, verb: &str, ends: impl Fn(&Holding) -> bool) -> Vec<String> {
    let ended = open.iter().filter(|(_, holding)| ends(holding));
    let answers = ended.map(|(number, _)| format!("{verb} {number}")).collect();
    open.retain(|_, holding| !ends(holding));
    answers
}

fn select(open: &BTreeMap<u64, Holding>, which: Name) -> Option<Vec<u64>> {
    match which.parse() {
        Ok(number) => open.contains_key(&number).then(|| vec![number]),
        Err(_) => Some(open.keys().copied().collect()),
    }
}

fn bounds(text: Option<Name>) -> Amounts {
    let parts = text.unwrap_or_default().split(';').filter_map(|part| part.split_once(':'));
    parts.map(|(kind, amount)| (kind, fixed(amount, 3))).collect()
}

/// `quotas` has an entry for every ancestor of each of its roles.
fn promised(quotas: &BTreeMap<Name, Quota>, role: Name, kind: Name) -> i128 {
    let children = quotas.keys().filter(|child| parent(child) == Some(role));
    let below: i128 = children.map(|child| promised(quotas, child, kind)).sum();
    below.max(quotas[role].guarantee.get(kind).copied().unwrap_or(0))
}
