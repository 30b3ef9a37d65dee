//! One thread at a time gets in, and sees all that the last one did.

use super::{at_least, status};
use crate::ErrorKind::Busy;
use crate::runtime::Exclusive;

#[test]
fn a_second_thread_follows_or_is_turned_away() {
    at_least(10).check(&[(Ok(0), Ok(1)), (Ok(1), Ok(0)), (Ok(0), Err(Busy)), (Err(Busy), Ok(0))], |race| {
        let visits = Exclusive::new(0);
        let visit = || status(visits.enter(|visits| Ok(std::mem::replace(visits, *visits + 1))));
        let (one, other) = race.run(visit, visit);
        assert_eq!(visit(), Ok(one.iter().chain(&other).count()));
        (one, other)
    });
}
