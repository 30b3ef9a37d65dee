package org.fairlot;

import static org.fairlot.Resources.parse;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class OffersTest {
    private static final Resources MACHINE = parse("cpus:8;cpus(web):2;ports:[80-90,95];ports(web):[443]");
    private static final Resources CPU = parse("cpus:1");

    private final Allocator allocator = new Allocator();
    private final long framework = allocator.addFramework("nginx", "web");
    private final long agent = allocator.addAgent("n1", MACHINE, Attributes.parse("rack:r1"));
    private final Offers offers = new Offers();

    @AfterEach
    void auditAndClose() {
        allocator.audit();
        allocator.close();
    }

    @Test
    void aBatchShowsAllOfAnOffer() {
        assertEquals(1, allocator.makeOffers(offers));
        assertEquals(List.of(framework, agent, "web", MACHINE),
                List.of(offers.framework(0), offers.agent(0), offers.role(0), offers.resources(0)));
        assertEquals(List.of(10.0, 0.0), List.of(offers.amount(0, "cpus"), offers.amount(0, "ports")));
        assertEquals(List.of(3, 0), List.of(offers.rangeCount(0, "ports"), offers.rangeCount(0, "ids")));
        assertEquals(List.of(80L, 90L, 95L, 443L), List.of(offers.rangeFirst(0, "ports", 0),
                offers.rangeLast(0, "ports", 0), offers.rangeFirst(0, "ports", 1),
                offers.rangeLast(0, "ports", 2)));
        assertThrows(IndexOutOfBoundsException.class, () -> offers.rangeFirst(0, "ports", 3));
        assertThrows(IndexOutOfBoundsException.class, () -> offers.rangeFirst(0, "ports", -1));

        Holding offer = allocator.offer(offers.offer(0));
        assertEquals(List.of(framework, agent, "web", MACHINE),
                List.of(offer.framework(), offer.agent(), offer.role(), offer.resources()));
        assertEquals(0, allocator.makeOffers(offers));
        assertThrows(IndexOutOfBoundsException.class, () -> offers.offer(0));
    }

    @Test
    void aBatchFollowsNewKindsAndOtherAllocators() {
        allocator.makeOffers(offers);
        Resources wide = parse("a:1;b:2;c:3;d:4;e:5;f:6;g:7;h:8;cpus:9;disks:{x,y};ids:[4]");
        allocator.addAgent("n2", wide);
        allocator.makeOffers(offers);
        assertEquals(wide, offers.resources(0));
        try (Allocator other = new Allocator()) {
            other.addAgent("n1", wide);
            other.addFramework("spark", "analytics");
            other.makeOffers(offers);
        }
        assertEquals(List.of(wide, 9000L, "analytics", 4L), List.of(offers.resources(0),
                offers.thousandths(0, "cpus"), offers.role(0), offers.rangeFirst(0, "ids", 0)));
    }

    @Test
    void aBatchReadsEachKindAcrossItsPools() {
        Resources mixed = parse("cpus:1;disks:{x};ids:[1,3];ids(web):[5,7];mem(web):2;ports(web):[9]");
        allocator.addAgent("n2", mixed);
        allocator.makeOffers(offers);
        IntStream ranges = IntStream.range(0, offers.rangeCount(1, "ids"));
        long[] ids = ranges.mapToLong(range -> offers.rangeFirst(1, "ids", range)).toArray();
        assertArrayEquals(new long[] {1, 3, 5, 7}, ids);
        assertEquals(List.of(mixed, 9L, 2.0, 0.0), List.of(offers.resources(1),
                offers.rangeLast(1, "ports", 0), offers.amount(1, new String("mem")),
                offers.amount(0, "mem")));
    }

    @Test
    void anItemThatFailsLeavesTheOthersAlone() {
        allocator.addAgent("n2", MACHINE);
        allocator.addAgent("n3", MACHINE);
        allocator.makeOffers(offers);
        Resources mistyped = parse("ports:1");
        Answers answers = new Answers()
                .accept(offers.offer(0), parse("cpus:99"))
                .accept(offers.offer(0), mistyped)
                .accept(offers.offer(0), mistyped)
                .accept(offers.offer(0), CPU)
                .decline(offers.offer(0))
                .accept(offers.offer(1))
                .acceptFitting(offers.offer(2), parse("cpus:99"));
        assertThrows(IllegalStateException.class, () -> answers.failure(0));
        assertEquals(4, allocator.answer(answers));
        assertInstanceOf(InsufficientException.class, answers.failure(0).orElseThrow());
        assertInstanceOf(ConflictException.class, answers.failure(1).orElseThrow());
        assertInstanceOf(ConflictException.class, answers.failure(2).orElseThrow());
        assertEquals(CPU, allocator.lease(answers.lease(3, 0)).resources());
        assertInstanceOf(NotFoundException.class, answers.failure(4).orElseThrow());
        assertEquals(MACHINE, allocator.lease(answers.lease(5, 0)).resources());
        assertEquals(List.of(Optional.empty(), 0), List.of(answers.failure(6), answers.leaseCount(6)));
        assertThrows(IndexOutOfBoundsException.class, () -> answers.lease(4, 0));
    }

    @Test
    void aChangeThatFailsLeavesTheOthersAlone() {
        List<Outcome> outcomes = allocator.applyAll(List.of(
                Change.addAgent("n1", CPU, Attributes.EMPTY),
                Change.addFramework("spark", List.of("a b"), true),
                Change.addAgent("n2", CPU, Attributes.EMPTY)));
        assertThrows(ConflictException.class, outcomes.get(0)::effect);
        assertInstanceOf(InvalidException.class, outcomes.get(1).failure().orElseThrow());
        assertEquals(Set.of(agent, outcomes.get(2).effect().id()), Set.copyOf(allocator.agents()));
        assertEquals(List.of(framework), allocator.frameworks());
    }

    @Test
    void aRefusalLastsUntilItsDeadline() {
        allocator.makeOffers(offers);
        assertThrows(InvalidException.class,
                () -> allocator.decline(offers.offer(0), Duration.ofSeconds(-1)));
        allocator.decline(offers.offer(0), Duration.ofSeconds(5));
        assertEquals(Optional.of(Duration.ofSeconds(5)), allocator.nextDeadline());
        assertEquals(0, allocator.makeOffers(offers));
        allocator.setTime(Duration.ofSeconds(5));
        assertEquals(1, allocator.makeOffers(offers));
        allocator.decline(offers.offer(0), Duration.ofSeconds(Long.MAX_VALUE));
        allocator.setTime(Duration.ofDays(100_000));
        assertEquals(0, allocator.makeOffers(offers));
    }

    @Test
    void aLostLeaseBringsItsValueBack() {
        allocator.makeOffers(offers);
        long[] leases = allocator.accept(offers.offer(0), CPU, CPU);
        allocator.release(leases[0]);
        assertThrows(NotFoundException.class, () -> allocator.release(leases[0]));
        allocator.apply(Change.setLeaseValue(leases[1], -7));
        Event lost = allocator.apply(Change.removeAgent(agent)).events().get(0);
        assertEquals(List.of(Event.Type.LOST, leases[1], framework, agent, -7L),
                List.of(lost.type(), lost.id(), lost.framework(), lost.agent(), lost.value()));
        assertEquals("Event[LOST, " + leases[1] + ", " + framework + ", " + agent + ", -7]", lost.toString());
    }

    @Test
    void theSeedDecidesTheOrderOfAgents() {
        Function<Config, List<String>> order = config -> {
            try (Allocator cluster = new Allocator(config)) {
                cluster.addFramework("f", "*");
                IntStream.range(0, 20).forEach(i -> cluster.addAgent("n" + i, CPU));
                IntStream rows = IntStream.range(0, cluster.makeOffers(offers));
                return rows.mapToObj(i -> cluster.agentName(offers.agent(i))).collect(Collectors.toList());
            }
        };
        Config shuffled = Config.builder().shuffle(-1).build();
        assertEquals(order.apply(shuffled), order.apply(shuffled));
        assertNotEquals(order.apply(Config.DEFAULT), order.apply(shuffled));
    }

    @Test
    void standingsShowTheBooks() {
        Quota quota = Quota.builder().guarantee("cpus", 4.5).limit("gpus", 0).build();
        allocator.apply(Change.setQuota("web", quota));
        allocator.apply(Change.setWeight("web", 2));
        allocator.makeOffers(offers);
        long lease = allocator.accept(offers.offer(0), CPU)[0];

        ClusterStanding cluster = allocator.clusterStanding();
        assertEquals(List.of(parse("cpus:10"), parse("cpus:8"), parse("cpus:7"), parse("cpus:5.5"), 1, 1, 1,
                0),
                List.of(cluster.total(), cluster.unreserved(), cluster.free(), cluster.surplus(),
                        cluster.agents(), cluster.frameworks(), cluster.holdings(), cluster.requests()));
        RoleStanding role = allocator.roleStanding(allocator.roles().get(0));
        assertEquals(List.of("web", 1 / 16.0, 2.0, 1L, CPU, parse("cpus:2"), parse("cpus:3"), quota, 1),
                List.of(role.role(), role.share(), role.weight(), role.charges(), role.held(),
                        role.reserved(),
                        role.consumed(), role.quota(), role.frameworks()));
        assertEquals(List.of(Map.of("cpus", 4.5), Map.of("gpus", 0.0)),
                List.of(quota.guarantee(), quota.limit()));
        FrameworkShare share = allocator.frameworkShares().get(0);
        assertEquals(List.of(framework, "web", 0.1, CPU),
                List.of(share.framework(), share.role(), share.share(), share.held()));

        allocator.makeOffers(offers);
        allocator.apply(Change.suppress(framework));
        List<Long> open = List.of(offers.offer(0));
        AgentStanding node = allocator.agentStanding(agent);
        assertEquals(List.of("n1", true, false, Attributes.parse("rack:r1"), MACHINE, open, List.of(lease)),
                List.of(node.name(), node.isActive(), node.isOverdrawn(), node.attributes(), node.total(),
                        node.offers(), node.leases()));
        assertEquals(List.of(Resources.EMPTY, Resources.EMPTY, MACHINE.minus(CPU), CPU),
                List.of(node.free(), node.setAside(), node.offered(), node.leased()));
        FrameworkStanding nginx = allocator.frameworkStanding(framework);
        assertEquals(List.of("nginx", true, open, List.of(lease), List.of()),
                List.of(nginx.name(), nginx.isActive(), nginx.offers(), nginx.leases(), nginx.requests()));
        FrameworkStanding.Subscription web = nginx.subscriptions().get(0);
        assertEquals(List.of("web", 1.0, 2L, parse("cpus:10"), true, 0),
                List.of(web.role(), web.share(), web.charges(), web.held(), web.isSuppressed(),
                        web.filters()));
    }

    @Test
    void standingsAreEqualWhileNothingChanges() {
        long lease = allocator.apply(Change.adopt(framework, "web", agent, CPU, Terms.DEFAULT)).id();
        Supplier<List<Object>> standings = () -> List.of(allocator.agentStanding(agent),
                allocator.frameworkStanding(framework), allocator.roleStanding("web"),
                allocator.frameworkShares(), allocator.clusterStanding(), allocator.lease(lease),
                allocator.leaseStanding(lease), allocator.agentStanding(agent).total().pools());
        List<Object> before = standings.get();
        assertEquals(before, standings.get());
        allocator.makeOffers(offers);
        assertNotEquals(before, standings.get());
    }
}
