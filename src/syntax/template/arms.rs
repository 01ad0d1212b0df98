//! Which arm of each conditional one variant of a template takes.

use std::collections::HashSet;
use std::ops::Range;

use super::Choices;
use super::markers::{Marker, Role};

struct Block {
    is_reached: bool,
    has_taken_an_arm: bool,
}

/// For each marker, whether the text after it is kept. A loop's body is kept once, unless the loop has an `else`.
pub fn kept_after(text: &str, markers: &[Marker], choices: &mut Choices) -> Vec<bool> {
    let with_else = blocks_with_else(markers);
    let mut open: Vec<Block> = Vec::new();
    let mut is_kept = true;
    let mut kept_after = Vec::with_capacity(markers.len());
    for (index, marker) in markers.iter().enumerate() {
        if marker.role == Role::Open {
            open.push(Block {
                is_reached: is_kept,
                has_taken_an_arm: false,
            });
        }
        match (marker.role, open.last_mut()) {
            (Role::Open | Role::Else, Some(block)) => {
                let condition = marker
                    .condition(text)
                    .or_else(|| with_else.contains(&index).then(|| marker.expression(text)));
                // Ruby's `case` has no text of its own.
                is_kept = block.is_reached
                    && !marker.expression(text).starts_with("case ")
                    && !block.has_taken_an_arm
                    && condition.is_none_or(|condition| choices.holds(condition));
                block.has_taken_an_arm |= is_kept;
            }
            (Role::Close, Some(block)) => {
                is_kept = block.is_reached;
                open.pop();
            }
            _ => {}
        }
        kept_after.push(is_kept);
    }
    kept_after
}

/// By their opening markers.
fn blocks_with_else(markers: &[Marker]) -> HashSet<usize> {
    let (mut open, mut found) = (Vec::new(), HashSet::new());
    for (index, marker) in markers.iter().enumerate() {
        match marker.role {
            Role::Open => open.push(index),
            Role::Else => found.extend(open.last()),
            Role::Close => _ = open.pop(),
            Role::Value | Role::Silent => {}
        }
    }
    found
}

/// From each directive that is inside no other to its end, or to the end of the text.
pub fn outermost_blocks(markers: &[Marker]) -> Vec<Range<usize>> {
    let mut blocks: Vec<Range<usize>> = Vec::new();
    let mut depth = 0_usize;
    for marker in markers {
        match (marker.role, depth, blocks.last_mut()) {
            (Role::Open, 0, _) => blocks.push(marker.range.start..usize::MAX),
            (Role::Close, 1, Some(block)) => block.end = marker.range.end,
            _ => {}
        }
        depth = match marker.role {
            Role::Open => depth + 1,
            Role::Close => depth.saturating_sub(1),
            _ => depth,
        };
    }
    blocks
}
