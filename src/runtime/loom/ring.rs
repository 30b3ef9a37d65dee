//! Every item crosses the ring once and in order. Its positions wrap around after the first.

use super::{Race, at_least};
use crate::runtime::ring::{Producer, ring};
use crate::runtime::sync::yield_now;

fn send(producer: &mut Producer<usize>, item: usize) -> bool {
    let pushed = producer.push(|slot| *slot = item);
    assert_eq!(producer.publish(), pushed);
    pushed
}

/// Tries to push one item more than fits, against two polls. Returns how many were pushed and were polled.
fn overfill(race: Race, capacity: usize) -> (usize, usize) {
    let (mut producer, mut consumer) = ring(capacity);
    let mut items = Vec::new();
    let (pushed, polled) = race.run(
        || (0..=capacity).take_while(|&item| send(&mut producer, item)).count(),
        || (0..2).map(|_| consumer.consume(1, |&item| items.push(item))).sum(),
    );
    assert_eq!((consumer.len(), producer.room()), (pushed - polled, capacity + polled - pushed));
    consumer.consume(usize::MAX, |&item| items.push(item));
    assert_eq!(items, Vec::from_iter(0..pushed));
    (pushed, polled)
}

#[test]
fn a_single_slot_is_reused_only_once_it_is_read() {
    at_least(70).check(&[(1, 0), (1, 1), (2, 1), (2, 2)], |race| overfill(race, 1));
}

#[test]
fn a_full_ring_refuses_an_item() {
    at_least(300).check(&[(2, 0), (2, 1), (2, 2), (3, 1), (3, 2)], |race| overfill(race, 2));
}

#[test]
fn batches_keep_their_order_across_the_wrap_around() {
    at_least(10_000).preemptions(3).check(&[1, 2], |race| {
        let (mut producer, mut consumer) = ring(2);
        let (mut items, mut largest_batch) = (Vec::new(), 0);
        race.run(
            || {
                for item in 0..4 {
                    while !send(&mut producer, item) {
                        yield_now();
                    }
                }
            },
            || {
                while items.len() < 4 {
                    match consumer.consume(usize::MAX, |&item| items.push(item)) {
                        0 => yield_now(),
                        batch => largest_batch = largest_batch.max(batch),
                    }
                }
            },
        );
        assert_eq!(items, [0, 1, 2, 3]);
        largest_batch
    });
}

#[test]
fn a_batch_is_published_whole() {
    at_least(4).check(&[vec![], vec![0, 1]], |race| {
        let (mut producer, mut consumer) = ring(2);
        let mut items = Vec::new();
        let send_both = || {
            (0..2).for_each(|item| assert!(producer.push(|slot| *slot = item)));
            producer.publish();
        };
        race.run(send_both, || consumer.consume(usize::MAX, |&item| items.push(item)));
        items
    });
}
