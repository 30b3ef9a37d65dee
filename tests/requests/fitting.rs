//! Fitting tasks to an offer, with no allocator.

use fairlot::resources::{Unit, fit_tasks};
use fairlot::{Catalogue, Result, Role};

/// The parts for tasks of `size` and so many more ports, having checked that everything adds up to the offer.
fn fit(offer: &str, size: &str, ports: u32, overhead: &str) -> Result<Vec<String>> {
    let mut catalogue = Catalogue::default();
    let (offer, overhead) = (catalogue.parse(offer)?, catalogue.parse(overhead)?);
    let unit = Unit { size: catalogue.parse(size)?, ports: Some((catalogue.ranges("ports")?, ports)) };
    let fitting = fit_tasks(&offer, &Role::new("web")?, &unit, Some(&overhead), usize::MAX)?;
    let mut sum = fitting.left;
    fitting.parts.iter().chain([&fitting.overhead]).try_for_each(|part| sum.try_add(part))?;
    assert_eq!(sum, offer);
    Ok(fitting.parts.iter().map(|part| catalogue.display(part).to_string()).collect())
}

#[test]
fn an_exact_port_fits_only_a_range_that_has_it_and_keeps_its_role() -> Result<()> {
    assert_eq!(fit("ports:[31100-31200]", "ports:[30100-30100]", 0, "")?.len(), 0);
    assert_eq!(fit("ports(web):[30000-31000]", "ports:[30100-30100]", 0, "")?, ["ports(web):[30100-30100]"]);
    assert_eq!(fit("ports(db):[30000-31000]", "ports:[30100-30100]", 0, "")?.len(), 0);
    Ok(())
}

#[test]
fn wanting_no_port_always_fits() -> Result<()> {
    for offer in ["cpus:1", "cpus:1;ports:[31100-31200]"] {
        assert_eq!(fit(offer, "cpus:1", 0, "")?, ["cpus:1"]);
    }
    Ok(())
}

#[test]
fn the_overhead_is_paid_once_unless_the_executor_runs() -> Result<()> {
    for (offer, overhead, tasks) in
        [("cpus:4", "cpus:1", 3), ("cpus:1.5", "cpus:1", 0), ("cpus:4.5", "cpus:0.5", 4), ("cpus:4", "", 4)]
    {
        assert_eq!(fit(offer, "cpus:1", 0, overhead)?.len(), tasks, "{offer} less {overhead}");
    }
    Ok(())
}

#[test]
fn parts_use_reservations_first_and_share_no_port() -> Result<()> {
    let parts = fit("cpus:9;cpus(web):3;ports:[1-5]", "cpus:2", 2, "")?;
    assert_eq!(parts, ["cpus(web):2;ports:[1-2]", "cpus:1;cpus(web):1;ports:[3-4]"]);
    Ok(())
}
