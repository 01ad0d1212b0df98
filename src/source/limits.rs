//! The sizes past which input is refused, so that no file can exhaust time or memory.

pub const INPUT_BYTES: usize = 32 << 20;
pub const DECODED_BYTES: usize = 64 << 20;
/// Of one log, or of an archive of logs once it is unpacked.
pub const LOG_BYTES: usize = 256 << 20;
pub const LAYERS: usize = 16;
pub const NESTING: usize = 128;
/// Enough for every reader at the deepest nesting that is allowed.
pub const STACK_BYTES: usize = 8 << 20;
pub const PARTS: usize = 10_000;
/// In the trees that one payload takes from disk, folders included.
pub const TREE_ENTRIES: usize = 50_000;
pub const VALUES: usize = 1_000_000;
pub const FINDINGS: usize = 100_000;
pub const ALIAS_NODES: usize = 1_000_000;
/// Past these three a script is not checked, and the payload is still sound.
pub const SHELL_NESTING: usize = 64;
pub const SHELL_WORDS: usize = 500_000;
/// Those that are gone through again, in a loop or in a function or script that is called once more.
pub const SHELL_REPEATS: usize = 50_000;
/// The items of a cloud-config's settings. Each becomes a step of some kilobytes, so past this no boot is replayed.
pub const REPLAYED_ITEMS: usize = 200_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    Input,
    Decoded,
    Log,
    Layers,
    Nesting,
    Parts,
    TreeEntries,
    Values,
    Findings,
    Aliases,
    ShellNesting,
    ShellWords,
    ShellRepeats,
}

impl Limit {
    pub fn message(self) -> &'static str {
        match self {
            Self::Input => "the input is over the limit of 32 MiB",
            Self::Decoded => "the decoded content is over the limit of 64 MiB",
            Self::Log => "the log is over the limit of 256 MiB",
            Self::Layers => "the payload is over the limit of 16 layers",
            Self::Nesting => "the document is nested deeper than the limit of 128 levels",
            Self::Parts => "the payload is over the limit of 10,000 parts",
            Self::TreeEntries => "the files from disk are over the limit of 50,000",
            Self::Values => "the documents are over the limit of 1,000,000 keys and values",
            Self::Findings => {
                "the payload is over the limit of 100,000 findings, and the rest was not checked"
            }
            Self::Aliases => "YAML aliases add more than the limit of 1,000,000 nodes",
            Self::ShellNesting => "the script is nested deeper than the limit of 64 levels",
            Self::ShellWords => "the scripts are over the limit of 500,000 words",
            Self::ShellRepeats => "loops and calls repeat more than the limit of 50,000 words",
        }
    }

    pub fn help(self) -> &'static str {
        match self {
            Self::Input | Self::Decoded | Self::TreeEntries | Self::Values => {
                "check that this is the right file, and fetch large content at boot instead"
            }
            Self::Findings => "mend those that are reported, and check it again",
            Self::Log => "keep the part from the start of the boot that failed",
            Self::Layers => "encode the payload once",
            Self::Nesting => "flatten the document",
            Self::Parts => "combine the parts",
            Self::Aliases => "remove the aliases that refer to other aliases",
            Self::ShellNesting => "move the inner commands into functions",
            Self::ShellWords | Self::ShellRepeats => "fetch large scripts at boot instead",
        }
    }
}

/// What one payload may still spend. Every decoder draws on the same one.
#[derive(Debug)]
pub struct Budget {
    bytes: usize,
    parts: usize,
    values: usize,
    alias_nodes: usize,
    shell_words: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            bytes: DECODED_BYTES,
            parts: PARTS,
            values: VALUES,
            alias_nodes: ALIAS_NODES,
            shell_words: SHELL_WORDS,
        }
    }
}

impl Budget {
    pub fn of_bytes(bytes: usize) -> Self {
        Self {
            bytes,
            ..Self::default()
        }
    }

    pub fn bytes_left(&self) -> usize {
        self.bytes
    }

    /// Whether it has run out of bytes or of values.
    pub fn is_spent(&self) -> bool {
        self.bytes == 0 || self.values == 0
    }

    pub fn spend_bytes(&mut self, count: usize) -> Result<(), Limit> {
        spend(&mut self.bytes, count, Limit::Decoded)
    }

    pub fn spend_parts(&mut self, count: usize) -> Result<(), Limit> {
        spend(&mut self.parts, count, Limit::Parts)
    }

    pub fn spend_values(&mut self, count: usize) -> Result<(), Limit> {
        spend(&mut self.values, count, Limit::Values)
    }

    pub fn spend_shell_word(&mut self) -> Result<(), Limit> {
        spend(&mut self.shell_words, 1, Limit::ShellWords)
    }

    pub fn spend_alias_nodes(&mut self, count: usize) -> Result<(), Limit> {
        spend(&mut self.alias_nodes, count, Limit::Aliases)
    }
}

/// Overspending empties the account, so that a thousand bombs cost no more than one.
fn spend(left: &mut usize, count: usize, limit: Limit) -> Result<(), Limit> {
    let enough = count <= *left;
    *left = left.saturating_sub(count);
    if enough { Ok(()) } else { Err(limit) }
}
