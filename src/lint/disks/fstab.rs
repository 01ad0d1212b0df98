//! cloud-init's `mounts` and `swap`.

use crate::boot::Boot;
use crate::boot::model::GuestPath;
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, Report, rules};
use crate::syntax::doc::Node;
use crate::syntax::template;

const MIB: i64 = 1 << 20;

/// Each item is written as one field, as it stands.
pub fn fields(boot: &Boot, report: &mut Report) {
    let Some(config) = boot.cloud_config() else {
        return;
    };
    for entry in config.items("mounts") {
        let is_known = |item: &Node| !item.is_unknown() && !template::is_placeholder(&item.label());
        if let Some(point) = entry
            .items()
            .get(1)
            .filter(|point| is_known(point) && point.label().trim().contains(' '))
        {
            let message = "only the newest cloud-init escapes a blank in a mount point; with any other, nothing is mounted";
            report
                .add(
                    &rules::FSTAB,
                    &point.span,
                    message,
                    "choose a path without a blank",
                )
                .likely();
        }
        let mut items = entry
            .items()
            .iter()
            .enumerate()
            .take_while(|(_, item)| is_known(item));
        if let Some((item, (fault, help))) = items
            .find_map(|(index, item)| Some((item, fault_of(index, item, entry.items().len())?)))
        {
            report
                .add(
                    &rules::FSTAB,
                    &item.span,
                    format!("{fault}, so nothing is mounted"),
                    help,
                )
                .fix(options_in_one_field(entry, item));
        }
    }
}

/// The fix of options that a blank has split, or a comma in a list in brackets.
fn options_in_one_field(entry: &Node, faulty: &Node) -> Option<Fix> {
    const OPTIONS: usize = 3;
    let rest = entry.items().get(OPTIONS..)?;
    let options: Vec<&Node> = rest
        .iter()
        .take_while(|item| {
            item.as_str()
                .is_some_and(|text| text.parse::<i32>().is_err())
        })
        .collect();
    let (first, last) = (options.first()?, options.last()?);
    let written = first.span.source.span(first.span.start()..last.span.end());
    let joined = options
        .iter()
        .map(|item| item.label().replace(", ", ","))
        .collect::<Vec<_>>()
        .join(",");
    let is_mended = faulty.span.start() >= written.start()
        && !joined.contains([' ', '\''])
        && !written.bytes().contains(&b'\n');
    is_mended.then(|| Fix::replace(&written, format!("'{joined}'")))
}

fn fault_of(index: usize, item: &Node, count: usize) -> Option<(String, &'static str)> {
    let text = item.as_str()?.trim();
    // Two numbers may stand in one item, since they still make two fields.
    let is_number = text
        .split_whitespace()
        .all(|word| word.parse::<i32>().is_ok());
    Some(match index {
        0 if count == 1 && text.contains(' ') => (
            "a whole line in one item has no mount point".into(),
            "make each field an item of the list",
        ),
        3 if text
            .split_whitespace()
            .skip(1)
            .any(|word| word.parse::<i32>().is_err()) =>
        {
            (
                "the blank in these options starts another field of fstab".into(),
                "remove the blank",
            )
        }
        4 | 5 if !is_number => (
            format!(
                "{} lands in a field of fstab that takes a number",
                quote(text)
            ),
            "quote the options as one item, such as `'defaults,nofail'`",
        ),
        _ => return None,
    })
}

pub fn swap(boot: &Boot, report: &mut Report) {
    let Some(swap) = boot
        .cloud_config()
        .and_then(|config| config.get("swap"))
        .filter(|swap| swap.is_map() && !swap.is_open())
    else {
        return;
    };
    let bytes = |key| {
        swap.get(key)
            .and_then(|size| size.label().parse::<i64>().ok())
    };
    let key = if swap.str_at("size") == Some("auto") {
        "maxsize"
    } else {
        "size"
    };
    if let Some(size) = bytes(key).filter(|size| (1..MIB).contains(size)) {
        report
            .add(
                &rules::SWAP,
                swap.span_of(key),
                format!("a plain number is bytes, and {size} is too small for any swap"),
                format!("add a unit, as in `{size}M`"),
            )
            .fix(Fix::replace(swap.span_of(key), format!("{size}M")));
    } else if swap.get("size").is_none() && !swap.is_hollow() {
        report.add(
            &rules::SWAP,
            &swap.span,
            "without `size` no swap is made",
            "add `size: auto`, or a size such as `2G`",
        );
    }
}

/// The swap file is made before anything is mounted.
pub fn swap_below_a_mount(boot: &Boot, report: &mut Report) {
    for (step, mount) in boot
        .mounts()
        .filter(|(step, mount)| step.is_declared() && mount.point.is_none())
    {
        let Some(path) = mount.device.as_str().and_then(GuestPath::new) else {
            continue;
        };
        let is_made_here = boot
            .cloud_config()
            .is_some_and(|config| config.node.str_at("swap.filename") == mount.device.as_str());
        if is_made_here
            && let Some(cover) = path
                .parents()
                .find_map(|parent| boot.before(step).next_mount_at(parent))
        {
            let message = "the swap file is made before its disk is mounted, so it lands on the root disk and the mount hides it";
            report
                .add(
                    &rules::HIDDEN_FILE,
                    mount.device.span(),
                    message,
                    "make the swap file in `runcmd`",
                )
                .related(&cover.span, "mounted later");
        }
    }
}
