// The direct allocator, with offers and requests.
#include "check.hpp"

/// One agent and one framework.
struct Scene {
    explicit Scene(const Options &options = {}) : allocator(Allocator::create(options).value()) {}

    Offer next_offer() {
        CHECK(allocator.cycle().value() == 1 && allocator.poll(offers).value() == 1);
        return offers[0];
    }
    Event next_event() {
        CHECK(allocator.poll(events).value() == 1);
        return events[0];
    }
    std::string has(Portion portion) { return text(allocator.resources(agent, portion).value()); }

    Allocator allocator;
    Texts text{allocator.catalogue()};
    ScalarKind cpus = text.catalogue.scalar("cpus").value(), mem = text.catalogue.scalar("mem").value();
    AgentId agent = allocator.add_agent("n1", text("cpus:8;mem:64"), "zone:a").value();
    FrameworkId framework = allocator.add_framework("spark", {"eng"}).value();
    Resources task = text("cpus:2");
    Offers offers{4, 1};
    Events events{1};
};

// Asks for three databases on different machines, and gives the leases that a pass grants.
Result<std::vector<LeaseId>> place_databases(Allocator &allocator, FrameworkId owner, const Resources &size) {
    Request request;
    request.count = 3;
    request.terms.tags = {"db"};
    request.terms.constraint = "notin,node,db";
    if (auto id = allocator.request(owner, "eng", size, request); !id) return id.error();
    allocator.place().value();

    std::vector<LeaseId> leases;
    for (Events events; allocator.poll(events).value() > 0;)
        for (Event event : events)
            if (event.kind == EventKind::Grant) leases.push_back(event.lease);
    return leases;
}

static void the_manuals_request_avoids_itself() {
    Scene s;
    OK(s.allocator.add_agent("n2", s.task));
    CHECK(place_databases(s.allocator, s.framework, s.task)->size() == 2);
    FAILS(Unknown, place_databases(s.allocator, FrameworkId{}, s.task));
}

static void offers_become_leases() {
    Scene s;
    Offer offer = s.next_offer();
    CHECK(offer.agent == s.agent && offer.framework == s.framework && !offer.reserved());
    CHECK(offer.amounts[s.cpus] == 8000 && offer.amounts[s.mem] == 0);
    CHECK(s.allocator.path(offer.role).value() == "eng");
    CHECK(s.allocator.find_role("eng").value() == offer.role);
    CHECK(s.allocator.offers(s.agent).value() == std::vector{offer.id});
    CHECK(s.allocator.offers(s.framework).value() == std::vector{offer.id});
    Resources held;
    CHECK(s.allocator.offer(offer.id, &held)->agent == s.agent && s.text(held) == s.has(Portion::Offered));

    std::vector<LeaseId> leases{s.allocator.accept(offer.id, s.task).value()};
    offer = s.next_offer();
    FAILS(Insufficient, s.allocator.accept(offer.id, std::vector<Part>(4, s.task), leases));
    CHECK(leases.size() == 1);
    OK(s.allocator.accept(offer.id, {s.task, s.task}, leases));
    std::vector<Resources> parts;
    parts.push_back(s.text("cpus:3"));
    parts.push_back(s.text("cpus:1"));
    OK(s.allocator.accept_fitting(s.next_offer().id, parts, leases));
    leases.push_back(s.allocator.accept(s.next_offer().id).value());
    CHECK(leases.size() == 5 && s.allocator.leases(s.agent).value() == leases);
    CHECK(s.allocator.leases(s.framework).value() == leases && s.has(Portion::Free).empty());
    CHECK(s.allocator.lease(leases[4], &held)->id == leases[4] && s.text(held) == "cpus:1;mem:64");

    OK(s.allocator.release(leases[0]));
    FAILS(Unknown, s.allocator.release(leases[0]));
    FAILS(Unknown, s.allocator.lease(leases[0]));
    FAILS(Unknown, s.allocator.accept(offer.id));
    OK(s.allocator.audit());
}

static void a_batch_is_a_range() {
    Scene s;
    AgentId second = s.allocator.add_agent("n2", s.task).value();
    CHECK(s.allocator.cycle().value() == 2 && s.allocator.poll(s.offers).value() == 2);
    auto at = s.offers.begin();
    CHECK((*at++).agent == s.agent && (*at).agent == second && (*at).amounts[s.cpus] == 2000);
    CHECK(++at == s.offers.end() && std::vector<Offer>(s.offers.begin(), at).size() == 2);
    Allocator elsewhere = std::move(s.allocator);
    FAILS(Invalid, s.allocator.poll(s.offers));
    CHECK(s.offers.empty() && s.offers.capacity() == 4);
}

static void time_ends_refusals_and_offers() {
    Options options;
    options.offer_timeout = 1min;
    Scene s(options);
    CHECK(s.allocator.next_deadline().value() == forever);
    OfferId offer = s.next_offer().id;
    FAILS(Invalid, s.allocator.decline(offer, -1s));
    OK(s.allocator.decline(offer, 5s));
    CHECK(s.allocator.cycle().value() == 0 && s.allocator.next_deadline().value() == 5s);
    OK(s.allocator.set_time(5s));
    offer = s.next_offer().id;
    OK(s.allocator.set_time(65s));
    Event event = s.next_event();
    CHECK(event.kind == EventKind::Rescinded && event.offer == offer && event.framework == s.framework);
    CHECK(s.allocator.time().value() == 65s);

    options.offer_timeout = 0s;
    FAILS(Invalid, Allocator::create(options));
}

static void a_time_too_long_to_count_is_forever() {
    Options options;
    options.offer_timeout = std::chrono::seconds::max();
    Scene s(options);
    OfferId offer = s.next_offer().id;
    CHECK(s.allocator.next_deadline().value() == forever);
    FAILS(Invalid, s.allocator.decline(offer, std::chrono::seconds::min()));
    OK(s.allocator.decline(offer, 585 * 365 * 24h));  // As nanoseconds, it would wrap around to three weeks.
    CHECK(s.allocator.next_deadline().value() == forever);
}

static void options_reach_the_allocator() {
    Options options;
    options.fairness = Fairness::All;
    options.min_offer = "cpus:7";
    options.exclude = {"mem"};
    options.scopes = {"zone"};
    Scene s(options);
    OK(s.allocator.reserve(s.agent, s.text("cpus(eng):2")));
    Offer offer = s.next_offer();
    CHECK(offer.reserved());
    OK(s.allocator.accept(offer.id, s.text("cpus(eng):2;mem:60")));
    CHECK(s.allocator.role_standing("eng")->share == 0.25 && s.allocator.cycle().value() == 0);
    OK(s.allocator.register_constraint(s.framework, "db", "notin,zone,db"));
}

static void a_seed_shuffles_the_agents() {
    auto order = [](std::optional<std::uint64_t> seed) {
        Options options;
        options.shuffle = seed;
        Scene s(options);
        for (char name : "abcdefghij"sv) OK(s.allocator.add_agent({&name, 1}, s.task));
        OK(s.allocator.cycle());
        OK(s.allocator.poll(s.offers));
        std::string names;
        for (Offer offer : s.offers) names += s.allocator.name(offer.agent).value();
        return names;
    };
    CHECK(order({}) == "n1abc" && order(0) != "n1abc" && order(1) != order(0));
}

static void agents_change() {
    Scene s;
    CHECK(s.allocator.agents().value() == std::vector{s.agent} && s.allocator.name(s.agent).value() == "n1");
    CHECK(s.allocator.find_agent("n1").value() == s.agent);
    CHECK(s.allocator.attributes(s.agent).value() == "zone:a");
    OK(s.allocator.set_attributes(s.agent, {}));
    CHECK(s.allocator.attributes(s.agent)->empty());
    OK(s.allocator.update(s.agent, s.text("cpus:1;cpus(web):3")));
    OK(s.allocator.unreserve(s.agent, s.text("cpus(web):2")));
    ClusterStanding cluster = s.allocator.standing().value();
    CHECK(cluster.agents == 1 && cluster.total[s.cpus] == 4000 && cluster.unreserved[s.cpus] == 3000);

    LeaseId lease = s.allocator.adopt(s.framework, "eng", s.agent, s.task).value();
    OK(s.allocator.report(s.agent, s.text("cpus:5"), {lease}));
    CHECK(s.has(Portion::Total) == "cpus:7");
    OK(s.allocator.report_all_started(s.agent, s.text("cpus:4")));
    CHECK(s.has(Portion::Total) == "cpus:6");
    OK(s.allocator.resize(lease, s.text("cpus:3")));
    CHECK(s.has(Portion::Leased) == "cpus:3");
    OK(s.allocator.set_active(s.agent, false));
    CHECK(!s.allocator.standing(s.agent)->active);

    OK(s.allocator.set_value(lease, 42));
    OK(s.allocator.remove(s.agent));
    Event event = s.next_event();
    CHECK(event.kind == EventKind::Lost && event.lease == lease && event.value == 42);
    FAILS(Unknown, s.allocator.resources(s.agent, Portion::Total));
}

static void frameworks_and_roles_change() {
    Scene s;
    CHECK(s.allocator.frameworks().value() == std::vector{s.framework});
    CHECK(s.allocator.find_framework("spark").value() == s.framework);
    CHECK(s.allocator.name(s.framework).value() == "spark");
    OK(s.allocator.set_roles(s.framework, {"eng", "ops"}));
    CHECK(s.allocator.roles().value() == Names{"eng", "ops"});
    OK(s.allocator.suppress(s.framework));
    OK(s.allocator.revive(s.framework, "ops"));
    auto subscriptions = s.allocator.subscriptions(s.framework).value();
    CHECK(subscriptions.size() == 2 && subscriptions[0].suppressed && !subscriptions[1].suppressed);
    OK(s.allocator.set_takes_offers(s.framework, false));
    CHECK(s.allocator.cycle().value() == 0);

    OK(s.allocator.set_weight("ops", 3));
    OK(s.allocator.set_quota("ops", {}, s.text.catalogue.parse_bounds("cpus:4").value()));
    RoleStanding ops = s.allocator.role_standing("ops").value();
    CHECK(ops.weight == 3 && ops.frameworks == 1 && !ops.guarantee[s.cpus] && ops.limit[s.cpus] == 4000);

    OK(s.allocator.set_tags(s.framework, {"batch"}));
    FAILS(Invalid, s.allocator.set_tags(s.framework, {"a\0b"s}));
    OK(s.allocator.set_active(s.framework, false));
    CHECK(!s.allocator.standing(s.framework)->active);
    OK(s.allocator.remove(s.framework));
    FAILS(Unknown, s.allocator.standing(s.framework));
}

static void requests_are_granted_or_rejected() {
    Scene s;
    Resources overhead = s.text("mem:1");
    Request wanted;
    wanted.count = 2;
    wanted.overhead = &overhead;
    wanted.terms = {3, 42, {"db"}, "notin,node,db"};
    wanted.matching = "zone:a";
    wanted.unplaced = Unplaced::Reject;
    RequestId request = s.allocator.request(s.framework, "eng", s.task, wanted).value();
    Placement made = s.allocator.place().value();
    CHECK(made.grants == 2 && made.rejections == 1 && s.next_event().overhead);

    Event grant = s.next_event();
    CHECK(grant.kind == EventKind::Grant && grant.request == request && grant.agent == s.agent);
    CHECK(grant.value == 42 && !grant.overhead && grant.amounts[s.cpus] == 0);
    LeaseStanding standing = s.allocator.standing(grant.lease).value();
    CHECK(standing.priority == 3 && standing.value == 42 && standing.request == request);
    CHECK(s.allocator.tags(grant.lease).value() == Names{"db"});
    CHECK(s.allocator.constraint(grant.lease).value() == "notin,node,db");
    Event rejection = s.next_event();
    CHECK(rejection.kind == EventKind::Rejection && rejection.request == request && rejection.value == 42);
    CHECK(rejection.unplaced == 1 && rejection.reason == Reason::NoAgent);

    wanted.count = 0;
    FAILS(Invalid, s.allocator.request(s.framework, "eng", s.task, wanted));
}

static void every_field_of_a_request_counts() {
    Scene s;
    AgentId second = s.allocator.add_agent("n2", s.text("cpus:8;ports:[80-89]")).value();
    auto granted = [&](auto change) {
        Request wanted;
        change(wanted);
        wanted.unplaced = Unplaced::Reject;
        OK(s.allocator.request(s.framework, "eng", s.task, wanted));
        OK(s.allocator.place());
        std::string all;
        for (Resources held; s.allocator.poll(s.events).value() > 0 && s.events[0].lease != LeaseId{};) {
            AgentId agent = s.allocator.lease(s.events[0].lease, &held)->agent;
            all += (agent == second ? "n2 " : "n1 ") + s.text(held) + ",";
            OK(s.allocator.release(s.events[0].lease));
        }
        return all;
    };
    CHECK(granted([](Request &) {}) == "n1 cpus:2,");
    CHECK(granted([](Request &wanted) { wanted.agent = "n2"; }) == "n2 cpus:2,");
    CHECK(granted([](Request &wanted) { wanted.prefer = {"n2"}; }) == "n2 cpus:2,");
    CHECK(granted([](Request &wanted) { wanted.avoid = {"n1"}; }) == "n2 cpus:2,");
    CHECK(granted([](Request &wanted) { wanted.ports = 2; }) == "n2 cpus:2;ports:[80-81],");
    CHECK(granted([](Request &wanted) { wanted.count = 2, wanted.split = true; }) == "n1 cpus:1,n2 cpus:1,");
    CHECK(granted([](Request &wanted) { wanted.count = 9, wanted.gang = true; }) == "");
    auto packed = granted([](Request &wanted) { wanted.count = 2, wanted.fit = Fit::Pack; });
    CHECK(packed == "n1 cpus:2,n1 cpus:2," || packed == "n2 cpus:2,n2 cpus:2,");
}

static void a_waiting_request_is_explained() {
    Options options;
    options.patience = 0s;
    Scene s(options);
    LeaseId victim = s.allocator.adopt(s.framework, "eng", s.agent, s.text("cpus:7"), {-1}).value();
    RequestId request = s.allocator.request(s.framework, "eng", s.task).value();
    OK(s.allocator.set_count(request, 2));
    CHECK(s.allocator.place(1)->grants == 0 && s.has(Portion::SetAside) == "cpus:1");
    CHECK(s.allocator.requests(s.framework).value() == std::vector{request});
    Explanation why = s.allocator.explain(request).value();
    CHECK(!why.never && why.left == 2 && why.holds && why.ruled_out.full == 1);
    CHECK(why.obstacle == Obstacle::Nothing && s.allocator.explain_text(request)->find("waiting") == 0);
    CHECK(s.allocator.plan_preemption(request).value() == std::vector{victim});
    OK(s.allocator.set_priority(request, -2));
    FAILS(Insufficient, s.allocator.plan_preemption(request));
    OK(s.allocator.cancel(request));
    FAILS(Unknown, s.allocator.explain(request));
}

int main() {
    the_manuals_request_avoids_itself();
    offers_become_leases();
    a_batch_is_a_range();
    time_ends_refusals_and_offers();
    a_time_too_long_to_count_is_forever();
    options_reach_the_allocator();
    a_seed_shuffles_the_agents();
    agents_change();
    frameworks_and_roles_change();
    requests_are_granted_or_rejected();
    every_field_of_a_request_counts();
    a_waiting_request_is_explained();
}
