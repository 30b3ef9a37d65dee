package org.fairlot.benchmarks;

import static java.util.stream.Collectors.toList;
import static org.apache.hadoop.yarn.api.records.NodeAttributeOpCode.EQ;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.NODE;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.PlacementTargets.allocationTag;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.PlacementTargets.nodeAttribute;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.and;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.targetNodeAttribute;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.targetNotIn;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.NodeAttribute;
import org.apache.hadoop.yarn.api.records.NodeAttributeType;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.api.resource.PlacementConstraint.AbstractConstraint;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.api.ConstraintPlacementAlgorithm;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.api.ConstraintPlacementAlgorithmOutput;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.api.PlacedSchedulingRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.processor.BatchedRequests;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.fairlot.yarn.ModelCluster;
import org.fairlot.yarn.Requests;

/** Gives one of YARN's placement algorithms a batch with a request for each job. Nothing is committed. */
final class YarnPlacer implements Placer {
    /** On a live cluster, one node in this many changes between batches. */
    private static final int CHURN = 100;

    private final Workload workload;
    private final boolean live;
    private final List<SchedulerNode> nodes = new ArrayList<>();
    private final Random random = new Random(1);
    private final ConstraintPlacementAlgorithm algorithm;
    private final ApplicationId application;
    private BatchedRequests batch;
    private ConstraintPlacementAlgorithmOutput plan;

    YarnPlacer(Workload workload, ConstraintPlacementAlgorithm algorithm, boolean live) {
        this.workload = workload;
        this.live = live;
        this.algorithm = algorithm;
        ModelCluster cluster = new ModelCluster(new DominantResourceCalculator());
        application = cluster.addApplication();
        for (Workload.Agent agent : workload.agents) {
            NodeAttribute disk = NodeAttribute.newInstance("disk", NodeAttributeType.STRING, agent.disk);
            Resource total = Resource.newInstance(agent.memory, agent.cpus);
            SchedulerNode node = cluster.addNode(agent.name, "/rack", total);
            node.updateNodeAttributes(Set.of(disk));
            nodes.add(node);
        }
        algorithm.init(cluster.context);
    }

    /** The default algorithm counts its requests down, so each run needs new ones. */
    @Override
    public void reset() {
        if (live && plan != null) {
            // A commit would change a node that was chosen, which is one that may well be chosen again.
            changeUse(plan.getPlacedRequests().get(0).getNodes().get(0));
            random.ints(nodes.size() / CHURN, 0, nodes.size()).forEach(node -> changeUse(nodes.get(node)));
        }
        batch = ModelCluster.batch(application, workload.jobs.stream().map(this::request).collect(toList()));
    }

    @Override
    public Object place() {
        plan = ModelCluster.plan(algorithm, batch);
        return plan;
    }

    @Override
    public List<Workload.Assignment> assignments() {
        List<Workload.Assignment> assignments = new ArrayList<>();
        for (PlacedSchedulingRequest placed : plan.getPlacedRequests()) {
            int job = (int) placed.getSchedulingRequest().getAllocationRequestId();
            for (SchedulerNode node : placed.getNodes()) {
                Workload.Agent agent = workload.agent(node.getNodeName());
                assignments.add(new Workload.Assignment(workload.jobs.get(job), agent));
            }
        }
        return assignments;
    }

    @Override
    public void close() {
        // YARN's algorithms have nothing to close.
    }

    /** Gives a node another number of small containers, from none to three. */
    private void changeUse(SchedulerNode node) {
        Resource used = node.getAllocatedResource();
        int containers = (used.getVirtualCores() + 1 + random.nextInt(3)) % 4;
        Resource use = Resource.newInstance(1024 * containers, containers);
        node.deductUnallocatedResource(Resources.subtract(use, used));
    }

    private SchedulingRequest request(Workload.Job job) {
        AbstractConstraint constraint =
                workload.constrained ? targetNotIn(NODE, allocationTag(job.name)) : null;
        if (job.disk != null) {
            constraint = and(targetNodeAttribute(NODE, EQ, nodeAttribute("disk", job.disk)), constraint);
        }
        Resource size = Resource.newInstance(job.memory, job.cpus);
        return Requests.request(job.index, job.tasks, size, constraint, job.name);
    }
}
