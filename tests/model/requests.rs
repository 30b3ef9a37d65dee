//! The reference's commands for requests, apart from those in which the allocator has a choice.

use std::collections::BTreeMap;

use crate::bag::{Bag, Name, repeats_a_unit};
use crate::commands::{Answers, NOTHING, require};
use crate::constraints::Rule;
use crate::fitting::{carve, take};
use crate::state::{Holding, Reference, Request, Terms};
use crate::sums::Sums;

pub type Options = BTreeMap<Name, Name>;

fn list(text: Option<&Name>) -> Vec<Name> {
    text.map_or(Vec::new(), |text| text.split(',').collect())
}

pub fn attributes(text: Name) -> BTreeMap<Name, Name> {
    text.split(';').filter_map(|part| part.split_once(':')).collect()
}

pub fn terms(options: &Options) -> Terms {
    Terms {
        priority: options.get("priority").map_or(0, |priority| priority.parse().unwrap()),
        tags: list(options.get("tags")),
        rules: Vec::from_iter(options.get("where").map(|text| Rule::parse(text))),
        overhead: options.get("overhead") == Some(&"yes"),
    }
}

/// Near-equal parts of `total`, the largest first.
fn split(total: &Bag, count: i128) -> Option<Vec<Bag>> {
    require(total.units.is_empty())?;
    let part = |index: i128| {
        let mut part = Bag::default();
        for (&pool, &amount) in &total.scalars {
            let step = if amount % 1000 == 0 { 1000 } else { 1 };
            part.put(pool, (amount / step + count - 1 - index) / count * step);
        }
        (part.scalars.len() == total.scalars.len()).then_some(part)
    };
    (0..count).map(part).collect()
}

impl Reference {
    /// Gives `None` for any other command.
    pub fn request_command(&mut self, words: &[Name], options: &Options) -> Option<Answers> {
        let number = |word: Name| word.parse::<u64>().unwrap();
        let done = match *words {
            ["request", framework, role, size, ..] => {
                return Some(self.request(framework, role, Bag::parse(size), options));
            }
            ["report", agent, free, ..] => return Some(self.report(agent, Bag::parse(free), options)),
            ["framework", "roles", name, roles] => return Some(self.set_roles(name, list(Some(&roles)))),
            ["cancel", request] | ["recount", request, "0"] => {
                self.requests.remove(&number(request)).map(drop)
            }
            ["recount", request, count] => {
                let request = self.requests.get_mut(&number(request)).filter(|request| !request.split);
                request.map(|request| request.units = vec![request.units[0].clone(); count.parse().unwrap()])
            }
            ["prioritise", request, priority] => {
                let request = self.requests.get_mut(&number(request));
                request.map(|request| request.terms.priority = priority.parse().unwrap())
            }
            ["resize", lease, size] => self.resize(number(lease), &Bag::parse(size)),
            ["agent", "attrs", name, text] => {
                self.agents.get_mut(name).map(|agent| agent.attributes = attributes(text))
            }
            ["framework", "tags", name, ref tags @ ..] => {
                let is_idle = self.leases.values().all(|lease| lease.parties.framework != name);
                let framework = self.frameworks.get_mut(name).filter(|_| is_idle);
                framework.map(|framework| framework.tags = list(tags.first()))
            }
            ["constrain", name, tag, ref rule @ ..] => self.frameworks.get_mut(name).map(|framework| {
                framework.registered.remove(tag);
                framework.registered.extend(rule.first().map(|rule| (tag, Rule::parse(rule))));
            }),
            _ => return None,
        };
        Some(done.and(NOTHING))
    }

    fn request(&mut self, framework: Name, role: Name, size: Bag, options: &Options) -> Answers {
        let number = |key| options.get(key).map(|text| text.parse::<usize>().unwrap());
        let (count, ports) = (number("count").or(number("split")).unwrap_or(1), number("ports").unwrap_or(0));
        require(self.frameworks.get(framework)?.roles.contains_key(role) && count > 0)?;
        require((ports > 0 || !size.is_empty()) && size.pools().all(|pool| pool.1.is_none()))?;
        let is_split = options.contains_key("split");
        let request = Request {
            framework,
            role,
            units: if is_split { split(&size, count as i128)? } else { vec![size; count] },
            split: is_split,
            ports,
            agent: options.get("agent").copied(),
            prefer: list(options.get("prefer")),
            avoid: list(options.get("avoid")),
            matching: options.get("match").unwrap_or(&""),
            terms: terms(options),
            overhead: Bag::parse(options.get("overhead").unwrap_or(&"")),
            gang: options.get("gang") == Some(&"yes"),
            waits: options.get("unplaced") != Some(&"reject"),
        };
        self.requests_made += 1;
        self.requests.insert(self.requests_made, request);
        Some(vec![format!("request {}", self.requests_made)])
    }

    fn resize(&mut self, number: u64, size: &Bag) -> Option<()> {
        require(!size.is_empty() && size.pools().all(|pool| pool.1.is_none()))?;
        let Holding { parties, ref resources, .. } = *self.leases.get(&number)?;
        let kept = take(resources, parties.role, size);
        let more = size.minus(&kept.moved_to(None));
        let growth = carve(&self.available(parties.agent), parties.role, &more, 0)?;
        require(more.is_empty() || self.agents[parties.agent].active)?;
        require(self.is_within_quota(&Sums::of(self), parties.role, &growth))?;
        self.coverage.note("lease grown", !more.is_empty());
        self.leases.get_mut(&number)?.resources = Bag::sum([&kept, &growth]);
        Some(())
    }

    fn report(&mut self, agent: Name, free: Bag, options: &Options) -> Answers {
        let is_here = |lease: &&Holding| lease.parties.agent == agent;
        let started: Vec<&Holding> = match list(options.get("started"))[..] {
            ["all"] => self.leases.values().filter(is_here).collect(),
            ref numbers => {
                let lease = |number: &Name| self.leases.get(&number.parse().unwrap()).filter(is_here);
                numbers.iter().map(lease).collect::<Option<_>>()?
            }
        };
        let parts = started.iter().map(|lease| &lease.resources).chain([&free]);
        require(!repeats_a_unit(parts.clone()))?;
        self.update_agent(agent, Bag::sum(parts))
    }

    fn set_roles(&mut self, name: Name, roles: Vec<Name>) -> Answers {
        let is_left = |framework: Name, role: Name| framework == name && !roles.contains(&role);
        require(!self.leases.values().any(|lease| is_left(lease.parties.framework, lease.parties.role)))?;
        require(!self.requests.values().any(|request| is_left(request.framework, request.role)))?;
        let subscriptions = &mut self.frameworks.get_mut(name)?.roles;
        subscriptions.retain(|role, _| roles.contains(role));
        roles.iter().for_each(|role| _ = subscriptions.entry(role).or_default());
        self.drop_idle_charges();
        Some(self.forget(|parties| is_left(parties.framework, parties.role)))
    }
}
