//! Where the user is among the questions, and what each key does.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use super::answers::Answers;
use super::questions::{self, Question};

pub enum Outcome {
    Asking,
    Left,
    Finished,
}

pub struct Form {
    pub answers: Answers,
    /// The index of the open question.
    pub position: usize,
    pub selected: usize,
    pub typed: String,
    pub complaint: Option<&'static str>,
}

impl Form {
    pub fn new(answers: Answers) -> Form {
        let mut form = Form { answers, position: 0, selected: 0, typed: String::new(), complaint: None };
        form.open(0);
        form
    }

    pub fn question(&self) -> Question {
        questions::for_answers(&self.answers).swap_remove(self.position)
    }

    /// All the questions, supposing that the selected choice is taken.
    pub fn outlook(&self) -> Vec<Question> {
        questions::for_answers(&self.as_selected())
    }

    pub fn is_typing(&self) -> bool {
        let question = self.question();
        question.typed.is_some() && self.selected + 1 == question.choices.len()
    }

    pub fn press(&mut self, key: KeyEvent) -> Outcome {
        if key.kind == KeyEventKind::Release {
            return Outcome::Asking;
        }
        let question = self.question();
        let count = question.choices.len();
        self.complaint = None;
        match key.code {
            KeyCode::Esc => return Outcome::Left,
            KeyCode::Char('c' | 'd') if key.modifiers == KeyModifiers::CONTROL => return Outcome::Left,
            KeyCode::Char('u') if key.modifiers == KeyModifiers::CONTROL => self.typed.clear(),
            // A line feed, which is Enter from some terminals and in pasted text.
            KeyCode::Char('j') if key.modifiers == KeyModifiers::CONTROL => return self.accept(&question),
            _ if key.modifiers == KeyModifiers::CONTROL => {}
            KeyCode::Enter => return self.accept(&question),
            KeyCode::Char(character) if question.typed.is_some() => {
                self.selected = count - 1;
                self.typed.push(character);
            }
            KeyCode::Backspace if self.is_typing() => drop(self.typed.pop()),
            KeyCode::Up | KeyCode::Char('k') => self.selected = (self.selected + count - 1) % count,
            KeyCode::Down | KeyCode::Tab | KeyCode::Char('j') => self.selected = (self.selected + 1) % count,
            KeyCode::Left | KeyCode::Backspace if self.position > 0 => self.open(self.position - 1),
            _ => {}
        }
        Outcome::Asking
    }

    fn accept(&mut self, question: &Question) -> Outcome {
        if let Some(typed) = question.typed.as_ref().filter(|_| self.is_typing()) {
            self.complaint = match self.typed.trim() {
                "" => Some("Type something, or take the choice above."),
                text => (typed.check)(text),
            };
            if self.complaint.is_some() {
                return Outcome::Asking;
            }
        }
        self.answers = self.as_selected();
        if self.position + 1 == questions::for_answers(&self.answers).len() {
            return Outcome::Finished;
        }
        self.open(self.position + 1);
        Outcome::Asking
    }

    fn as_selected(&self) -> Answers {
        let (question, mut answers) = (self.question(), self.answers.clone());
        match question.typed.filter(|_| self.is_typing()) {
            Some(typed) => self.typed.trim().clone_into((typed.field)(&mut answers)),
            None => (question.choices[self.selected].apply)(&mut answers),
        }
        answers
    }

    /// Selects the choice that would change nothing.
    fn open(&mut self, position: usize) {
        self.position = position;
        let question = self.question();
        self.typed.clear();
        if let Some(typed) = &question.typed {
            let text = (typed.field)(&mut self.answers);
            if *text == question.choices[0].label {
                text.clear();
            }
            self.typed.clone_from(text);
        }
        let stands = question.choices.iter().position(|choice| {
            let mut answers = self.answers.clone();
            (choice.apply)(&mut answers);
            answers == self.answers
        });
        self.selected = stands.unwrap_or(0);
    }
}
