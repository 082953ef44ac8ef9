//! The tools `journey_*`.

use aracne_proto::v1::memory_request::Command;
use aracne_proto::v1::{Journey, JourneyFilter, JourneyNote};
use schemars::JsonSchema;
use serde::Deserialize;

use super::tool;

/// Start a journey: one piece of work, which gathers updates and memories over several conversations.
#[derive(Deserialize, JsonSchema)]
pub struct JourneyStart {
    /// What the work is
    title: String,
    /// Such as ENG-12
    #[serde(default)]
    linear_issue_id: String,
    /// Default: this repository's
    #[serde(default)]
    project: String,
}

tool!(JourneyStart, Adds, |it| {
    let JourneyStart { title, linear_issue_id, project } = it;
    (project, Command::StartJourney(Journey { title, linear_issue_id, ..Journey::default() }))
});

/// Add a dated update to a journey.
#[derive(Deserialize, JsonSchema)]
pub struct JourneyUpdate {
    /// Its ID, or the start of that
    journey_id: String,
    /// What has happened
    summary: String,
}

tool!(JourneyUpdate, Adds, |it| note(Command::UpdateJourney, it.journey_id, it.summary));

/// End a journey as completed.
#[derive(Deserialize, JsonSchema)]
pub struct JourneyComplete {
    /// Its ID, or the start of that
    journey_id: String,
    /// The outcome
    #[serde(default)]
    summary: String,
}

tool!(JourneyComplete, Replaces, |it| note(Command::CompleteJourney, it.journey_id, it.summary));

/// End a journey as abandoned.
#[derive(Deserialize, JsonSchema)]
pub struct JourneyAbandon {
    /// Its ID, or the start of that
    journey_id: String,
    /// Why
    #[serde(default)]
    summary: String,
}

tool!(JourneyAbandon, Replaces, |it| note(Command::AbandonJourney, it.journey_id, it.summary));

/// Delete a journey for good. Its memories stay.
#[derive(Deserialize, JsonSchema)]
pub struct JourneyDelete {
    /// Its ID, or the start of that
    journey_id: String,
}

tool!(JourneyDelete, Changes, |it| (String::new(), Command::DeleteJourney(it.journey_id)));

/// List journeys, the latest touched first.
#[derive(Deserialize, JsonSchema)]
pub struct JourneyList {
    /// active, completed or abandoned
    #[serde(default)]
    status: String,
    /// Default: 20
    limit: Option<u32>,
    /// Default: this repository's. `*` means all
    #[serde(default)]
    project: String,
}

tool!(JourneyList, Reads, |it| (
    it.project,
    Command::ListJourneys(JourneyFilter { status: it.status, limit: it.limit })
));

/// Show a journey with its updates, its memories and what is linked to it.
#[derive(Deserialize, JsonSchema)]
pub struct JourneyShow {
    /// Its ID, or the start of that
    journey_id: String,
}

tool!(JourneyShow, Reads, |it| (String::new(), Command::ShowJourney(it.journey_id)));

fn note(command: fn(JourneyNote) -> Command, journey_id: String, summary: String) -> (String, Command) {
    (String::new(), command(JourneyNote { journey_id, summary }))
}
