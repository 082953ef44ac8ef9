//! Draws the open question.
//!
//! Invariant: the question, its choices and the keys show at any usable size. As the terminal
//! shrinks, the example goes first, then the blank lines, then the end of the explanation.

use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use super::form::Form;

/// Longer lines are hard to read.
const WIDEST: u16 = 88;

pub fn draw(frame: &mut Frame, form: &Form) {
    let roomy = frame.area().width >= 60 && frame.area().height >= 20;
    let area = frame.area().inner(if roomy { Margin::new(2, 1) } else { Margin::new(0, 0) });
    let area = Rect { width: area.width.min(WIDEST), ..area };
    let width = usize::from(area.width);
    let question = form.question();
    let outlook = form.outlook();
    let selected = &question.choices[form.selected];

    let steps = outlook.last().map_or(0, |last| last.step);
    let mut lines = vec![heading(question.step, steps, width), Line::default()];
    lines.extend(wrap(question.title, width).into_iter().map(|line| Line::from(line).bold()));
    lines.push(Line::default());
    for (index, choice) in question.choices.iter().enumerate() {
        let typed = if question.typed.is_some() && index > 0 {
            tail(&form.typed, width.saturating_sub(11))
        } else {
            ""
        };
        lines.push(match index == form.selected {
            true if form.is_typing() => {
                Line::from(vec![format!("> {}{typed}", choice.label).cyan().bold(), " ".reversed()])
            }
            true => Line::from(format!("> {}", choice.label)).cyan().bold(),
            false => Line::from(format!("  {}{typed}", choice.label)),
        });
    }
    lines.push(Line::default());
    lines.extend(wrap(form.complaint.unwrap_or_default(), width).into_iter().map(|it| Line::from(it).red()));
    lines.extend(wrap(&selected.explanation, width).into_iter().map(Line::from));

    let room = usize::from(area.height.saturating_sub(1));
    let example: Vec<Line> =
        selected.example.lines().map(|it| Line::from(vec!["│ ".dim(), it.green()])).collect();
    if lines.len() + example.len() + 2 <= room && example.iter().all(|line| line.width() <= width) {
        lines.push(Line::default());
        lines.extend(example);
    } else if lines.len() > room {
        lines.retain(|line| line.width() > 0);
    }
    lines.resize(room, Line::default());
    lines.push(keys(form.position > 0, form.position + 1 == outlook.len(), width));
    lines.iter().zip(area.rows()).for_each(|(line, row)| frame.render_widget(line, row));
}

fn heading(step: usize, steps: usize, width: usize) -> Line<'static> {
    let (name, counter) = ("arac init", format!(" Step {step} of {steps}"));
    let (done, ahead) = ("●".repeat(step), "○".repeat(steps.saturating_sub(step)));
    let gap = " ".repeat(width.saturating_sub(name.len() + steps + counter.len()).max(1));
    Line::from(vec![name.bold(), gap.into(), done.cyan(), ahead.dim(), counter.into()])
}

fn keys(can_go_back: bool, is_last: bool, width: usize) -> Line<'static> {
    let mut keys = vec![("↑↓", "choose"), ("Enter", if is_last { "save and set up" } else { "next" })];
    keys.extend(can_go_back.then_some(("←", "back")));
    keys.push(("Esc", "leave unsaved"));
    let line = |keys: &[(&'static str, &'static str)], gap| -> Line {
        keys.iter()
            .flat_map(|&(key, action)| [key.bold(), Span::from(format!(" {action}{gap}")).dim()])
            .collect()
    };
    let full = line(&keys, "   ");
    if full.width() <= width {
        return full;
    }
    let short: Vec<_> =
        keys[1..].iter().map(|&(key, it)| (key, it.split(' ').next().unwrap_or(it))).collect();
    line(&short, "  ")
}

/// Wrapped here and not by a widget, because what else fits depends on the number of lines.
fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| line.len() + 1 + word.len() <= width) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}

/// The last `count` characters, so that the cursor stays in view.
fn tail(text: &str, count: usize) -> &str {
    &text[text.char_indices().rev().nth(count).map_or(0, |(at, it)| at + it.len_utf8())..]
}
