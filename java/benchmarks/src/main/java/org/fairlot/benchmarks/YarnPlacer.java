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
import org.fairlot.yarn.ModelCluster;
import org.fairlot.yarn.Requests;

/** Gives one of YARN's placement algorithms a batch with a request for each job. Nothing is committed. */
final class YarnPlacer implements Placer {
    private final Workload workload;
    private final ConstraintPlacementAlgorithm algorithm;
    private final ApplicationId application;
    private BatchedRequests batch;
    private ConstraintPlacementAlgorithmOutput plan;

    YarnPlacer(Workload workload, ConstraintPlacementAlgorithm algorithm) {
        this.workload = workload;
        this.algorithm = algorithm;
        ModelCluster cluster = new ModelCluster(new DominantResourceCalculator());
        application = cluster.addApplication();
        for (Workload.Agent agent : workload.agents) {
            NodeAttribute disk = NodeAttribute.newInstance("disk", NodeAttributeType.STRING, agent.disk);
            cluster.addNode(agent.name, "/rack", Resource.newInstance(agent.memory, agent.cpus))
                    .updateNodeAttributes(Set.of(disk));
        }
        algorithm.init(cluster.context);
    }

    /** The default algorithm counts its requests down, so each run needs new ones. */
    @Override
    public void reset() {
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

    private SchedulingRequest request(Workload.Job job) {
        AbstractConstraint constraint =
                workload.constrained ? targetNotIn(NODE, allocationTag(job.name)) : null;
        if (job.needsSsd) {
            constraint = and(targetNodeAttribute(NODE, EQ, nodeAttribute("disk", "ssd")), constraint);
        }
        Resource size = Resource.newInstance(job.memory, job.cpus);
        return Requests.request(job.index, job.tasks, size, constraint, job.name);
    }
}
