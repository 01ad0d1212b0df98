//! Commands that cannot work on the guest that they are sent to: its image, its processor, or how it is launched.

use crate::boot::images::IMAGES;
use crate::boot::model::{Action, Change, Command, Fact, Found, GuestPath, Need, Touch, Weight};
use crate::boot::{Boot, Processor, Step, stock};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Report, rules};
use crate::syntax::codec::text::{contains, has_word};

fn sure_commands(boot: &Boot) -> impl Iterator<Item = (&Step, &Command)> {
    boot.commands()
        .filter(|(step, _)| step.is_reached() && !step.is_tested)
}

pub fn programs_of_another_family(boot: &Boot, report: &mut Report) {
    let image = boot
        .guests
        .image
        .filter(|image| image.agent == Some(boot.agent));
    let mut first = boot.family_command();
    for (step, _) in sure_commands(boot) {
        let Some((name, span, images)) = step.needs.iter().find_map(|need| match need {
            Need::Program(Fact::Known(name, span), Found::On(images)) => {
                Some((name, span, *images))
            }
            _ => None,
        }) else {
            continue;
        };
        if boot.before(step).machine.has_namesake(name) {
            continue;
        }
        // One finding serves them all.
        if let Some(image) = image.filter(|image| !has_word(images, image.name)) {
            let message = format!("the image is {}, which has no {}", image.title, quote(name));
            report.add(
                &rules::WRONG_IMAGE,
                span,
                message,
                "use that image's own commands, or another image",
            );
            return;
        }
        // A script for several families may let the other's commands fail.
        let is_only_a_try = || {
            let installs_for = |own: bool| {
                sure_commands(boot).any(|(other, command)| {
                    command.has_word("install")
                        && other
                            .family()
                            .is_some_and(|family| (family == images) == own)
                })
            };
            boot.programs
                .iter()
                .any(|program| contains(program.text.bytes(), "/dev/null"))
                || (!step.in_script.ends_it_on_failure && installs_for(true) && installs_for(false))
        };
        let is_of_another = |(_, family): &mut (&Step, &str)| {
            image.is_none()
                && step.family().is_some()
                && !images.split(' ').any(|own| has_word(family, own))
        };
        if let Some((first, family)) = first.take_if(is_of_another).filter(|_| !is_only_a_try()) {
            let message = format!(
                "no image has both {} and the program of an earlier command, which is for {}",
                quote(name),
                family.replace(' ', " or ")
            );
            report
                .add(
                    &rules::WRONG_IMAGE,
                    span,
                    message,
                    "use one family's commands, or choose by `command -v`",
                )
                .related(&first.span, "the earlier command");
            return;
        }
    }
}

pub fn programs_never_installed(boot: &Boot, report: &mut Report) {
    let Some(image) = boot
        .guests
        .image
        .filter(|_| boot.is_image_named() && boot.is_complete())
    else {
        return;
    };
    let mut has_other_sources = false;
    for step in &boot.steps {
        has_other_sources |= match &step.action {
            Action::Unknown(_) | Action::Touch(Touch::Packages) => true,
            Action::Setting(setting) => setting.may_install,
            Action::Package(package) => package
                .name
                .as_str()
                .is_none_or(|name| name.contains(['*', '@', '/'])),
            _ => false,
        };
        let Some(Need::Program(Fact::Known(name, span), Found::FromPackage)) = step
            .needs
            .iter()
            .find(|need| matches!(need, Need::Program(..)))
        else {
            continue;
        };
        let Some(packages) = stock::lacks(image, name)
            .filter(|_| !has_other_sources && step.is_reached() && !step.is_tested)
        else {
            continue;
        };
        // One that comes later is another rule's, and a script may unpack a program by itself.
        let machine = boot.at_end().machine;
        let may_be_there = machine.has_namesake(name)
            || packages.split(' ').any(|word| machine.has_namesake(word))
            || boot.steps[..step.number].iter().any(may_bring_programs);
        if !may_be_there {
            let message = format!(
                "{} has no {}, and nothing installs it",
                image.title,
                quote(name)
            );
            report.add(
                &rules::WRONG_IMAGE,
                span,
                message,
                "install its package first",
            );
        }
        return;
    }
}

fn may_bring_programs(step: &Step) -> bool {
    let is_on_the_path = |path: &GuestPath| {
        matches!(path.as_str(), "/" | "/usr" | "/usr/local") || path.as_str().contains("bin")
    };
    match &step.action {
        Action::Touch(Touch::Tree(path) | Touch::Filling(path)) => is_on_the_path(path),
        Action::File(file) => file.path.known().is_none_or(|path| {
            is_on_the_path(path) && !matches!(file.change, Change::Write { .. })
        }),
        Action::Command(command) => {
            contains(step.span.bytes(), "PATH=")
                || command.has_word("ensurepip")
                || command
                    .name()
                    .is_some_and(|name| name.starts_with("python"))
        }
        _ => false,
    }
}

pub fn another_images_user(boot: &Boot, report: &mut Report) {
    let Some(image) = boot.guests.image.filter(|_| boot.is_image_named()) else {
        return;
    };
    let is_anothers = |name: &str| {
        name != "admin"
            && !image.default_users.has(name)
            && IMAGES.iter().any(|other| other.default_users.has(name))
    };
    for step in boot.steps.iter().filter(|step| {
        step.is_reached()
            && !step.is_tested
            && step.unmet.is_none()
            && !(step.is_declared() && step.command().is_none())
    }) {
        let named = step.needs.iter().find_map(|need| match need {
            Need::Account(Fact::Known(name, span)) => Some((name.as_str(), span)),
            Need::Parent(Fact::Known(path, span)) | Need::Folder(Fact::Known(path, span)) => {
                let name = path.as_str().strip_prefix("/home/")?.split('/').next()?;
                (!boot
                    .before(step)
                    .machine
                    .file(&path.parent().join(if matches!(need, Need::Folder(_)) {
                        path.name()
                    } else {
                        "."
                    })?)
                    .exists
                    .value?)
                    .then_some((name, span))
            }
            _ => None,
        });
        let is_missing = |name: &str| {
            boot.at_end()
                .machine
                .account(name)
                .exists
                .granting(Weight::Program)
                == Some(&false)
        };
        if let Some((name, span)) = named.filter(|(name, _)| is_anothers(name) && is_missing(name))
        {
            let message = format!(
                "{} is another image's default user, and {} has no such account",
                quote(name),
                image.title
            );
            report.add(
                &rules::WRONG_IMAGE,
                span,
                message,
                "write the name of this image's user",
            );
            return;
        }
    }
}

fn is_download(command: &Command) -> bool {
    matches!(
        command.name(),
        Some("curl" | "wget" | "yum" | "dnf" | "rpm")
    )
}

pub fn another_processor(boot: &Boot, report: &mut Report) {
    const X86: [&str; 2] = ["x86_64", "amd64"];
    const ARM: [&str; 2] = ["aarch64", "arm64"];
    let (own, others, title) = match boot.guests.launch.processor {
        Some(Processor::X86) => (X86, ARM, "x86"),
        Some(Processor::Arm) => (ARM, X86, "Arm"),
        None => return,
    };
    let words = || {
        sure_commands(boot)
            .filter(|(_, command)| is_download(command))
            .flat_map(|(_, command)| &command.words)
    };
    let is_for = |word: &Fact<String>, names: [&str; 2]| {
        word.as_str().is_some_and(|text| {
            text.contains("://") && names.iter().any(|name| text.contains(name))
        })
    };
    // A script that fetches both may be building for both.
    if let Some(url) = words()
        .find(|word| is_for(word, others))
        .filter(|_| !words().any(|word| is_for(word, own)))
    {
        let message =
            format!("this is for another processor than the instance type's, which is {title}");
        report.add(
            &rules::WRONG_IMAGE,
            url.span(),
            message,
            format!("fetch the build for `{}`", own.join("` or `")),
        );
    }
}

pub fn metadata_without_token(boot: &Boot, report: &mut Report) {
    if !boot.guests.launch.needs_metadata_token {
        return;
    }
    let is_data = |url: &str| {
        url.split_once("169.254.169.254/")
            .is_some_and(|(_, path)| !path.contains("api/token") && path.contains('/'))
    };
    let asks_for_one = boot
        .programs
        .iter()
        .any(|program| contains(program.text.bytes(), "api/token"));
    for (step, command) in boot
        .commands()
        .filter(|(_, command)| matches!(command.name(), Some("curl" | "wget")))
    {
        let may_give_one = |word: &Fact<String>| {
            word.as_str().is_none_or(|word| {
                word.starts_with("--header") || (word.starts_with('-') && word.contains(['H', 'K']))
            })
        };
        // With a token at hand elsewhere, this may be the way for other instances.
        let is_a_fallback = asks_for_one && (!step.is_reached() || step.is_tested);
        let url = command
            .words
            .iter()
            .find(|word| word.as_str().is_some_and(is_data));
        if let Some(url) = url.filter(|_| !is_a_fallback && !command.words.iter().any(may_give_one))
        {
            let message =
                "this instance's metadata service needs a token, so it refuses this request";
            let help = "get one with a `PUT` to `/latest/api/token`, and send it as the header `X-aws-ec2-metadata-token`";
            report.add(&rules::METADATA_TOKEN, url.span(), message, help);
            return;
        }
    }
}

/// Debian's and Ubuntu's images come without current lists of packages.
pub fn no_package_lists(boot: &Boot, report: &mut Report) {
    if !boot.is_image_named() || !boot.is_for_family(&["debian", "ubuntu"]) {
        return;
    }
    let mut command = None;
    for step in &boot.steps {
        command = step.command().or(command);
        let may_update = |command: &Command| {
            command.has_word("update")
                || command
                    .name()
                    .is_some_and(|name| name.ends_with("-repository"))
        };
        match &step.action {
            Action::Unknown(_) => return,
            Action::Setting(setting) if setting.may_install || setting.name == "package_update" => {
                return;
            }
            Action::Package(_) if step.is_declared() => return,
            Action::Command(command) if may_update(command) => return,
            Action::Package(package)
                if step.is_reached()
                    && !package.is_apart
                    && !step.is_tested
                    && command.is_some_and(|command| {
                        command.name().is_some_and(|name| name.starts_with("apt"))
                    }) =>
            {
                let message = "the image's lists of packages are missing or out of date, and nothing has updated them";
                report.add(
                    &rules::COMMAND_TOO_EARLY,
                    &step.span,
                    message,
                    "run `apt-get update` first",
                );
                return;
            }
            _ => {}
        }
    }
}

/// What Amazon Linux 2 has and its successor lacks.
pub fn for_an_older_amazon_linux(boot: &Boot, report: &mut Report) {
    if !boot
        .guests
        .image
        .is_some_and(|image| image.is_amazon_linux_2023)
        || !boot.is_image_named()
    {
        return;
    }
    for (step, command) in sure_commands(boot) {
        let installs_curl = matches!(command.name(), Some("yum" | "dnf"))
            && command.has_word("install")
            && command.has_word("curl");
        let (message, help) = match command.name() {
            Some("amazon-linux-extras") => (
                "Amazon Linux 2023 has no `amazon-linux-extras`",
                "install the package with `dnf`",
            ),
            _ if installs_curl
                && !["--allowerasing", "--skip-broken"]
                    .iter()
                    .any(|option| command.has_word(option)) =>
            {
                (
                    "`curl` conflicts with the `curl-minimal` of Amazon Linux 2023, so nothing is installed",
                    "leave `curl` out, or add `--allowerasing`",
                )
            }
            _ => continue,
        };
        report.add(&rules::WRONG_IMAGE, &step.span, message, help);
        return;
    }
}
