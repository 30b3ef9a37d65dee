//! Each claim race has one winner, and the clerk hears of it once. A sheet is a cell, so every model also
//! shows that none is raced on, leaked or freed twice.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::{Race, Status, at_least, status};
use crate::ErrorKind::{Busy, Insufficient, Unknown};
use crate::allocator::Gate;
use crate::error::error;
use crate::runtime::board::{Board, Claim, Clerk};
use crate::runtime::sync::AtomicBool;
use crate::store::{Id, Slot};
use crate::{LeaseId, OfferId, Resources};

/// What an answer writes on its sheet.
type Answer = Option<usize>;

const ACCEPT: Answer = Some(1);
const ACCEPT_MORE: Answer = Some(2);
const DECLINE: Answer = None;

/// A [`Claim`] that borrows nothing.
#[derive(Debug, PartialEq)]
enum Entry {
    Answered(OfferId, Answer),
    Withdrawn(OfferId),
    Released(LeaseId),
}

use Entry::{Answered, Released, Withdrawn};

fn offer(slot: Slot) -> OfferId {
    Id::at(slot, 1)
}

/// The next offer at the same post.
fn successor(offer: OfferId) -> OfferId {
    Id::at(offer.slot(), offer.serial() + 1)
}

fn lease(slot: Slot) -> LeaseId {
    Id::at(slot, 1)
}

fn posted(offers: &[OfferId], leases: &[LeaseId]) -> (Arc<Board>, Clerk) {
    let mut clerk = Clerk::default();
    offers.iter().for_each(|&offer| clerk.post_offer(offer, &Resources::new()));
    leases.iter().for_each(|&lease| clerk.post_lease(lease));
    (clerk.board().clone(), clerk)
}

fn answer(board: &Board, offer: OfferId, answer: Answer) -> Status {
    status(board.answer(offer, |sheet| {
        sheet.answer.accepted = answer;
        Ok(())
    }))
}

/// A decline that fits in the post's word.
fn decline(board: &Board, offer: OfferId) -> Status {
    status(board.decline(offer, Duration::from_secs(5)))
}

fn answer_badly(board: &Board, offer: OfferId) -> Status {
    status(board.answer(offer, |sheet| {
        sheet.answer.accepted = Some(usize::MAX);
        Err(error!(Insufficient, "it asks for too much"))
    }))
}

fn collect(clerk: &mut Clerk) -> Vec<Entry> {
    let mut slots = Vec::new();
    clerk.flagged(&mut slots);
    let entry = |claim: Claim<'_>| match claim {
        Claim::Answered(offer, answer) => Answered(offer, answer.accepted),
        Claim::Withdrawn(offer) => Withdrawn(offer),
        Claim::Released(lease) => Released(lease),
    };
    slots.into_iter().filter_map(|slot| clerk.claim(slot, entry)).collect()
}

/// Does what a rescind or an expiry does. If that is refused, returns what the clerk finds at once.
fn withdraw(clerk: &mut Clerk, offers: &[OfferId]) -> Vec<Entry> {
    if clerk.board().secure(offers).is_err() {
        return collect(clerk);
    }
    offers.iter().for_each(|offer| assert!(clerk.remove(offer.slot())));
    Vec::new()
}

#[test]
fn accept_against_withdrawal() {
    at_least(900).check(&[(Ok(()), vec![Answered(offer(0), ACCEPT)]), (Err(Unknown), vec![])], |race| {
        let (board, mut clerk) = posted(&[offer(0)], &[]);
        let outcome = race.run(|| answer(&board, offer(0), ACCEPT), || withdraw(&mut clerk, &[offer(0)]));
        assert_eq!(collect(&mut clerk), []);
        outcome
    });
}

#[test]
fn accept_against_withdrawal_of_several() {
    let won = vec![Withdrawn(offer(0)), Answered(offer(1), ACCEPT), Withdrawn(offer(2))];
    at_least(1_000).check(&[(Ok(()), won), (Err(Unknown), vec![])], |race| {
        let offers = [0, 1, 2].map(offer);
        let (board, mut clerk) = posted(&offers, &[]);
        let outcome = race.run(|| answer(&board, offer(1), ACCEPT), || withdraw(&mut clerk, &offers));
        assert_eq!(offers.map(|offer| answer(&board, offer, DECLINE)), [Err(Unknown); 3]);
        outcome
    });
}

const ONE_WINNER: [(Status, Status); 4] =
    [(Ok(()), Err(Busy)), (Ok(()), Err(Unknown)), (Err(Busy), Ok(())), (Err(Unknown), Ok(()))];

fn two_answers(race: Race, one: Answer, other: Answer) -> (Status, Status) {
    let (board, mut clerk) = posted(&[offer(0)], &[]);
    let outcome = race.run(|| answer(&board, offer(0), one), || answer(&board, offer(0), other));
    assert_eq!(collect(&mut clerk), [Answered(offer(0), if outcome.0.is_ok() { one } else { other })]);
    outcome
}

#[test]
fn accept_against_accept() {
    at_least(30).check(&ONE_WINNER, |race| two_answers(race, ACCEPT, ACCEPT_MORE));
}

#[test]
fn accept_against_decline_against_withdrawal() {
    let outcomes = [(true, false), (false, true), (false, false)];
    at_least(4_000).preemptions(3).check(&outcomes, |race| {
        let (board, mut clerk) = posted(&[offer(0)], &[]);
        let wins = |with| answer(&board, offer(0), with).is_ok();
        let ((accepted, declined), entries) =
            race.run(|| race.run(|| wins(ACCEPT), || wins(DECLINE)), || withdraw(&mut clerk, &[offer(0)]));
        let winners = [accepted.then_some(ACCEPT), declined.then_some(DECLINE)].into_iter().flatten();
        assert_eq!(entries, Vec::from_iter(winners.map(|answer| Answered(offer(0), answer))));
        (accepted, declined)
    });
}

#[test]
fn accept_against_decline() {
    at_least(30).check(&ONE_WINNER, |race| two_answers(race, ACCEPT, DECLINE));
}

#[test]
fn accept_against_one_step_decline() {
    let outcomes = [(Ok(()), Err(Busy)), (Ok(()), Err(Unknown)), (Err(Unknown), Ok(()))];
    at_least(8).check(&outcomes, |race| {
        let (board, mut clerk) = posted(&[offer(0)], &[]);
        let outcome = race.run(|| answer(&board, offer(0), ACCEPT), || decline(&board, offer(0)));
        let winner = if outcome.0.is_ok() { ACCEPT } else { DECLINE };
        assert_eq!(collect(&mut clerk), [Answered(offer(0), winner)]);
        outcome
    });
}

#[test]
fn one_step_decline_against_withdrawal() {
    at_least(50).check(&[(Ok(()), vec![Answered(offer(0), DECLINE)]), (Err(Unknown), vec![])], |race| {
        let (board, mut clerk) = posted(&[offer(0)], &[]);
        let outcome = race.run(|| decline(&board, offer(0)), || withdraw(&mut clerk, &[offer(0)]));
        assert_eq!(collect(&mut clerk), []);
        outcome
    });
}

/// The decline acquires nothing, yet the clerk must not write on the sheet before the failed answer has.
#[test]
fn invalid_answer_against_one_step_decline() {
    let outcomes = [(Err(Insufficient), Ok(())), (Err(Insufficient), Err(Busy)), (Err(Unknown), Ok(()))];
    at_least(8).check(&outcomes, |race| {
        let (board, mut clerk) = posted(&[offer(0)], &[]);
        let decline_and_collect = || {
            decline(&board, offer(0))
                .inspect(|()| assert_eq!(collect(&mut clerk), [Answered(offer(0), DECLINE)]))
        };
        race.run(|| answer_badly(&board, offer(0)), decline_and_collect)
    });
}

#[test]
fn invalid_answer_against_valid() {
    let outcomes = [
        (Err(Insufficient), Ok(())),
        (Err(Insufficient), Err(Busy)),
        (Err(Busy), Ok(())),
        (Err(Unknown), Ok(())),
    ];
    at_least(30).check(&outcomes, |race| {
        let (board, mut clerk) = posted(&[offer(0)], &[]);
        let outcome = race.run(|| answer_badly(&board, offer(0)), || answer(&board, offer(0), ACCEPT));
        if outcome.1.is_err() {
            assert_eq!(answer(&board, offer(0), ACCEPT), Ok(()));
        }
        assert_eq!(collect(&mut clerk), [Answered(offer(0), ACCEPT)]);
        outcome
    });
}

#[test]
fn invalid_answer_against_reuse_of_its_sheet() {
    at_least(50).check(&[Err(Insufficient), Err(Unknown)], |race| {
        let (board, mut clerk) = posted(&[offer(0)], &[]);
        let reuse = || {
            assert_eq!(withdraw(&mut clerk, &[offer(0)]), []);
            clerk.post_offer(offer(1), &Resources::new());
        };
        race.run(|| answer_badly(&board, offer(0)), reuse).0
    });
}

#[test]
fn stalled_writer_against_reuse_of_its_post() {
    // Whether the writer got as far as the sheet, and how its answer ended.
    at_least(1_000).check(&[(false, Err(Unknown)), (true, Err(Unknown)), (true, Ok(()))], |race| {
        let (board, mut clerk) = posted(&[offer(0)], &[]);
        // Loom never lets a load see a later store, so it cannot give the writer the next offer's pointer.
        // `began` stands in for that load: what precedes a writer's claim must precede the post's reuse.
        let (began, wrote) = (AtomicBool::new(false), std::sync::atomic::AtomicBool::new(false));
        let write = || {
            began.store(true, Relaxed);
            status(board.answer(offer(0), |sheet| {
                wrote.store(true, Relaxed);
                sheet.answer.accepted = ACCEPT;
                Ok(())
            }))
        };
        let reuse = || {
            let entries = withdraw(&mut clerk, &[offer(0)]);
            assert!(!wrote.load(Relaxed) || began.load(Relaxed), "the writer may see the next sheet");
            clerk.post_offer(successor(offer(0)), &Resources::new());
            assert_eq!(answer(&board, successor(offer(0)), DECLINE), Ok(()));
            entries
        };
        let (written, entries) = race.run(write, reuse);
        assert_eq!(entries, Vec::from_iter(written.map(|()| Answered(offer(0), ACCEPT))));
        assert_eq!(collect(&mut clerk), [Answered(successor(offer(0)), DECLINE)]);
        (wrote.into_inner(), written)
    });
}

/// Ids are predictable, so a caller can hold one that no queue has handed over.
#[test]
fn guessed_id_against_its_posting() {
    at_least(20).check(&[Ok(()), Err(Unknown)], |race| {
        let (board, mut clerk) = posted(&[], &[]);
        let (answered, ()) =
            race.run(|| answer(&board, offer(0), ACCEPT), || clerk.post_offer(offer(0), &Resources::new()));
        assert_eq!(collect(&mut clerk), Vec::from_iter(answered.map(|()| Answered(offer(0), ACCEPT))));
        answered
    });
}

#[test]
fn release_against_release() {
    at_least(6).check(&[(Ok(()), Err(Unknown)), (Err(Unknown), Ok(()))], |race| {
        let (board, mut clerk) = posted(&[], &[lease(0)]);
        let release = || status(board.release(lease(0)));
        let outcome = race.run(release, release);
        assert_eq!(collect(&mut clerk), [Released(lease(0))]);
        outcome
    });
}

#[test]
fn release_against_loss() {
    at_least(10).check(&[(Ok(()), false), (Err(Unknown), true)], |race| {
        let (board, mut clerk) = posted(&[], &[lease(0)]);
        let lose = || {
            let lost = clerk.remove(0);
            clerk.post_lease(Id::at(0, 2));
            lost
        };
        let outcome = race.run(|| status(board.release(lease(0))), lose);
        assert_eq!(collect(&mut clerk), [], "the next lease at the post was taken for this one");
        outcome
    });
}

#[test]
fn no_flag_is_lost_while_the_clerk_lowers_them() {
    at_least(90).check(&[0, 1, 2], |race| {
        let (board, mut clerk) = posted(&[offer(0)], &[lease(1)]);
        let claim = || (answer(&board, offer(0), ACCEPT), status(board.release(lease(1))));
        let (claimed, mut entries) = race.run(claim, || collect(&mut clerk));
        let early = entries.len();
        entries.extend(collect(&mut clerk));
        assert_eq!(claimed, (Ok(()), Ok(())));
        assert_eq!(entries, [Answered(offer(0), ACCEPT), Released(lease(1))]);
        early
    });
}
