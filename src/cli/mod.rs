//! Turns flags, a Terraform query or an editor's message into a request, and prints the result.
//!
//! Each subcommand has a file, which reads, calls one operation and prints. `io` touches files and streams, `render` writes
//! the output formats, and `lsp` is the language server. It may import from every other module.

/// The end of a command's long help and manual page.
macro_rules! examples {
    ($($line:literal),*) => {
        format!(concat!("Examples:\n", $("  ", $line, "\n",)* "\n{}"), $crate::cli::EXIT_CODES)
    };
}

mod compress;
mod convert;
mod diagnose;
mod diff;
mod explain;
mod generate;
mod heading;
mod inspect;
mod io;
mod lsp;
mod options;
mod pack;
pub mod probe;
mod render;
mod size_check;
mod terraform;
mod test;
mod unpack;
mod validate;
mod values;

use std::process::ExitCode;

use anyhow::Result;
use clap::{ColorChoice, CommandFactory, Parser, Subcommand, ValueEnum};

use crate::agent::schema;
use crate::ops::finding::Refusal;

const EXIT_CODES: &str = "\
Exit status:
  0  fine, warnings included
  1  the data has a problem: an error, over the limit, a difference, or nothing to extract
  2  could not run: wrong usage, or a file that cannot be read or written";

/// Pack, fit, validate and take apart cloud-init and Ignition user-data, offline
#[derive(Parser)]
#[command(name = "userdata", version, after_long_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
}

// Only the subcommand that is run gets its options built.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Check fragments and pack them into one payload that fits
    #[command(after_long_help = examples!(
        "userdata pack base.yaml setup.sh --provider aws -o user-data",
        "userdata pack base.yaml --file etc:/etc/app:0640:root:app",
        "userdata pack base.bu node.bu --provider aws --base64",
        "userdata pack config/ hourly.sh:x-shellscript-per-boot --merge"
    ))]
    Pack(pack::Args),
    /// Make a payload as small as its guest can still open
    #[command(after_long_help = examples!("userdata compress config.ign --provider aws -o small.ign", "userdata compress --minify --base64 < user-data"))]
    Compress(compress::Args),
    /// Measure payloads the way each platform counts them
    #[command(after_long_help = examples!("userdata size-check user-data --provider aws --breakdown", "userdata size-check --list"))]
    SizeCheck(size_check::Args),
    /// Take a payload apart
    #[command(after_long_help = examples!(
        "userdata unpack user-data -o parts --files",
        "openstack server show node-0 -f json | userdata unpack --ignition --heat-metadata add"
    ))]
    Unpack(unpack::Args),
    /// Find what would stop a payload from booting as written
    #[command(after_long_help = examples!(
        "userdata validate . --strict",
        "userdata validate --together base.yaml app.yaml",
        "lxc profile show web | userdata validate -"
    ))]
    Validate(validate::Args),
    /// Show a payload's layers, the config that the guest ends up with, what it does at boot, or the machine that results
    #[command(after_long_help = examples!("userdata inspect user-data", "userdata inspect --boot user-data", "userdata inspect --state web/", "userdata inspect --merged --format json user-data"))]
    Inspect(inspect::Args),
    /// Answer a goss file from the payload alone, without a launch
    #[command(after_long_help = examples!("userdata test --spec goss.yaml --image debian web/", "userdata test --spec goss.yaml --format junit user-data"))]
    Test(test::Args),
    /// Find the line that failed, from the logs of a boot
    #[command(after_long_help = examples!("userdata diagnose --log cloud-init-output.log user-data", "userdata diagnose --log cloud-init.tar.gz web/", "userdata diagnose --log console.json main.tf"))]
    Diagnose(diagnose::Args),

    /// Compare what two payloads hold, however they are encoded
    #[command(after_long_help = examples!("userdata diff old.b64 new.mime", "userdata diff running.b64 web/ --var-file prod.tfvars", "terraform show -json plan | userdata diff --plan -"))]
    Diff(diff::Args),
    /// Write Ignition, or a cloud-config and its scripts, as Butane
    #[command(after_long_help = examples!("userdata convert --to butane node.ign -o node.bu", "userdata convert --to butane --image flatcar --force web/"))]
    Convert(convert::Args),
    /// Answer a query of Terraform's `external` data source, on stdin and stdout
    #[command(after_long_help = examples!(r#"echo '{{"files": "[\"base.yaml\"]", "provider": "aws"}}' | userdata terraform"#))]
    Terraform,
    /// Write a pointer payload, a seed image, an LXD profile or an instance storage fragment
    #[command(after_long_help = examples!(
        "userdata generate pointer --url https://example.com/node.ign node.ign",
        "userdata generate lxd-profile --user-data web.yaml --keys both",
        "userdata generate instance-storage --for ignition --provider aws --mount /var/lib/containers"
    ))]
    Generate(generate::Args),
    /// Serve findings, fixes, completion and hover to an editor, on stdin and stdout
    #[command(after_long_help = examples!("userdata lsp"))]
    Lsp {
        /// Accepted for editors that pass it; there is no other transport
        #[arg(long)]
        stdio: bool,
    },
    /// Say what a rule means, or list the rules
    #[command(after_long_help = examples!("userdata explain merge/replaced", "userdata explain boot"))]
    Explain(explain::Args),
    /// Print the JSON Schema that the checks use, for editors
    #[command(after_long_help = examples!("userdata schema cloud-config > cloud-config.schema.json"))]
    Schema {
        /// Which schema
        name: SchemaName,
    },
    /// Print the completion script for a shell
    #[command(after_long_help = examples!("userdata completions bash > ~/.local/share/bash-completion/completions/userdata"))]
    Completions {
        /// Which shell
        shell: clap_complete::Shell,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum SchemaName {
    CloudConfig,
    NetworkConfig,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Fine,
    Problem,
}

impl Outcome {
    fn problem_if(has_problem: bool) -> Self {
        if has_problem {
            Self::Problem
        } else {
            Self::Fine
        }
    }
}

/// The definition that the manual pages are made from.
pub fn command() -> clap::Command {
    Cli::command()
}

/// Carries out the arguments of this process.
pub fn run() -> ExitCode {
    let cli = Cli::parse();
    io::set_colour(cli.color);
    match dispatch(cli.command) {
        Ok(Outcome::Fine) => ExitCode::SUCCESS,
        Ok(Outcome::Problem) => ExitCode::from(1),
        Err(error) => {
            let refusal = error.downcast_ref::<Refusal>();
            if let Some(refusal) = refusal {
                io::tell_messages(&refusal.messages);
            }
            io::tell_error(&error);
            ExitCode::from(if refusal.is_some() { 1 } else { 2 })
        }
    }
}

fn dispatch(command: Command) -> Result<Outcome> {
    let text = match command {
        Command::Pack(args) => return pack::run(&args),
        Command::Compress(args) => return compress::run(&args),
        Command::SizeCheck(args) => return size_check::run(&args),
        Command::Unpack(args) => return unpack::run(&args),
        Command::Validate(args) => return validate::run(&args),
        Command::Inspect(args) => return inspect::run(&args),
        Command::Test(args) => return test::run(&args),
        Command::Diagnose(args) => return diagnose::run(&args),
        Command::Diff(args) => return diff::run(&args),
        Command::Convert(args) => return convert::run(&args),
        Command::Terraform => return terraform::run(),
        Command::Generate(args) => return generate::run(&args),
        Command::Lsp { .. } => return serve_editor(),
        Command::Explain(args) => explain::text(&args)?,
        Command::Schema {
            name: SchemaName::CloudConfig,
        } => format!("{:#}\n", schema::export_cloud_config()),
        Command::Schema {
            name: SchemaName::NetworkConfig,
        } => format!("{:#}\n", schema::export_network_config()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "userdata", &mut script);
            String::from_utf8(script)?
        }
    };
    io::print(&text)?;
    Ok(Outcome::Fine)
}

fn serve_editor() -> Result<Outcome> {
    let is_orderly = crate::cli::lsp::serve(
        std::io::stdin().lock(),
        std::io::stdout().lock(),
        &io::LocalFiles,
    )?;
    Ok(Outcome::problem_if(!is_orderly))
}
