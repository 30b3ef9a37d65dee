package org.fairlot.benchmarks;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.fairlot.Allocator;
import org.fairlot.Answers;
import org.fairlot.Attributes;
import org.fairlot.Change;
import org.fairlot.Constraint;
import org.fairlot.Outcome;
import org.fairlot.Placement;
import org.fairlot.Request;
import org.fairlot.Resources;
import org.fairlot.Terms;

/** Queues a request for each job, runs a pass, and reads every grant. */
final class FairlotPlacer implements Placer {
    private final Workload workload;
    private final Allocator allocator = new Allocator();
    private final long framework = allocator.apply(Change.addFramework("jobs", List.of("*"), false)).id();
    private final List<Request> requests = new ArrayList<>();
    private final Placement grants = new Placement();

    FairlotPlacer(Workload workload) {
        this.workload = workload;
        for (Workload.Agent agent : workload.agents) {
            Attributes attributes = Attributes.parse("disk:" + agent.disk);
            allocator.addAgent(agent.name, size(agent.cpus, agent.memory), attributes);
        }
        for (Workload.Job job : workload.jobs) {
            Terms.Builder terms = Terms.builder().value(job.index).tags(job.name);
            if (workload.constrained) {
                String apart = "notin,node," + job.name;
                String all = job.disk == null ? apart : "and(disk=" + job.disk + ":" + apart + ")";
                terms.constraint(Constraint.parse(all));
            }
            Request.Builder request = Request.builder(size(job.cpus, job.memory)).count(job.tasks);
            requests.add(request.terms(terms.build()).unplaced(Request.Unplaced.REJECT).build());
        }
    }

    @Override
    public void reset() {
        Answers releases = new Answers();
        IntStream.range(0, grants.size()).forEach(grant -> releases.release(grants.lease(grant)));
        allocator.answer(releases);
    }

    @Override
    public Object place() {
        List<Change> changes = new ArrayList<>(requests.size());
        requests.forEach(request -> changes.add(Change.request(framework, "*", request)));
        allocator.applyAll(changes).forEach(Outcome::effect);
        allocator.place(grants);
        long read = 0;
        for (int grant = 0; grant < grants.size(); grant++) {
            read += grants.lease(grant) + grants.agent(grant) + grants.value(grant);
        }
        return read;
    }

    @Override
    public List<Workload.Assignment> assignments() {
        return IntStream.range(0, grants.size())
                .mapToObj(grant -> new Workload.Assignment(
                        workload.jobs.get((int) grants.value(grant)),
                        workload.agent(allocator.agentName(grants.agent(grant)))))
                .collect(toList());
    }

    @Override
    public void close() {
        allocator.close();
    }

    private static Resources size(int cpus, int memory) {
        return Resources.builder().scalar("cpus", cpus).scalar("mem", memory).build();
    }
}
