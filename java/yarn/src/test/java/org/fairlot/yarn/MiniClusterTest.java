package org.fairlot.yarn;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.NODE;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.PlacementTargets.allocationTag;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.targetIn;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.targetNotIn;
import static org.fairlot.yarn.Requests.request;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.RejectedSchedulingRequest;
import org.apache.hadoop.yarn.api.records.RejectionReason;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.YarnApplicationAttemptState;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.api.resource.PlacementConstraint;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.MiniYARNCluster;
import org.apache.hadoop.yarn.util.Records;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The plug-in inside a real resource manager, with three node managers and a real client. */
@Timeout(180)
class MiniClusterTest {
    private static final int NODES = 3;

    private static MiniYARNCluster cluster;
    private static YarnClient client;

    @BeforeAll
    static void start() throws Exception {
        YarnConfiguration settings = new YarnConfiguration();
        settings.addResource("fairlot-site.xml");
        settings.set(YarnConfiguration.RM_BIND_HOST, "127.0.0.1");
        settings.set(YarnConfiguration.NM_BIND_HOST, "127.0.0.1");
        settings.setBoolean(YarnConfiguration.RM_SCHEDULER_INCLUDE_PORT_IN_NODE_NAME, true);
        settings.setInt(YarnConfiguration.RM_SCHEDULER_MINIMUM_ALLOCATION_MB, 128);
        settings.setBoolean(YarnConfiguration.NM_DISK_HEALTH_CHECK_ENABLE, false);
        settings.set("yarn.scheduler.capacity.root.queues", "default");
        settings.set("yarn.scheduler.capacity.root.default.capacity", "100");
        cluster = new MiniYARNCluster("fairlot", NODES, 1, 1);
        cluster.init(settings);
        cluster.start();
        await(() -> cluster.getResourceManager().getResourceScheduler().getNumClusterNodes() == NODES);
        client = YarnClient.createYarnClient();
        client.init(cluster.getConfig());
        client.start();
    }

    @AfterAll
    static void stop() {
        client.stop();
        cluster.stop();
    }

    @Test
    void fooAndBarGetSixContainersAndTwoRejections() throws Exception {
        Map<Set<String>, PlacementConstraint> apart = Map.of(
                Set.of("foo"), targetNotIn(NODE, allocationTag("foo")).build(),
                Set.of("bar"), targetNotIn(NODE, allocationTag("bar")).build());
        Resource size = Resource.newInstance(512, 1);
        try (PluginLog log = new PluginLog(); Master master = new Master(apart)) {
            master.link.addSchedulingRequests(List.of(
                    request(1, 1, size, null, "foo"),
                    request(2, 1, size, null, "foo"),
                    request(3, 1, size, null, "foo"),
                    request(4, 1, size, null, "foo"),
                    request(5, 4, size, null, "bar")));
            // One heartbeat plans and the next commits. The last attempt must find the commits done, or it
            // would be YARN's commit that turns it down, under another reason.
            master.heartbeat();
            await(() -> !log.lines.isEmpty());
            master.heartbeat();
            await(() -> master.liveContainers() == 6);
            master.heartbeatUntil(6, 2);

            String plan =
                    "DEBUG Planned 6 containers and rejected 2 requests for " + master.id + ", attempt 1";
            assertEquals(plan, log.lines.get(0));
            Map<NodeId, Set<Set<String>>> tags = master.containers.stream()
                    .collect(groupingBy(
                            Container::getNodeId, mapping(Container::getAllocationTags, toSet())));
            assertEquals(NODES, tags.size());
            tags.values().forEach(onNode -> assertEquals(Set.of(Set.of("foo"), Set.of("bar")), onNode));
            assertEquals(List.of("4 [foo] x1", "5 [bar] x1"), master.unplaced());
        }
    }

    /** YARN's default algorithm never answers a request without tags, and stops at six for each node. */
    @Test
    void placesWhatTheDefaultAlgorithmCannot() throws Exception {
        try (Master master = new Master(Map.of())) {
            master.link.addSchedulingRequests(List.of(request(1, 21, Resource.newInstance(128, 1), null)));
            master.heartbeatUntil(21, 0);
        }
    }

    @Test
    void commitsAnAffinityAfterWhatItNeedsAndRejectsAnUnknownScope() throws Exception {
        Resource size = Resource.newInstance(128, 1);
        try (Master master = new Master(Map.of())) {
            master.link.addSchedulingRequests(List.of(
                    request(1, 1, size, targetIn(NODE, allocationTag("db")), "web"),
                    request(2, 2, size, targetNotIn("zone", allocationTag("db")), "cache"),
                    request(3, 1, size, null, "db")));
            master.heartbeatUntil(2, 1);
            assertEquals(master.containers.get(0).getNodeId(), master.containers.get(1).getNodeId());
            assertEquals(List.of("2 [cache] x2"), master.unplaced());
        }
    }

    @Test
    void keepsOffANodeThatTheApplicationBlacklists() throws Exception {
        try (Master master = new Master(Map.of())) {
            NodeId shunned = cluster.getNodeManager(0).getNMContext().getNodeId();
            master.link.updateBlacklist(List.of(shunned.toString()), null);
            master.heartbeat();
            master.link.addSchedulingRequests(List.of(request(1, 4, Resource.newInstance(128, 1), null)));
            master.heartbeatUntil(4, 0);
            master.containers.forEach(container -> assertNotEquals(shunned, container.getNodeId()));
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void everyServerListensOnLoopbackAtAnEphemeralPort() throws IOException {
        String range = Files.readAllLines(Path.of("/proc/sys/net/ipv4/ip_local_port_range")).get(0);
        int lowest = Integer.parseInt(range.split("\\s+")[0]);
        List<InetSocketAddress> servers = Listeners.ofThisProcess();
        // Four RPC servers and a web app in the resource manager; two and a web app in each node manager.
        assertEquals(5 + 3 * NODES, servers.size(), servers::toString);
        for (InetSocketAddress server : servers) {
            assertTrue(
                    server.getAddress().isLoopbackAddress() && server.getPort() >= lowest, server::toString);
        }
    }

    @Test
    void theManualShowsTheseSettings() throws IOException {
        String settings = Files.readString(Path.of("src/test/resources/fairlot-site.xml"));
        assertTrue(Files.readString(Path.of("../../docs/yarn.md")).contains(settings));
    }

    private static void await(Callable<Boolean> condition) throws Exception {
        while (!condition.call()) {
            Thread.sleep(20);
        }
    }

    /** An application master that runs in the test's own process. */
    private static final class Master implements AutoCloseable {
        final AMRMClient<AMRMClient.ContainerRequest> link = AMRMClient.createAMRMClient();
        final List<Container> containers = new ArrayList<>();
        final List<RejectedSchedulingRequest> rejections = new ArrayList<>();
        final ApplicationId id;
        final ApplicationAttemptId attempt;

        Master(Map<Set<String>, PlacementConstraint> constraints) throws Exception {
            ApplicationSubmissionContext submission =
                    client.createApplication().getApplicationSubmissionContext();
            submission.setUnmanagedAM(true);
            submission.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
            id = client.submitApplication(submission);
            await(() -> client.getApplicationReport(id).getYarnApplicationState()
                    == YarnApplicationState.ACCEPTED);
            attempt = client.getApplicationReport(id).getCurrentApplicationAttemptId();
            await(() -> client.getApplicationAttemptReport(attempt).getYarnApplicationAttemptState()
                    == YarnApplicationAttemptState.LAUNCHED);

            UserGroupInformation user = UserGroupInformation.createRemoteUser(attempt.toString());
            user.addToken(client.getAMRMToken(id));
            user.doAs((PrivilegedExceptionAction<?>) () -> {
                link.init(cluster.getConfig());
                link.start();
                return link.registerApplicationMaster("localhost", 0, "", constraints);
            });
        }

        void heartbeat() throws IOException, YarnException {
            AllocateResponse response = link.allocate(0);
            containers.addAll(response.getAllocatedContainers());
            rejections.addAll(response.getRejectedSchedulingRequests());
        }

        void heartbeatUntil(int granted, int rejected) throws Exception {
            await(() -> {
                heartbeat();
                return containers.size() + rejections.size() >= granted + rejected;
            });
            assertEquals(granted, containers.size(), rejections::toString);
            assertEquals(rejected, rejections.size());
        }

        int liveContainers() {
            return cluster.getResourceManager().getResourceScheduler()
                    .getSchedulerAppInfo(attempt).getLiveContainers().size();
        }

        /** The id, tags and count of each request that the planner turned down. */
        List<String> unplaced() {
            return rejections.stream()
                    .filter(rejection -> rejection.getReason() == RejectionReason.COULD_NOT_PLACE_ON_NODE)
                    .map(RejectedSchedulingRequest::getRequest)
                    .map(request -> request.getAllocationRequestId() + " " + request.getAllocationTags()
                            + " x" + request.getResourceSizing().getNumAllocations())
                    .sorted()
                    .collect(toList());
        }

        @Override
        public void close() throws IOException, YarnException {
            link.unregisterApplicationMaster(FinalApplicationStatus.SUCCEEDED, "", "");
            link.stop();
        }
    }
}
