//! Short scenarios through the allocator's Rust API.

use std::fmt::Debug;
use std::time::Duration;

use fairlot::ErrorKind::{self, Conflict, Insufficient, Invalid, Limit, Unknown};
use fairlot::{
    AgentId, Allocator, Catalogue, Config, Event, FrameworkId, LeaseId, OfferId, Quota, ResourcesView,
    Result, Role, RoleId, limits,
};

const MOST: &str = "9223372036854775.807";

/// An allocator that takes and gives resources as text.
#[derive(Default)]
struct Host(Allocator);

impl Host {
    /// One framework, `web`, and one agent, `n1`.
    fn with(total: &str) -> (Self, FrameworkId, AgentId) {
        let mut host = Self::default();
        let (framework, agent) = (host.framework("web"), host.agent("n1", total).unwrap());
        (host, framework, agent)
    }

    /// Adds a framework in the role of the same name.
    fn framework(&mut self, name: &str) -> FrameworkId {
        self.0.add_framework(name, &[role(name)]).unwrap()
    }

    fn agent(&mut self, name: &str, total: &str) -> Result<AgentId> {
        let total = self.0.parse(total)?;
        self.0.add_agent(name, &total)
    }

    fn update(&mut self, agent: AgentId, total: &str) -> Result<Vec<Event>> {
        let total = self.0.parse(total)?;
        self.0.update_agent(agent, &total)
    }

    fn quota(&mut self, path: &str, guarantee: &str, limit: &str) -> Result<()> {
        let quota = Quota { guarantee: self.0.parse_bounds(guarantee)?, limit: self.0.parse_bounds(limit)? };
        self.0.set_quota(&role(path), &quota)
    }

    fn adopt(&mut self, framework: FrameworkId, agent: AgentId, text: &str) -> Result<LeaseId> {
        let (path, resources) = (role(self.0.framework_name(framework)?), self.0.parse(text)?);
        self.0.adopt(framework, &path, agent, &resources).map(|(lease, _)| lease)
    }

    /// Runs a cycle that must make just the offers described.
    #[track_caller]
    fn offers<const N: usize>(&mut self, expected: [&str; N]) -> [OfferId; N] {
        let mut offers = Vec::new();
        self.0.make_offers(&mut offers);
        let held = offers.iter().map(|&id| self.0.offer(id).unwrap());
        assert_eq!(
            Vec::from_iter(held.map(|held| format!("{} {}", held.role, self.text(held.resources)))),
            expected
        );
        offers.try_into().unwrap()
    }

    fn accept(&mut self, offer: OfferId, parts: &[&str]) -> Result<Vec<LeaseId>> {
        let parts = parts.iter().map(|part| self.0.parse(part)).collect::<Result<Vec<_>>>()?;
        let mut leases = Vec::new();
        self.0.accept(offer, &parts, Duration::ZERO, &mut leases).map(|()| leases)
    }

    fn free(&self, agent: AgentId) -> String {
        self.text(&self.0.agent_standing(agent).unwrap().free)
    }

    fn text(&self, resources: &ResourcesView) -> String {
        self.0.catalogue().display(resources).to_string()
    }

    fn standing(&self) -> impl PartialEq + Debug + use<> {
        self.0.audit().unwrap();
        let agents = Vec::from_iter(self.0.agents().into_iter().map(|id| self.0.agent_standing(id)));
        let frameworks =
            Vec::from_iter(self.0.frameworks().into_iter().map(|id| self.0.framework_standing(id)));
        let roles = Vec::from_iter(self.0.roles().iter().map(|role| self.0.role_standing(role)));
        (self.0.cluster_standing(), agents, frameworks, roles, self.0.time())
    }

    /// Checks that a call is refused and changes nothing.
    #[track_caller]
    fn refuses<T: Debug>(&mut self, kind: ErrorKind, call: impl FnOnce(&mut Self) -> Result<T>) {
        let before = self.standing();
        let error = call(self).unwrap_err();
        assert_eq!(error.kind(), kind, "{error}");
        assert_eq!(self.standing(), before);
    }
}

fn role(path: &str) -> Role {
    path.parse().unwrap()
}

fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

fn config(change: impl FnOnce(&mut Config)) -> Config {
    let mut config = Config::default();
    change(&mut config);
    config
}

#[test]
fn an_ended_offer_or_lease_stays_unknown_when_its_place_is_taken() {
    let (mut host, ..) = Host::with("cpus:4");
    let [offer] = host.offers(["web cpus:4"]);
    let lease = host.accept(offer, &[]).unwrap()[0];
    host.refuses(Unknown, |host| host.accept(offer, &[]));
    host.0.release(lease).unwrap();
    let [next] = host.offers(["web cpus:4"]);
    host.refuses(Unknown, |host| host.0.decline(offer, seconds(1)));
    host.accept(next, &[]).unwrap();
    host.refuses(Unknown, |host| host.0.release(lease));
}

#[test]
fn a_removed_agent_or_framework_stays_unknown_when_its_name_returns() {
    let (mut host, framework, agent) = Host::with("cpus:4");
    host.0.remove_agent(agent).unwrap();
    host.0.remove_framework(framework).unwrap();
    let (new_framework, new_agent) = (host.framework("web"), host.agent("n1", "cpus:4").unwrap());
    host.refuses(Unknown, |host| host.0.remove_agent(agent));
    host.refuses(Unknown, |host| host.0.set_agent_active(agent, false));
    host.refuses(Unknown, |host| host.update(agent, "cpus:1"));
    host.refuses(Unknown, |host| host.adopt(new_framework, agent, "cpus:1"));
    host.refuses(Unknown, |host| host.adopt(framework, new_agent, "cpus:1"));
    host.refuses(Unknown, |host| host.0.remove_framework(framework));
    host.refuses(Unknown, |host| host.0.suppress(framework, None));
}

#[test]
fn an_id_of_another_type_finds_nothing() {
    let (mut host, framework, agent) = Host::with("cpus:4");
    let lease = host.adopt(framework, agent, "cpus:1").unwrap();
    let [offer] = host.offers(["web cpus:3"]);
    let role = host.0.offer(offer).unwrap().role_id;
    for (own, raw) in [agent.raw(), framework.raw(), offer.raw(), lease.raw(), role.raw(), 0, u64::MAX]
        .into_iter()
        .enumerate()
    {
        let found = [
            host.0.agent_standing(AgentId::from_raw(raw)).is_ok(),
            host.0.framework_standing(FrameworkId::from_raw(raw)).is_ok(),
            host.0.offer(OfferId::from_raw(raw)).is_ok(),
            host.0.lease(LeaseId::from_raw(raw)).is_ok(),
            host.0.role_path(RoleId::from_raw(raw)).is_ok(),
        ];
        assert_eq!(found, std::array::from_fn(|index| index == own));
    }
}

#[test]
fn kinds_that_the_catalogue_lacks_are_refused() {
    let (mut host, framework, agent) = Host::with("cpus:4");
    let [offer] = host.offers(["web cpus:4"]);
    let mut other = Catalogue::default();
    other.parse("a:1;b:1;c:1;d:1;e:1;f:1").unwrap();
    for text in ["b:1", "a:1;f:1", "f(web):1", "ports:[1-2]", "vlans:[1-2]", "disks:{sda}"] {
        let foreign = [other.parse(text).unwrap()];
        host.refuses(Unknown, |host| host.0.add_agent("n2", &foreign[0]));
        host.refuses(Unknown, |host| host.0.update_agent(agent, &foreign[0]));
        host.refuses(Unknown, |host| host.0.reserve(agent, &foreign[0]));
        host.refuses(Unknown, |host| host.0.adopt(framework, &role("web"), agent, &foreign[0]));
        host.refuses(Insufficient, |host| host.0.accept(offer, &foreign, seconds(1), &mut Vec::new()));
    }
    let quota = Quota { guarantee: other.parse_bounds("f:1").unwrap(), ..Quota::default() };
    host.refuses(Unknown, |host| host.0.set_quota(&role("web"), &quota));
}

#[test]
fn totals_may_reach_the_largest_amount_but_not_pass_it() {
    let (mut host, _, agent) = Host::with(&format!("mem:{MOST}"));
    let small = host.agent("n2", "cpus:1").unwrap();
    host.refuses(Limit, |host| host.agent("n3", "mem:0.001"));
    host.refuses(Limit, |host| host.agent("n3", "mem(web):0.001"));
    host.refuses(Limit, |host| host.agent("n3", "mem:3e4294967298"));
    host.refuses(Limit, |host| host.update(small, "mem:0.001"));
    host.update(agent, &format!("mem(web):{MOST}")).unwrap();
    host.offers([&format!("web mem(web):{MOST}"), "web cpus:1"]);
}

#[test]
fn adoption_cannot_overflow_what_is_held() {
    let (mut host, framework, agent) = Host::with("mem:64");
    let other = host.agent("n2", "mem:64").unwrap();
    host.offers(["web mem:64", "web mem:64"]);
    host.refuses(Limit, |host| host.adopt(framework, agent, &format!("mem:{MOST}")));
    host.adopt(framework, agent, "mem:5e15").unwrap();
    host.refuses(Limit, |host| host.adopt(framework, other, "mem:5e15"));
    host.refuses(Limit, |host| host.agent("n3", "mem:5e15"));
}

#[test]
fn guarantees_cannot_overflow_their_sum() {
    let (mut host, ..) = Host::with("mem:64");
    host.quota("web/a", &format!("mem:{MOST}"), "").unwrap();
    host.refuses(Limit, |host| host.quota("web/b", "mem:0.001", ""));
    host.refuses(Limit, |host| host.quota("db", "mem:0.001", ""));
    host.offers([]);
    host.framework("web/a");
    host.offers(["web/a mem:64"]);
}

#[test]
fn a_quota_at_odds_with_its_subtree_is_refused() {
    let mut host = Host::default();
    host.quota("eng", "", "cpus:4").unwrap();
    host.quota("eng/a/deep", "cpus:3", "").unwrap();
    host.refuses(Conflict, |host| host.quota("eng/b", "cpus:2", ""));
    host.refuses(Conflict, |host| host.quota("eng/a", "cpus:2", ""));
}

#[test]
fn capacities_are_refused_by_name() {
    let (mut host, ..) = Host::with("cpus:1");
    let longest = "n".repeat(limits::NAME_BYTES);
    host.agent(&longest, "cpus:1").unwrap();
    host.refuses(Limit, |host| host.agent(&format!("{longest}n"), "cpus:1"));
    host.refuses(Limit, |host| host.0.add_framework(&format!("{longest}n"), &[role("web")]));
    host.refuses(Invalid, |host| host.agent("", "cpus:1"));
    host.refuses(Invalid, |host| host.0.add_framework("roleless", &[]));
    host.framework(&["a"; limits::ROLE_DEPTH].join("/"));
    host.refuses(Limit, |_| Role::new(&["a"; limits::ROLE_DEPTH + 1].join("/")));
    (1..limits::KINDS).for_each(|kind| _ = host.0.scalar_kind(&format!("k{kind}")).unwrap());
    assert!(host.0.scalar_kind("more").unwrap_err().message().contains("limit of 16"));

    let with =
        |count| Allocator::new(&config(|config| config.min_offer = Some(vec!["cpus:1"; count].join("|"))));
    assert!(with(limits::MIN_OFFER_ALTERNATIVES).is_ok());
    assert_eq!(with(limits::MIN_OFFER_ALTERNATIVES + 1).err().unwrap().kind(), Limit);
}

#[test]
fn time_only_goes_forward() {
    let mut host = Host::default();
    host.0.set_time(seconds(5)).unwrap();
    host.0.set_time(seconds(5)).unwrap();
    host.refuses(Invalid, |host| host.0.set_time(seconds(5) - Duration::from_nanos(1)));
    host.refuses(Limit, |host| host.0.set_time(Duration::MAX));
}

#[test]
fn the_next_deadline_is_the_earliest_that_still_matters() {
    let mut host = Host(Allocator::new(&config(|config| config.offer_timeout = Some(seconds(10)))).unwrap());
    let framework = host.framework("web");
    let [_, _, agent] = ["n1", "n2", "n3"].map(|name| host.agent(name, "cpus:1").unwrap());
    assert_eq!(host.0.next_deadline(), None);
    let [first, second, third] = host.offers(["web cpus:1"; 3]);
    host.0.decline(first, seconds(3)).unwrap();
    assert_eq!(host.0.next_deadline(), Some(seconds(3)));
    host.0.revive(framework, None).unwrap();
    assert_eq!(host.0.next_deadline(), Some(seconds(10)));

    host.0.decline(second, Duration::MAX).unwrap();
    assert_eq!(host.0.set_time(seconds(10) - Duration::from_nanos(1)), Ok(vec![]));
    assert_eq!(host.0.set_time(seconds(10)), Ok(vec![Event::Rescinded { offer: third, framework, agent }]));
    assert_eq!(host.0.next_deadline(), None);
}

#[test]
fn the_standing_tells_who_has_what() {
    let (mut host, framework, agent) = Host::with("cpus:8;cpus(web):2");
    host.0.set_weight(&role("web"), "2".parse().unwrap()).unwrap();
    host.quota("db", "cpus:3", "").unwrap();
    let lease = host.adopt(framework, agent, "cpus:1").unwrap();
    let [offer] = host.offers(["web cpus:4;cpus(web):2"]);

    let on_agent = host.0.agent_standing(agent).unwrap();
    let parts = [&on_agent.free, &on_agent.offered, &on_agent.leased].map(|part| host.text(part));
    assert_eq!(parts, ["cpus:3", "cpus:4;cpus(web):2", "cpus:1"]);
    let of_framework = host.0.framework_standing(framework).unwrap();
    assert_eq!((of_framework.offers, of_framework.leases), (vec![offer], vec![lease]));
    assert_eq!(of_framework.subscriptions[0].share, 0.7);
    let of_role = host.0.role_standing(&role("web")).unwrap();
    assert_eq!((of_role.share, of_role.charges, of_role.consumed.thousandths()[0]), (5.0 / 16.0, 2, 7000));
    assert!(host.0.cluster_standing().surplus.is_empty());
    host.refuses(Unknown, |host| host.0.role_standing(&role("nobody")));
}

#[test]
fn several_parts_are_accepted_all_or_none() {
    let (mut host, _, agent) = Host::with("cpus:4;ports:[80-82]");
    let [offer] = host.offers(["web cpus:4;ports:[80-82]"]);
    host.refuses(Insufficient, |host| host.accept(offer, &["cpus:3", "cpus:2"]));
    host.refuses(Insufficient, |host| host.accept(offer, &["ports:[80]", "ports:[80]"]));
    host.refuses(Insufficient, |host| host.accept(offer, &["cpus(web):1"]));
    host.refuses(Invalid, |host| host.accept(offer, &["cpus:1", "cpus:0"]));
    let parts = ["cpus:1;ports:[81-81]", "cpus:2"];
    let leases = host.accept(offer, &parts).unwrap();
    assert_eq!(
        Vec::from_iter(leases.iter().map(|&id| host.text(host.0.lease(id).unwrap().resources))),
        parts
    );
    assert_eq!(host.free(agent), "cpus:1;ports:[80-80,82-82]");
}

#[test]
fn accepting_what_fits_skips_the_other_parts() {
    let (mut host, _, agent) = Host::with("cpus:4");
    let ([offer], mut leases) = (host.offers(["web cpus:4"]), Vec::new());
    let parts = ["cpus:3", "cpus:2", "cpus:0.5"].map(|part| host.0.parse(part).unwrap());
    host.0.accept_fitting(offer, &parts, Duration::ZERO, &mut leases).unwrap();
    assert_eq!((leases.len(), host.free(agent).as_str()), (2, "cpus:0.5"));
}

#[test]
fn tenths_do_not_drift() {
    let (mut host, _, agent) = Host::with("cpus:0.3");
    let [offer] = host.offers(["web cpus:0.3"]);
    let leases = host.accept(offer, &["cpus:0.1"; 3]).unwrap();
    assert_eq!(host.free(agent), "");
    leases.into_iter().for_each(|lease| host.0.release(lease).unwrap());
    assert_eq!(host.free(agent), "cpus:0.3");
}

#[test]
fn a_part_may_span_touching_ranges() {
    let (mut host, _, agent) = Host::with("cpus:1;ports:[100-104,105-109]");
    let [offer] = host.offers(["web cpus:1;ports:[100-109]"]);
    let leases = host.accept(offer, &["ports:[103-106]"]).unwrap();
    host.0.release(leases[0]).unwrap();
    assert_eq!(host.free(agent), "cpus:1;ports:[100-109]");
}

#[test]
fn a_limit_binds_each_kind_and_no_other_role() {
    let (mut host, framework, agent) = Host::with("cpus:20;mem:1000");
    host.quota("web", "", "cpus:10;mem:600").unwrap();
    host.adopt(framework, agent, "cpus:10;mem:500").unwrap();
    let [offer] = host.offers(["web mem:100"]);
    host.refuses(Insufficient, |host| host.accept(offer, &["cpus:1"]));
    host.framework("db");
    host.offers(["db cpus:10;mem:400"]);
}

#[test]
fn a_refused_sliver_does_not_strand_the_ports() {
    let (mut host, ..) = Host::with("cpus:4;mem:1024;ports:[80-90]");
    host.framework("capped");
    host.quota("capped", "", "cpus:0;mem:64").unwrap();
    let [sliver, rest] = host.offers(["capped mem:64;ports:[80-90]", "web cpus:4;mem:960"]);
    host.0.decline(sliver, seconds(5)).unwrap();
    host.0.decline(rest, seconds(5)).unwrap();
    host.offers(["web cpus:4;mem:1024;ports:[80-90]"]);
}
