//! Takes as much of an agent's waiting text as one reply has room for.

use crate::messages::brief::{CONTINUED, MORE};
use crate::state::Session;
use crate::text::{take_page, utf16_length};

/// A line that is too long for the reply is split only if the reply has at least this much room.
const MIN_ROOM_TO_SPLIT: usize = 1000;

/// `room` is in UTF-16 units. The brief that the agent is owed comes only `with_owed`.
pub fn take_queued(
    session: &mut Session,
    agent: Option<&str>,
    room: usize,
    with_owed: bool,
) -> String {
    if session.audience(agent).is_none() {
        return String::new();
    }
    let audience = session.audience_mut(agent);
    let mut text = if with_owed { page(&mut audience.owed, room, MORE) } else { String::new() };
    // Notes may be later changes to the list in the brief, so they must not overtake it.
    if audience.owed.is_empty() {
        text += &page(&mut audience.notes, room.saturating_sub(utf16_length(&text)), "");
    }
    text
}

/// As much of the queue as fits, followed by `more` if some is left.
fn page(queue: &mut String, room: usize, more: &str) -> String {
    if utf16_length(queue) <= room {
        return std::mem::take(queue);
    }
    let room = room.saturating_sub(utf16_length(more) + 1);
    let mut page = take_page(queue, room, false);
    // The first line may be no more than the heading of a continuation, so a page of one line
    // would never get past a second line that is too long.
    if page.lines().count() <= 1 {
        if room < MIN_ROOM_TO_SPLIT {
            queue.insert_str(0, &page);
            return String::new();
        }
        page += &take_page(queue, room - utf16_length(&page), true);
        page.push('\n');
    }
    queue.insert_str(0, CONTINUED);
    page + more
}
