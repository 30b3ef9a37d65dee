//! Two frameworks share one machine, each launching a task from every offer until it is full.

use std::time::Duration;

use fairlot::Allocator;

fn main() -> fairlot::Result<()> {
    let mut allocator = Allocator::default();
    let machine = allocator.parse("cpus:8;mem:16384")?;
    let tasks = [allocator.parse("cpus:2;mem:4096")?];
    allocator.add_agent("n1", &machine)?;
    allocator.add_framework("spark", &["analytics".parse()?])?;
    allocator.add_framework("nginx", &["web".parse()?])?;

    let (mut offers, mut leases) = (Vec::new(), Vec::new());
    loop {
        allocator.make_offers(&mut offers);
        if offers.is_empty() {
            return Ok(());
        }
        for offer in offers.drain(..) {
            let framework = allocator.offer(offer)?.framework;
            allocator.accept(offer, &tasks, Duration::ZERO, &mut leases)?;
            println!("{} launches a task", allocator.framework_name(framework)?);
        }
    }
}
