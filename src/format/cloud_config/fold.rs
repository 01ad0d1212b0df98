//! Our own merge, for `pack --merge`: lists append, mappings merge, and the last of anything else wins.

use super::merge::Clash;
use super::shared_keys;
use crate::doc::Node;

pub fn fold(old: &mut Node, new: &Node, overrides: &mut Vec<Clash>) {
    let Some(entries) = old.entries_mut() else {
        return;
    };
    for (index, later) in shared_keys(entries, new.entries())
        .into_iter()
        .zip(new.entries())
    {
        let Some(earlier) = index.map(|index| &mut entries[index]) else {
            entries.push(later.clone());
            continue;
        };
        if earlier.value.is_map() && later.value.is_map() {
            fold(&mut earlier.value, &later.value, overrides);
        } else if later.value.is_list()
            && let Some(items) = earlier.value.items_mut()
        {
            // cloud-init's schema wants these lists free of repeats.
            let is_set = matches!(
                later.name(),
                "servers" | "pools" | "peers" | "allow" | "disable_suites" | "directories"
            ) || later.name().ends_with("_blacklist");
            for item in later.value.items() {
                items.extend(
                    (!is_set || !items.iter().any(|known| known.same(item))).then(|| item.clone()),
                );
            }
        } else if !earlier.value.same(&later.value) {
            overrides.push(Clash {
                earlier: std::mem::replace(earlier, later.clone()),
                later: later.clone(),
                later_won: true,
            });
        }
    }
}
