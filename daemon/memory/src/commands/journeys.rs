//! `journey`.

use aracne_proto::v1::{
    Journey, JourneyDetails, JourneyFilter, JourneyList, JourneyNote, JourneyUpdate, MemoryEntity,
};

use super::{Call, page};
use crate::clean::{one_of, required};
use crate::store::journeys::{self, STATUSES};
use crate::store::{days_ago, entities, links, now};
use crate::{Result, failed, invalid};

impl Call<'_> {
    pub fn start_journey(&self, given: Journey) -> Result<JourneyDetails> {
        let created_at = now();
        let mut journey = Journey {
            id: self.db.new_id()?,
            title: given.title,
            project: self.project()?.to_owned(),
            linear_issue_id: given.linear_issue_id,
            updated_at: created_at.clone(),
            created_at,
            ..Journey::default()
        };
        journeys::tidy(&mut journey, &self.cleaner)?;
        journeys::put(self.db, &journey)?;
        Ok(self.judged(journey))
    }

    /// With the status `active` it adds an update, and with another it ends the journey.
    pub fn note_journey(&self, note: JourneyNote, status: &str) -> Result<JourneyDetails> {
        let JourneyNote { journey_id, summary: mut text } = note;
        self.cleaner.text("summary", &mut text)?;
        self.db.write(|| {
            let mut journey = Journey { updated_at: now(), ..self.journey(&journey_id)? };
            if journey.status != "active" && journey.status != status {
                return invalid(format!("this journey is {}; start another", journey.status));
            }
            if status == "active" {
                required("summary", &text)?;
                journey.updates.push(JourneyUpdate { created_at: journey.updated_at.clone(), text });
            } else if !text.is_empty() {
                journey.summary = text;
            }
            status.clone_into(&mut journey.status);
            journeys::put(self.db, &journey).map(|()| self.judged(journey))
        })
    }

    pub fn show_journey(&self, typed: &str) -> Result<JourneyDetails> {
        let journey = self.journey(typed)?;
        let (linked, _) = self.walk(&entities::named(self.db, "journey", &journey.id)?, 1)?;
        Ok(JourneyDetails { linked, ..self.judged(journey) })
    }

    pub fn delete_journey(&self, typed: &str) -> Result<MemoryEntity> {
        self.db.write(|| {
            let it = entities::find(self.db, "journey", typed, self.scope())?;
            self.db.run("DELETE FROM journeys WHERE id = ?1", &[&it.id])?;
            self.db.run(
                "UPDATE memories SET journey_id = '' WHERE journey_id = ?1 AND journey_id != ''",
                &[&it.id],
            )?;
            links::remove_all_of(self.db, "journey", &it.id).map(|()| it)
        })
    }

    pub fn list_journeys(&self, mut filter: JourneyFilter) -> Result<JourneyList> {
        if !filter.status.is_empty() {
            one_of("status", STATUSES, &mut filter.status)?;
        }
        let (listed, more) = page(journeys::list(self.db, self.scope(), &filter.status)?, filter.limit);
        Ok(JourneyList { journeys: listed.into_iter().map(|it| self.judged(it)).collect(), more })
    }

    pub fn judged(&self, journey: Journey) -> JourneyDetails {
        let stale =
            journey.status == "active" && journey.updated_at < days_ago(self.settings.journeys.stale_days);
        JourneyDetails { journey: Some(journey), stale, linked: Vec::new() }
    }

    pub(super) fn journey(&self, typed: &str) -> Result<Journey> {
        let id = entities::find(self.db, "journey", typed, self.scope())?.id;
        journeys::by_id(self.db, &id)?.ok_or_else(|| failed("the journey has just been deleted"))
    }
}
