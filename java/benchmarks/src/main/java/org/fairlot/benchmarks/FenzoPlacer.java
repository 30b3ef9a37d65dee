package org.fairlot.benchmarks;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.netflix.fenzo.ConstraintEvaluator;
import com.netflix.fenzo.SchedulingResult;
import com.netflix.fenzo.TaskRequest;
import com.netflix.fenzo.TaskScheduler;
import com.netflix.fenzo.VMTaskFitnessCalculator;
import com.netflix.fenzo.VirtualMachineLease;
import com.netflix.fenzo.plugins.HostAttrValueConstraint;
import com.netflix.fenzo.plugins.UniqueHostAttrConstraint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.mesos.Protos;

/**
 * Runs one {@code scheduleOnce} on offers that Fenzo already holds. It takes the first agent that fits, which
 * is its fastest setting, and the assignments are not booked with its task assigner.
 */
final class FenzoPlacer implements Placer {
    private final Workload workload;
    private final List<Task> tasks = new ArrayList<>();
    private final TaskScheduler scheduler = new TaskScheduler.Builder()
            .withLeaseRejectAction(offer -> {})
            .withFitnessGoodEnoughFunction(fitness -> true)
            .disableShortfallEvaluation()
            .build();
    private SchedulingResult result;

    FenzoPlacer(Workload workload) {
        this.workload = workload;
        for (Workload.Job job : workload.jobs) {
            Set<String> ids =
                    IntStream.range(0, job.tasks).mapToObj(task -> job.name + "." + task).collect(toSet());
            List<ConstraintEvaluator> constraints = new ArrayList<>();
            if (job.disk != null) {
                constraints.add(new HostAttrValueConstraint("disk", task -> job.disk));
            }
            if (workload.constrained) {
                constraints.add(new UniqueHostAttrConstraint(task -> ids));
            }
            ids.forEach(id -> tasks.add(new Task(id, job, constraints)));
        }
    }

    /** Offers expire in the next run, and are taken in by the one after. */
    @Override
    public void reset() {
        scheduler.expireAllLeases();
        scheduler.scheduleOnce(List.of(), List.of());
        scheduler.scheduleOnce(List.of(), workload.agents.stream().map(Offer::new).collect(toList()));
    }

    @Override
    public Object place() {
        result = scheduler.scheduleOnce(tasks, List.of());
        return result;
    }

    @Override
    public List<Workload.Assignment> assignments() {
        return result.getResultMap().values().stream()
                .flatMap(host -> host.getTasksAssigned().stream())
                .map(task -> new Workload.Assignment(
                        ((Task) task.getRequest()).job, workload.agent(task.getHostname())))
                .collect(toList());
    }

    @Override
    public void close() {
        scheduler.shutdown();
    }

    private static final class Task implements TaskRequest {
        private final String id;
        private final Workload.Job job;
        private final List<ConstraintEvaluator> constraints;
        private AssignedResources assigned;

        Task(String id, Workload.Job job, List<ConstraintEvaluator> constraints) {
            this.id = id;
            this.job = job;
            this.constraints = constraints;
        }

        @Override public String getId() { return id; }
        @Override public String taskGroupName() { return job.name; }
        @Override public double getCPUs() { return job.cpus; }
        @Override public double getMemory() { return job.memory; }
        @Override public double getNetworkMbps() { return 0; }
        @Override public double getDisk() { return 0; }
        @Override public int getPorts() { return 0; }
        @Override public Map<String, Double> getScalarRequests() { return Map.of(); }
        @Override public Map<String, NamedResourceSetRequest> getCustomNamedResources() { return Map.of(); }
        @Override public List<ConstraintEvaluator> getHardConstraints() { return constraints; }
        @Override public List<VMTaskFitnessCalculator> getSoftConstraints() { return List.of(); }
        @Override public void setAssignedResources(AssignedResources resources) { assigned = resources; }
        @Override public AssignedResources getAssignedResources() { return assigned; }
    }

    private static final class Offer implements VirtualMachineLease {
        private final Workload.Agent agent;
        private final Map<String, Protos.Attribute> attributes;
        private final long made = System.currentTimeMillis();

        Offer(Workload.Agent agent) {
            this.agent = agent;
            Protos.Attribute.Builder disk = Protos.Attribute.newBuilder().setName("disk");
            disk.setType(Protos.Value.Type.TEXT).getTextBuilder().setValue(agent.disk);
            // Fenzo looks up null, which Map.of refuses.
            attributes = Collections.singletonMap("disk", disk.build());
        }

        @Override public String getId() { return agent.name; }
        @Override public long getOfferedTime() { return made; }
        @Override public String hostname() { return agent.name; }
        @Override public String getVMID() { return agent.name; }
        @Override public double cpuCores() { return agent.cpus; }
        @Override public double memoryMB() { return agent.memory; }
        @Override public double networkMbps() { return 0; }
        @Override public double diskMB() { return 0; }
        @Override public List<Range> portRanges() { return List.of(); }
        @Override public Protos.Offer getOffer() { return null; }
        @Override public Map<String, Protos.Attribute> getAttributeMap() { return attributes; }
        @Override public Double getScalarValue(String name) { return null; }
        @Override public Map<String, Double> getScalarValues() { return Map.of(); }
    }
}
