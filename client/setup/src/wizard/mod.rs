//! `arac init`'s questions, one to a screen.
//!
//! Invariant: the wizard writes nothing. It returns [`Answers`], and gives the terminal back as it
//! found it however it ends.

mod answers;
mod form;
mod questions;
mod screen;

use std::io;

use ratatui::crossterm::event::{self, Event};

pub use answers::Answers;
use form::{Form, Outcome};

/// Asks, starting from `answers`. Returns nothing if the user leaves.
pub fn run(answers: Answers) -> io::Result<Option<Answers>> {
    let outcome = ratatui::try_init().and_then(|mut terminal| {
        let mut form = Form::new(answers);
        loop {
            terminal.draw(|frame| screen::draw(frame, &form))?;
            // Any other event, such as a resize, only needs the next drawing.
            let Event::Key(key) = event::read()? else { continue };
            match form.press(key) {
                Outcome::Asking => {}
                Outcome::Left => return Ok(None),
                Outcome::Finished => return Ok(Some(form.answers)),
            }
        }
    });
    ratatui::try_restore()?;
    outcome
}
