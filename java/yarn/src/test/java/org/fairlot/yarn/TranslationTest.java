package org.fairlot.yarn;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.apache.hadoop.yarn.api.records.NodeAttributeOpCode.EQ;
import static org.apache.hadoop.yarn.api.records.NodeAttributeOpCode.NE;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.NODE;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.PlacementTargets.allocationTag;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.PlacementTargets.allocationTagWithNamespace;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.PlacementTargets.nodeAttribute;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.PlacementTargets.nodePartition;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.RACK;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.and;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.cardinality;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.delayedOr;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.maxCardinality;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.or;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.targetCardinality;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.targetIn;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.targetNodeAttribute;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.targetNotIn;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.timedOpportunitiesConstraint;
import static org.fairlot.yarn.Requests.request;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.NodeAttribute;
import org.apache.hadoop.yarn.api.records.NodeAttributeType;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.api.resource.PlacementConstraint;
import org.apache.hadoop.yarn.api.resource.PlacementConstraint.AbstractConstraint;
import org.apache.hadoop.yarn.api.resource.PlacementConstraint.TargetExpression;
import org.apache.hadoop.yarn.api.resource.PlacementConstraintTransformations.SpecializedConstraintTransformer;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.AllocationTagsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.PlacementConstraintManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.PlacementConstraintsUtil;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.api.ConstraintPlacementAlgorithmOutput;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.api.PlacedSchedulingRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.processor.BatchedRequests;
import org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The plug-in on a {@link ModelCluster}, judged by the check that YARN itself makes at commit. */
class TranslationTest {
    private static final String GPU = "yarn.io/gpu";

    static {
        defineTypes(GPU);
    }

    private static final Resource SMALL = Resource.newInstance(1, 1);

    // Some of each list are beyond what Fairlot's syntax can spell.
    private static final List<String> TAGS = List.of("db", "web", "a/b, (c)=d:é", "x".repeat(300));
    private static final List<String> VALUES = List.of("ssd", "1.0", "1.00", "", "{a;b}");
    private static final List<String> PARTITIONS = List.of("", "gpu", "1st");
    private static final List<String> PREFIXES = List.of("rm.yarn.io", "nm.yarn.io");
    private static final List<String> ATTRIBUTES = List.of("disk", "rack");

    private final Random random = new Random(1);
    private ModelCluster cluster;
    private FairlotPlacementAlgorithm algorithm;
    private List<SchedulerNode> nodes;
    private List<ApplicationId> applications;
    private ApplicationId self;

    @BeforeEach
    void emptyCluster() {
        cluster = new ModelCluster(new DominantResourceCalculator());
        algorithm = new FairlotPlacementAlgorithm();
        algorithm.init(cluster.context);
        nodes = new ArrayList<>();
        self = cluster.addApplication("etl");
        applications = List.of(self, cluster.addApplication("etl", "a:b"), cluster.addApplication());
    }

    /** An untagged request that fills a node's memory goes once to every node that suits it. */
    @Test
    void admitsExactlyTheNodesThatYarnAdmits() throws Exception {
        int partly = 0;
        for (int round = 0; round < 20; round++) {
            randomCluster();
            for (int trial = 0; trial < 50; trial++) {
                Resource most = Resource.newInstance(600, 1);
                SchedulingRequest request = request(1, nodes.size(), most, randomConstraint(2));
                Set<SchedulerNode> admitted = admitted(request);
                assertEquals(admitted, Set.copyOf(placed(plan(request))), request::toString);
                partly += admitted.isEmpty() || admitted.size() == nodes.size() ? 0 : 1;
            }
        }
        assertTrue(partly > 300, "only " + partly + " constraints told nodes apart");
    }

    @Test
    void everyPlanCommitsInItsOrderAndAccountsForEveryContainer() throws Exception {
        Resource fifth = Resource.newInstance(200, 1);
        int committed = 0;
        for (int round = 0; round < 30; round++) {
            randomCluster();
            for (int heartbeat = 0; heartbeat < 5; heartbeat++) {
                SchedulingRequest[] requests = IntStream.range(0, 5)
                        .mapToObj(id -> request(id, 4, fifth, randomConstraint(1), any(TAGS)))
                        .toArray(SchedulingRequest[]::new);
                ConstraintPlacementAlgorithmOutput plan = plan(requests);
                commit(plan);
                assertEquals(20, placed(plan).size() + rejected(plan).stream().reduce(0, Integer::sum));
                committed += placed(plan).size();
            }
        }
        assertTrue(committed > 500, "only " + committed + " containers were placed");
    }

    @Test
    void affinityToItselfCannotStart() {
        SchedulerNode node = addNodes(2).get(1);
        SchedulingRequest request = request(1, 2, SMALL, targetIn(NODE, allocationTag("db")), "db");
        assertEquals(List.of(2), rejected(plan(request)));
        cluster.start(self, node, SMALL, Set.of("db"));
        assertEquals(List.of(node, node), placed(plan(request)));
    }

    @Test
    void requestApplicationAndGlobalConstraintsAllBind() {
        addNodes(4);
        PlacementConstraintManager levels = cluster.context.getPlacementConstraintManager();
        levels.registerApplication(self, Map.of(Set.of("db"), targetNotIn(NODE, allocationTag("b")).build()));
        levels.addGlobalConstraint(Set.of("db"), targetNotIn(NODE, allocationTag("c")).build(), false);
        cluster.start(self, nodes.get(0), SMALL, Set.of("a"));
        cluster.start(self, nodes.get(1), SMALL, Set.of("b"));
        cluster.start(self, nodes.get(2), SMALL, Set.of("c"));
        SchedulingRequest request = request(1, 4, SMALL, targetNotIn(NODE, allocationTag("a")), "db");
        assertEquals(Set.of(nodes.get(3)), Set.copyOf(placed(plan(request))));
    }

    @Test
    void severalValuesOfAnAttributeAdmitNoNodeThatYarnOrTheUserWouldRefuse() throws Exception {
        addNodes(3);
        for (int i = 0; i < 3; i++) {
            nodes.get(i).updateNodeAttributes(Set.of(attribute("rm.yarn.io", "java", "v" + i)));
        }
        TargetExpression twoValues = nodeAttribute("java", "v0", "v1");
        SchedulingRequest either = request(1, 3, SMALL, targetNodeAttribute(NODE, EQ, twoValues));
        assertEquals(admitted(either), Set.copyOf(placed(plan(either))));
        SchedulingRequest neither = request(1, 3, SMALL, targetNodeAttribute(NODE, NE, twoValues));
        assertEquals(Set.of(nodes.get(2)), Set.copyOf(placed(plan(neither))));
    }

    static Stream<Arguments> untranslatable() {
        AbstractConstraint plain = targetIn(NODE, allocationTag("db"));
        AbstractConstraint deep = plain;
        for (int level = 0; level < 40; level++) {
            deep = level % 2 == 0 ? or(deep, plain) : and(deep, plain);
        }
        return Stream.of(
                arguments(delayedOr(timedOpportunitiesConstraint(plain, 1)), "DelayedOr"),
                arguments(or(), "empty `or`"),
                arguments(targetNotIn("zone", allocationTag("db")), "scope"),
                arguments(targetNotIn(NODE, allocationTag()), "no allocation tag"),
                arguments(cardinality(NODE, 2, 1, "db"), "below the minimum"),
                arguments(targetIn(NODE, allocationTagWithNamespace("ours", "db")), "namespace prefix: ours"),
                arguments(targetIn(NODE, allocationTagWithNamespace("app-id/7", "db")), "application ID"),
                arguments(targetIn(NODE, nodeAttribute("disk", "ssd")), "EQ or NE"),
                arguments(targetNodeAttribute(NODE, EQ, nodeAttribute("disk")), "no value"),
                arguments(targetNodeAttribute(NODE, EQ, nodeAttribute(null, "ssd")), "no name"),
                arguments(targetNotIn(NODE, nodePartition("gpu")), "excluded"),
                arguments(deep, "32"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("untranslatable")
    void whatCannotBeTranslatedIsRejectedAloneWithItsCause(AbstractConstraint constraint, String cause) {
        addNodes(1);
        assertRejectedAlone(request(7, 3, SMALL, constraint, "db"), cause);
    }

    @Test
    void whatFairlotRefusesIsRejectedAloneWithItsCause() {
        addNodes(1);
        String[] tags = IntStream.range(0, 65).mapToObj(tag -> "t" + tag).toArray(String[]::new);
        assertRejectedAlone(request(7, 3, SMALL, targetNotIn(NODE, allocationTag(tags)), tags), "64");
    }

    @Test
    void aFailureRejectsTheBatchAndTheNextOneIsPlaced() {
        addNodes(1);
        algorithm.mirror().close();
        try (PluginLog log = new PluginLog()) {
            SchedulingRequest[] batch = {request(1, 2, SMALL, null), request(2, 1, SMALL, null)};
            assertEquals(List.of(2, 1), rejected(plan(batch)));
            assertTrue(log.lines.get(0).startsWith("WARN Rejecting a whole batch"), log.lines::toString);
        }
        assertEquals(nodes, placed(plan(request(1, 1, SMALL, null))));
    }

    @Test
    void aRetryAvoidsTheNodesWhereItsCommitFailedAndKeepsItsAttempt() {
        addNodes(2);
        SchedulingRequest request = request(1, 3, SMALL, maxCardinality(NODE, 1, "db"), "db");
        BatchedRequests retry =
                new BatchedRequests(BatchedRequests.IteratorType.SERIAL, self, List.of(request), 2);
        retry.addToBlacklist(Set.of("db"), nodes.get(0));
        ConstraintPlacementAlgorithmOutput plan = ModelCluster.plan(algorithm, retry);
        assertEquals(List.of(nodes.get(1), nodes.get(1)), placed(plan));
        assertEquals(2, plan.getPlacedRequests().get(0).getPlacementAttempt());
        assertEquals(2, plan.getRejectedRequests().get(0).getPlacementAttempt());
    }

    @Test
    void customResourceTypesCount() {
        addNodes(1);
        SchedulerNode withGpus =
                cluster.addNode("gpus", "/r", Resource.newInstance(1000, 100, Map.of(GPU, 3L)));
        Resource gpu = Resource.newInstance(1, 1, Map.of(GPU, 1L));
        cluster.start(self, withGpus, gpu, Set.of());
        assertEquals(List.of(withGpus, withGpus), placed(plan(request(1, 3, gpu, null))));
    }

    @Test
    void theDefaultCalculatorCountsOnlyMemory() {
        cluster = new ModelCluster(new DefaultResourceCalculator());
        algorithm.init(cluster.context);
        addNodes(1);
        assertEquals(4, placed(plan(request(1, 5, Resource.newInstance(250, 100), null))).size());
    }

    @Test
    void tooManyResourceTypesFailAtStart() {
        defineTypes("a,b,c,d,e,f,g,h,i,j,k,l,m,n");
        try {
            Exception refusal =
                    assertThrows(IllegalArgumentException.class, () -> algorithm.init(cluster.context));
            assertEquals("Fairlot takes 15 resource types, not 16", refusal.getMessage());
        } finally {
            defineTypes(GPU);
        }
    }

    @Test
    void aNodeTooLargeForFairlotIsLeftOut() {
        addNodes(1);
        cluster.addNode("vast", "/r", Resource.newInstance(Long.MAX_VALUE / 2, 1));
        assertEquals(List.of(nodes.get(0), nodes.get(0)), placed(plan(request(1, 2, SMALL, null))));
    }

    @Test
    void followsEveryChangeOfANode() {
        SchedulerNode node = addNodes(1).get(0);
        SchedulingRequest tenths = request(1, 100, Resource.newInstance(100, 1), null);
        assertEquals(10, placed(plan(tenths)).size());
        cluster.start(self, node, Resource.newInstance(700, 1), Set.of());
        assertEquals(3, placed(plan(tenths)).size());
        node.updateTotalResource(Resource.newInstance(500, 100));
        assertEquals(0, placed(plan(tenths)).size());
        node.deductUnallocatedResource(Resources.negate(Resource.newInstance(700, 1)));
        assertEquals(5, placed(plan(tenths)).size());
        cluster.reserve(node);
        assertEquals(0, placed(plan(tenths)).size());
        node.setReservedContainer(null);

        SchedulingRequest labelled = request(1, 1, SMALL, targetIn(NODE, nodePartition("gpu")));
        assertEquals(List.of(), placed(plan(labelled)));
        node.updateLabels(Set.of("gpu"));
        assertEquals(List.of(node), placed(plan(labelled)));

        SchedulingRequest fast =
                request(1, 1, SMALL, targetNodeAttribute(NODE, EQ, nodeAttribute("disk", "ssd")));
        assertEquals(List.of(), placed(plan(fast)));
        node.updateNodeAttributes(Set.of(attribute("rm.yarn.io", "disk", "ssd")));
        assertEquals(List.of(node), placed(plan(fast)));
    }

    @Test
    void aDecommissioningNodeTakesNothingButItsTagsCountInItsRack() {
        addNodes(4);
        cluster.start(self, nodes.get(0), SMALL, Set.of("db"));
        cluster.setState(nodes.get(0), NodeState.DECOMMISSIONING);
        SchedulingRequest near = request(1, 2, SMALL, targetIn(RACK, allocationTag("db")));
        assertEquals(List.of(nodes.get(3), nodes.get(3)), placed(plan(near)));
    }

    @Test
    void nothingIsKeptOfApplicationsOrOfNodesThatHaveGone() {
        AbstractConstraint apart = targetNotIn(NODE, allocationTagWithNamespace("all", "db"));
        for (int round = 0; round < 10; round++) {
            nodes.forEach(cluster::removeNode);
            nodes.clear();
            // Two come back under their old names, as after a restart.
            addNodes(2).add(cluster.addNode("new" + round, "/r", Resource.newInstance(1000, 100)));
            cluster.start(self, nodes.get(2), SMALL, Set.of("db"));
            self = cluster.addApplication();
            assertEquals(List.of(1), rejected(plan(request(1, 3, SMALL, apart, "db"))));
        }
        Mirror mirror = algorithm.mirror();
        assertEquals(3, mirror.agents().size());
        assertEquals(3, mirror.allocator.agents().size());
        assertEquals(List.of(mirror.allocator.frameworkNamed("occupant")), mirror.allocator.frameworks());
        mirror.allocator.audit();
    }

    private void assertRejectedAlone(SchedulingRequest request, String cause) {
        try (PluginLog log = new PluginLog()) {
            ConstraintPlacementAlgorithmOutput plan = plan(request, request(8, 1, SMALL, null));
            assertEquals(nodes, placed(plan));
            assertEquals(8, plan.getPlacedRequests().get(0).getSchedulingRequest().getAllocationRequestId());
            assertEquals(List.of(3), rejected(plan));
            String line = log.lines.get(0);
            assertTrue(line.startsWith("WARN Rejecting request 7 of " + self) && line.contains(cause), line);
        }
    }

    private static void defineTypes(String types) {
        YarnConfiguration settings = new YarnConfiguration();
        settings.set(YarnConfiguration.RESOURCE_TYPES, types);
        ResourceUtils.resetResourceTypes(settings);
    }

    /** Deals the nodes to three racks in turn. */
    private List<SchedulerNode> addNodes(int count) {
        for (int i = 0; i < count; i++) {
            nodes.add(cluster.addNode("n" + i, "/rack" + i % 3, Resource.newInstance(1000, 100)));
        }
        return nodes;
    }

    private ConstraintPlacementAlgorithmOutput plan(SchedulingRequest... requests) {
        return ModelCluster.plan(algorithm, ModelCluster.batch(self, List.of(requests)));
    }

    private static List<SchedulerNode> placed(ConstraintPlacementAlgorithmOutput plan) {
        return plan.getPlacedRequests().stream()
                .flatMap(placed -> placed.getNodes().stream())
                .collect(toList());
    }

    private static List<Integer> rejected(ConstraintPlacementAlgorithmOutput plan) {
        return plan.getRejectedRequests().stream()
                .map(rejected -> rejected.getSchedulingRequest().getResourceSizing().getNumAllocations())
                .collect(toList());
    }

    private Set<SchedulerNode> admitted(SchedulingRequest request) throws Exception {
        PlacementConstraintManager levels = cluster.context.getPlacementConstraintManager();
        AllocationTagsManager live = cluster.context.getAllocationTagsManager();
        Set<SchedulerNode> admitted = new HashSet<>();
        for (SchedulerNode node : nodes) {
            if (PlacementConstraintsUtil.canSatisfyConstraints(self, request, node, levels, live)) {
                admitted.add(node);
            }
        }
        return admitted;
    }

    private void commit(ConstraintPlacementAlgorithmOutput plan) throws Exception {
        for (PlacedSchedulingRequest placed : plan.getPlacedRequests()) {
            SchedulingRequest request = placed.getSchedulingRequest();
            Resource size = request.getResourceSizing().getResources();
            for (SchedulerNode node : placed.getNodes()) {
                assertTrue(admitted(request).contains(node), request::toString);
                assertTrue(Resources.fitsIn(size, node.getUnallocatedResource()), node::toString);
                cluster.start(self, node, size, request.getAllocationTags());
            }
        }
    }

    private void randomCluster() {
        emptyCluster();
        for (SchedulerNode node : addNodes(8)) {
            node.updateLabels(Stream.of(any(PARTITIONS)).filter(label -> !label.isEmpty()).collect(toSet()));
            node.updateNodeAttributes(IntStream.range(0, random.nextInt(6))
                    .mapToObj(unused -> attribute(any(PREFIXES), any(ATTRIBUTES), any(VALUES)))
                    .collect(toSet()));
            for (int live = random.nextInt(12); live > 0; live--) {
                cluster.start(any(applications), node, SMALL, someTags());
            }
        }
    }

    private AbstractConstraint randomConstraint(int depth) {
        String scope = any(List.of(NODE, NODE, RACK));
        int min = random.nextInt(4) - 1;
        switch (random.nextInt(depth > 0 ? 10 : 6)) {
            case 0:
                return targetIn(scope, randomTarget());
            case 1:
                // The specialised classes say the same as a single constraint.
                PlacementConstraint apart = targetNotIn(scope, randomTarget()).build();
                return new SpecializedConstraintTransformer(apart).transform().getConstraintExpr();
            case 2:
                return targetCardinality(
                        scope, min, min + any(List.of(1, 2)), randomTarget(), randomTarget());
            case 3:
                return targetCardinality(scope, min, Integer.MAX_VALUE, randomTarget());
            case 4:
                return targetIn(NODE, any(List.of(nodePartition(), nodePartition(any(PARTITIONS)))));
            case 5:
                String key = any(List.of("", "rm.yarn.io/", "nm.yarn.io/")) + any(ATTRIBUTES);
                return targetNodeAttribute(scope, any(List.of(EQ, NE)), nodeAttribute(key, any(VALUES)));
            case 6:
            case 7:
                return and(randomConstraints(random.nextInt(3), depth - 1));
            default:
                return or(randomConstraints(1 + random.nextInt(3), depth - 1));
        }
    }

    private AbstractConstraint[] randomConstraints(int count, int depth) {
        return Stream.generate(() -> randomConstraint(depth)).limit(count).toArray(AbstractConstraint[]::new);
    }

    private TargetExpression randomTarget() {
        String namespace = any(List.of("", "self", "not-self", "all", "app-id/" + any(applications),
                "app-id/application_9_9", "app-tag/etl", "app-tag/a:b", "app-tag/none"));
        return allocationTagWithNamespace(namespace, someTags().toArray(String[]::new));
    }

    private Set<String> someTags() {
        return Stream.generate(() -> any(TAGS)).limit(1 + random.nextInt(2)).collect(toSet());
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static NodeAttribute attribute(String prefix, String name, String value) {
        return NodeAttribute.newInstance(prefix, name, NodeAttributeType.STRING, value);
    }
}
