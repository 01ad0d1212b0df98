//! What each rule means, with a wrong and a right example. The tests run every example.
//!
//! The texts are Markdown, a file per group: a `### id` heading, prose, then the two examples as code blocks.

pub const GROUPS: [&str; 23] = [
    include_str!("explanations/syntax.md"),
    include_str!("explanations/schema.md"),
    include_str!("explanations/boot.md"),
    include_str!("explanations/replay.md"),
    include_str!("explanations/commands.md"),
    include_str!("explanations/shell.md"),
    include_str!("explanations/unit.md"),
    include_str!("explanations/file.md"),
    include_str!("explanations/merge.md"),
    include_str!("explanations/template.md"),
    include_str!("explanations/policy.md"),
    include_str!("explanations/test.md"),
    include_str!("explanations/log.md"),
    include_str!("explanations/secret.md"),
    include_str!("explanations/size.md"),
    include_str!("explanations/storage.md"),
    include_str!("explanations/lxd.md"),
    include_str!("explanations/host.md"),
    include_str!("explanations/autoinstall.md"),
    include_str!("explanations/nodeconfig.md"),
    include_str!("explanations/bottlerocket.md"),
    include_str!("explanations/windows.md"),
    include_str!("explanations/openshift.md"),
];

/// How the examples are written.
pub const NOTATION: &str = "\
Each rule has a wrong example, then a right one. A first line that starts with `$` gives the command, which is
otherwise `userdata validate`; `--- NAME` starts another file; `<N bytes>` stands for that much random text, and
`<XX>` for one byte in hex.";

pub struct Explanation {
    pub prose: &'static str,
    pub wrong: &'static str,
    pub right: &'static str,
}

impl Explanation {
    pub fn of(id: &str) -> Self {
        let heading = format!("\n### {id}\n");
        let section = GROUPS
            .iter()
            .find_map(|group| group.split_once(&heading))
            .map_or("", |(_, section)| section);
        let mut pieces = section.split("```");
        let prose = pieces.next().unwrap_or_default().trim();
        let mut examples = pieces
            .step_by(2)
            .map(|block| block.split_once('\n').map_or("", |(_, text)| text));
        Self {
            prose,
            wrong: examples.next().unwrap_or_default(),
            right: examples.next().unwrap_or_default(),
        }
    }

    /// The first sentence.
    pub fn summary(&self) -> String {
        let prose = self.prose.replace('\n', " ");
        prose
            .split_inclusive(". ")
            .next()
            .unwrap_or_default()
            .trim()
            .to_owned()
    }
}
