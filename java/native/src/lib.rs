//! The native half of Fairlot's Java library.
//!
//! The native methods have one form: arguments come in a `long[]`, and the reply goes back in another. So a
//! batch is one call, and no Java code is called from here. Only the port kernel has a form of its own.

mod allocator;
mod answers;
mod call;
mod change;
mod cluster;
mod constraints;
mod drf;
mod failure;
mod ports;
mod queue;
mod reader;
mod records;
mod resources;
mod runtime;
mod writer;

call::export! {
    "Native":
    allocatorMakeOffers => allocator::make_offers,
    allocatorNew => allocator::new,
    allocatorNextDeadline => allocator::next_deadline,
    allocatorPlace => allocator::place,
    allocatorSetTime => allocator::set_time,
    attributesParse => constraints::parse_attributes,
    clusterAgentName => cluster::agent_name,
    clusterAgentNamed => cluster::agent_named,
    clusterAgentStanding => cluster::agent_standing,
    clusterAgents => cluster::agents,
    clusterAnswer => answers::enter,
    clusterApply => cluster::apply,
    clusterApplyAll => cluster::apply_all,
    clusterAudit => cluster::audit,
    clusterExplain => cluster::explain,
    clusterFrameworkName => cluster::framework_name,
    clusterFrameworkNamed => cluster::framework_named,
    clusterFrameworkShares => cluster::framework_shares,
    clusterFrameworkStanding => cluster::framework_standing,
    clusterFrameworks => cluster::frameworks,
    clusterLease => cluster::lease,
    clusterLeaseStanding => cluster::lease_standing,
    clusterOffer => cluster::offer,
    clusterPlanPreemption => cluster::plan_preemption,
    clusterRoleStanding => cluster::role_standing,
    clusterRoles => cluster::roles,
    clusterStanding => cluster::standing,
    clusterTime => cluster::time,
    constraintParse => constraints::parse,
    constraintTest => constraints::test,
    drfSort => drf::sort,
    matchParse => constraints::parse_match,
    matchTest => constraints::test_match,
    pendingResult => runtime::pending_result,
    pendingWait => runtime::pending_wait,
    queueClose => queue::close,
    queuePoll => queue::poll,
    queueWait => queue::wait,
    resourcesAdd => resources::add,
    resourcesBuild => resources::build,
    resourcesContain => resources::contain,
    resourcesFitTasks => resources::fit_tasks,
    resourcesParse => resources::parse,
    resourcesPickPorts => resources::pick_ports,
    resourcesPrint => resources::print,
    resourcesSubtract => resources::subtract,
    runtimeNew => runtime::new,
    runtimeOpenQueue => runtime::open_queue,
    runtimePump => runtime::pump,
    runtimeShutdown => runtime::shutdown,
    runtimeStanding => runtime::standing,
    runtimeStart => runtime::start,
    runtimeSubmit => runtime::submit,
    sorterAdd => drf::add,
    sorterCharge => drf::charge,
    sorterCredit => drf::credit,
    sorterFind => drf::find,
    sorterHeld => drf::held,
    sorterNew => drf::new,
    sorterOrder => drf::order,
    sorterPath => drf::path,
    sorterPoorest => drf::poorest,
    sorterRemove => drf::remove,
    sorterSetActive => drf::set_active,
    sorterSetTotals => drf::set_totals,
    sorterSetWeight => drf::set_weight,
    sorterShare => drf::share,
}

#[cfg(debug_assertions)]
call::export! {
    "MisuseTest":
    panicInSorter => drf::panic,
}
