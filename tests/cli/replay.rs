//! What the replay of the boot learns from outside the config. `tests/rules/` has the plain cases.

use crate::support::*;

const CLOUD: &str = "#cloud-config\n";

#[test]
fn a_named_image_shows_more() {
    for (text, rule) in [
        (
            "yum_repos: {a: {baseurl: 'https://example.com'}}",
            "boot/ignored-setting@2",
        ),
        (
            "write_files: [{path: /a, owner: ghost}]",
            "boot/owner-missing@2",
        ),
    ] {
        let folder = Folder::with(&[("f", format!("{CLOUD}{text}\n"))]);
        assert_eq!(folder.brief("f"), [""; 0]);
        assert_eq!(folder.brief("f --image debian"), [rule]);
    }
}

#[test]
fn vendor_data_may_make_what_user_data_needs() {
    let profile = |vendor: &str| {
        format!(
            "config:\n  cloud-init.vendor-data: |\n    #cloud-config\n    {vendor}\n  cloud-init.user-data: |\n    #cloud-config\n    users: [default, {{name: a, primary_group: web}}]\n"
        )
    };
    assert_eq!(
        Folder::with(&[("f", profile("groups: [web]"))]).brief("f"),
        [""; 0]
    );
    assert_eq!(
        Folder::with(&[("f", profile("hostname: a"))]).brief("f"),
        ["boot/group-missing@7"]
    );
}
