//! Which arm of each conditional one variant of a template takes.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::markers::{Marker, Role};

struct Block {
    is_reached: bool,
    /// The index of the marker whose arm is taken, once that is decided.
    taken: Option<usize>,
}

/// For each marker, whether the text after it is kept.
///
/// Each block takes its first arm, except on the way to the `else` marker at index `wanted`. A condition
/// that had to be false to get there is false wherever it stands.
pub fn kept_after(text: &str, markers: &[Marker], wanted: Option<usize>) -> Vec<bool> {
    let way = way_to(markers, wanted);
    let condition = |index: usize| markers[index].expression(text);
    let passed_over = way.iter().filter(|(opening, arm)| opening != arm);
    let false_conditions: HashSet<&str> = passed_over
        .map(|(&opening, _)| condition(opening))
        .collect();

    let mut open: Vec<Block> = Vec::new();
    let mut is_kept = true;
    let mut kept_after = Vec::with_capacity(markers.len());
    for (index, marker) in markers.iter().enumerate() {
        if marker.role == Role::Open {
            let first_arm = (!false_conditions.contains(condition(index))).then_some(index);
            open.push(Block {
                is_reached: is_kept,
                taken: way.get(&index).copied().or(first_arm),
            });
        }
        match (marker.role, open.last_mut()) {
            (Role::Open, Some(block)) => is_kept = block.is_reached && block.taken == Some(index),
            (Role::Else, Some(block)) => {
                is_kept = block.is_reached && *block.taken.get_or_insert(index) == index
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

/// For each block around the marker at `wanted`, by its opening marker, the arm that holds it.
fn way_to(markers: &[Marker], wanted: Option<usize>) -> HashMap<usize, usize> {
    let Some(wanted) = wanted else {
        return HashMap::new();
    };
    let mut open: Vec<(usize, usize)> = Vec::new();
    for (index, marker) in markers[..=wanted].iter().enumerate() {
        match (marker.role, open.last_mut()) {
            (Role::Open, _) => open.push((index, index)),
            (Role::Else, Some((_, arm))) => *arm = index,
            (Role::Close, _) => _ = open.pop(),
            _ => {}
        }
    }
    open.into_iter().collect()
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
