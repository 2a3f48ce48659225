//! One line for each step of a long command, and on a terminal a clock while the step runs.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::time::Duration;

/// The step ends when this is dropped.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn start(step: &str) -> Self {
        eprintln!("inlay: {step}");
        let style = ProgressStyle::with_template("{spinner} {elapsed} {msg}").expect("the template is valid");
        let clock = ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear);
        // Seldom enough not to disturb what is being timed.
        clock.enable_steady_tick(Duration::from_millis(500));
        Self(clock)
    }

    pub fn say(&self, detail: String) {
        self.0.set_message(detail);
    }
}

pub fn step<T>(step: &str, work: impl FnOnce() -> T) -> T {
    let _progress = Progress::start(step);
    work()
}
