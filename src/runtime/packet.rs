//! Notices as they cross a ring.
//!
//! Between two processors a notice costs the cache lines that it covers, and several times that if the producer
//! reads them before it writes. So the usual offers and leases are packed into one line, which is only written.

use super::{Notice, Offer};
use crate::resources::Span;
use crate::{AgentId, Holding, LeaseId, OfferId, RoleId};

/// The scalar kinds, and the spans of ports, that a packed offer has room for.
const KINDS: usize = 4;
const SPANS: usize = 8;

#[derive(Clone, Copy, Default)]
enum Form {
    /// An offer under the same role as the last, with no reservations or sets and this many spans.
    Offer(u8),
    Lease,
    #[default]
    Whole,
}

/// One slot of a ring. Fields that its form does not use keep what they last held.
#[derive(Default)]
#[repr(C)] // The first line ends after the first span.
pub(super) struct Packet {
    form: Form,
    subject: u64,
    agent: u64,
    /// An offer's scalars, or a lease's offer and part.
    numbers: [i64; KINDS],
    spans: [Span; SPANS],
    whole: Option<Box<Notice>>,
}

/// Fills the packets of one ring, in order.
#[derive(Default)]
pub(super) struct Packer {
    /// That of the last offer.
    role: Option<RoleId>,
}

impl Packer {
    #[inline]
    pub fn pack(&mut self, notice: Notice, packet: &mut Packet) {
        match notice {
            Notice::Lease { lease, offer, part, agent } => {
                (packet.form, packet.subject, packet.agent) = (Form::Lease, lease.raw(), agent.raw());
                packet.numbers = [offer.raw() as i64, part as i64, 0, 0];
            }
            notice => self.pack_whole(notice, packet),
        }
    }

    #[inline(always)]
    pub fn pack_offer(&mut self, id: OfferId, offer: &Holding, packet: &mut Packet) {
        let Some((scalars, spans)) = offer
            .resources
            .as_plain()
            .filter(|(_, spans)| spans.len() <= SPANS && self.role == Some(offer.role_id))
        else {
            return self.pack_whole_offer(id, offer, packet);
        };
        (packet.subject, packet.agent, packet.numbers) = (id.raw(), offer.agent.raw(), *scalars);
        packet.form = Form::Offer(spans.len() as u8);
        match *spans {
            [] => {}
            [only] => packet.spans[0] = only,
            _ => packet.spans[..spans.len()].copy_from_slice(spans),
        }
    }

    /// Writes over an old offer where it can, which keeps its buffers.
    #[inline(never)]
    fn pack_whole_offer(&mut self, id: OfferId, offer: &Holding, packet: &mut Packet) {
        let Some(Notice::Offer(old)) = packet.whole.as_deref_mut() else {
            return self.pack_whole(Notice::Offer(Offer::new(id, offer)), packet);
        };
        old.assign(id, offer);
        (packet.form, self.role) = (Form::Whole, Some(offer.role_id));
    }

    fn pack_whole(&mut self, notice: Notice, packet: &mut Packet) {
        if let Notice::Offer(offer) = &notice {
            self.role = Some(offer.role_id);
        }
        packet.form = Form::Whole;
        match &mut packet.whole {
            Some(old) => **old = notice,
            none => *none = Some(Box::new(notice)),
        }
    }
}

/// Reads the packets of one ring, in order.
pub(super) struct Unpacker {
    /// Where offers are unpacked. It has the role of the last one, and never more than a packet holds.
    offer: Notice,
}

impl Default for Unpacker {
    fn default() -> Self {
        let (id, agent, role_id) = (OfferId::from_raw(0), AgentId::from_raw(0), RoleId::from_raw(0));
        let offer = Offer { id, agent, role: Default::default(), role_id, resources: Default::default() };
        Self { offer: Notice::Offer(offer) }
    }
}

impl Unpacker {
    #[inline(always)]
    pub fn unpack(&mut self, packet: &Packet, mut each: impl FnMut(&Notice)) {
        let Notice::Offer(offer) = &mut self.offer else { unreachable!("it is always an offer") };
        match packet.form {
            Form::Offer(spans) => {
                (offer.id, offer.agent) =
                    (OfferId::from_raw(packet.subject), AgentId::from_raw(packet.agent));
                offer.resources.set_plain(&packet.numbers, &packet.spans[..spans.into()]);
                each(&self.offer);
            }
            Form::Lease => {
                let (lease, agent) = (LeaseId::from_raw(packet.subject), AgentId::from_raw(packet.agent));
                let [offer, part, ..] = packet.numbers;
                each(&Notice::Lease {
                    lease,
                    offer: OfferId::from_raw(offer as u64),
                    part: part as usize,
                    agent,
                });
            }
            Form::Whole => {
                let notice = packet.whole.as_deref().expect("it was packed whole");
                if let Notice::Offer(whole) = notice {
                    offer.set_role(&whole.role, whole.role_id);
                }
                each(notice);
            }
        }
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;
    use crate::store::Id;
    use crate::{Catalogue, Event, Role};

    #[test]
    fn notices_come_out_as_they_went_in_whatever_came_before() {
        let (mut catalogue, mut random) = (Catalogue::default(), fastrand::Rng::with_seed(1));
        let spans = |count| Vec::from_iter((0..count).map(|span| (2 * span).to_string())).join(",");
        let mut texts =
            Vec::from_iter([1, 2, 3, SPANS, SPANS + 1].map(|count| format!("a:1;ports:[{}]", spans(count))));
        texts.extend(["a:1;b:2;c:3;d:4", "a:1;e:5", "a(web):1", "ports:[7];disks:{x}"].map(String::from));
        let shapes = Vec::from_iter(texts.iter().map(|text| catalogue.parse(text).unwrap()));
        let roles = ["web", "db"].map(|path| Role::new(path).unwrap());

        let (mut packer, mut unpacker) = (Packer::default(), Unpacker::default());
        let mut packets: [Packet; 3] = Default::default();
        let (mut sent, mut shown, mut role) = (Vec::new(), Vec::new(), 0);
        for serial in 1..5_000 {
            let packet = &mut packets[serial as usize % 3];
            let (id, agent, framework) = (Id::at(1, serial), Id::at(2, serial), Id::at(3, 1));
            role ^= usize::from(random.u8(..20) == 0);
            let resources = &shapes[if serial % 100 < 30 { 0 } else { random.usize(..shapes.len()) }];
            let offer =
                Holding { framework, role: &roles[role], role_id: Id::at(role as u32, 1), agent, resources };
            let notice = match random.u8(..20) {
                0 => Notice::Lease { lease: Id::at(4, serial), offer: id, part: 5, agent },
                1 => Notice::Event(Event::Rescinded { offer: id, framework, agent }),
                _ => Notice::Offer(Offer::new(id, &offer)),
            };
            match notice {
                Notice::Offer(_) if random.u8(..10) > 0 => packer.pack_offer(id, &offer, packet),
                _ => packer.pack(notice.clone(), packet),
            }
            sent.push(notice);
            unpacker.unpack(packet, |notice| shown.push(notice.clone()));
        }
        assert!(shown == sent);
    }
}
