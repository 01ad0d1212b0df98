//! A boot under way: the steps so far, and the machine that they have made.

use super::machine::{Machine, Moment, Verdict, needs_of};
use super::model::{Action, Certainty, Doubt, Doubts, Fact, Need, Reason, RequestedBy, Task};
use super::step::{InScript, Runner, Stage, Step};
use crate::source::Span;
use crate::syntax::template::Variants;

pub struct Replay<'a> {
    pub steps: Vec<Step>,
    pub machine: Machine,
    pub stage: Stage,
    pub module: &'static str,
    variants: &'a Variants<'a>,
    /// The number of the last command's step.
    command: usize,
}

/// How a task comes to run.
#[derive(Clone, Default)]
pub struct Circumstances {
    pub doubts: Doubts,
    pub runner: Runner,
    pub is_tested: bool,
    pub in_script: InScript,
}

impl<'a> Replay<'a> {
    pub fn new(machine: Machine, variants: &'a Variants<'a>) -> Self {
        Self {
            steps: Vec::new(),
            machine,
            stage: Stage::Network,
            module: "user-data",
            variants,
            command: 0,
        }
    }

    pub fn now(&self) -> Moment<'_> {
        self.machine.at(self.steps.len())
    }

    pub fn is_in_template_block(&self, span: &Span) -> bool {
        self.variants.is_conditional(span)
    }

    /// Takes the next step. `needs` are those that its action does not show.
    pub fn add(&mut self, task: Task, mut needs: Vec<Need>, how: Circumstances) -> Verdict {
        let Task {
            action,
            span,
            requested_by,
            mut certainty,
        } = task;
        let is_declared = requested_by == RequestedBy::Config;
        needs.extend(needs_of(&action, is_declared));
        let mut doubts = how.doubts;
        if certainty == Certainty::Always && self.is_in_template_block(&span) {
            certainty = Certainty::InThisVariant;
            doubts = doubts.and(Some(&Doubt::at(Reason::Template, &span)));
        }
        let (mut doubt, mut unmet) = if certainty == Certainty::Never {
            (None, None)
        } else {
            self.judge(&needs, &how.runner)
        };
        if matches!(action, Action::Command(_)) {
            self.command = self.steps.len();
        } else if is_declared && let Some(place) = unmet.take() {
            // The rules say what becomes of an agent's own step. The replay goes on as its author meant.
            doubt = Some(Doubt::at(Reason::MayFail, needs[place].span()));
        }
        let step = Step {
            number: self.steps.len(),
            stage: self.stage,
            module: self.module,
            action,
            span,
            requested_by,
            certainty,
            doubts: doubts.and(doubt.as_ref()),
            runner: how.runner,
            is_tested: how.is_tested,
            in_script: how.in_script,
            needs,
            unmet,
        };
        if certainty != Certainty::Never && unmet.is_none() {
            self.machine.apply(&step);
        }
        self.steps.push(step);
        if unmet.is_some() {
            Verdict::Unmet
        } else {
            Verdict::Met(doubt)
        }
    }

    /// The doubt that these needs leave, and the place of the first that is surely not met.
    fn judge(&self, needs: &[Need], runner: &Runner) -> (Option<Doubt>, Option<usize>) {
        let mut doubt = None;
        for (place, need) in needs.iter().enumerate() {
            match self.now().meets(need, runner) {
                Verdict::Met(inherited) => doubt = doubt.or(inherited),
                Verdict::Unknown => doubt = Some(Doubt::at(Reason::MayFail, need.span())),
                Verdict::Unmet => return (None, Some(place)),
            }
        }
        (doubt, None)
    }

    /// More needs of the last command, which show once its arguments are read.
    pub fn add_needs(&mut self, needs: Vec<Need>, runner: &Runner) -> Verdict {
        let (doubt, unmet) = self.judge(&needs, runner);
        if let Some(step) = self.steps.get_mut(self.command) {
            step.unmet = step.unmet.or(unmet.map(|place| step.needs.len() + place));
            step.needs.extend(needs);
        }
        if unmet.is_some() {
            Verdict::Unmet
        } else {
            Verdict::Met(doubt)
        }
    }

    /// The tasks of one module, which goes no further than the first that fails.
    pub fn add_declared(&mut self, tasks: &mut Vec<Task>, mut doubts: Doubts) -> Doubts {
        // Only apt installs the other packages where one is missing.
        if !self
            .now()
            .images()
            .iter()
            .all(|image| matches!(image.name, "debian" | "ubuntu"))
        {
            let packages = tasks
                .iter()
                .filter(|task| matches!(task.action, Action::Package(_)));
            let needs = Vec::from_iter(packages.flat_map(|task| needs_of(&task.action, true)));
            doubts = doubts.and(self.judge(&needs, &Runner::default()).0.as_ref());
        }
        for task in tasks.drain(..) {
            if let Action::File(file) = &task.action
                && let Some(given @ Fact::Known(owner, _)) = &file.owner
            {
                // cloud-init looks a number up as a name.
                let is_a_number = [&owner.user, &owner.group]
                    .into_iter()
                    .flatten()
                    .any(|name| name.parse::<u32>().is_ok());
                doubts = doubts.and(
                    (is_a_number && !self.stage.is_ignitions())
                        .then(|| Doubt::at(Reason::MayFail, given.span()))
                        .as_ref(),
                );
            }
            let stops_the_rest = !matches!(task.action, Action::Package(_));
            // A group that an account lists is made only if it is missing, so it is there afterwards.
            let is_conditional =
                task.certainty == Certainty::Sometimes && !matches!(task.action, Action::Group(_));
            let own = doubts.and(
                is_conditional
                    .then(|| Doubt::at(Reason::Condition, &task.span))
                    .as_ref(),
            );
            if let Verdict::Met(doubt) = self.add(
                task,
                Vec::new(),
                Circumstances {
                    doubts: own,
                    ..Circumstances::default()
                },
            ) {
                doubts = doubts.and(doubt.as_ref().filter(|_| stops_the_rest));
            }
        }
        doubts
    }
}
