//! `link` and `trace`.

use aracne_proto::v1::{MemoryEntity, MemoryLink, MemoryTrace, MemoryTraceStart, MemoryTraceStep};
use rustc_hash::FxHashSet;

use super::Call;
use crate::clean::{brief, one_of};
use crate::store::entities::{self, TYPES};
use crate::store::{artifacts, links, now};
use crate::{Result, invalid};

const USUAL_DEPTH: u32 = 5;
const MAX_STEPS: usize = 200;

/// What is one step from the entity of the type ?1 and the ID ?2, by a link or by a field that is as good
/// as one. A resource's ID means something only within its project, ?3.
const NEIGHBOURS: &str = "
    SELECT target_type AS type, target_id AS id, relation, true AS outgoing, created_at FROM links
        WHERE source_id = ?2 AND source_type = ?1 AND (?1 != 'resource' OR ?3 IN ('*', project))
    UNION ALL SELECT source_type, source_id, relation, false, created_at FROM links
        WHERE target_id = ?2 AND target_type = ?1 AND (?1 != 'resource' OR ?3 IN ('*', project))
    UNION ALL SELECT 'journey', journey_id, 'part_of', true, created_at FROM memories
        WHERE ?1 = 'memory' AND id = ?2 AND journey_id != ''
    UNION ALL SELECT 'memory', id, 'part_of', false, created_at FROM memories
        WHERE ?1 = 'journey' AND journey_id = ?2 AND journey_id != ''
    UNION ALL SELECT 'resource', resource, 'references', true, created_at
        FROM memories CROSS JOIN anchors ON memory = memories.no WHERE ?1 = 'memory' AND id = ?2
    UNION ALL SELECT 'memory', id, 'references', false, created_at
        FROM anchors CROSS JOIN memories ON memory = memories.no
        WHERE ?1 = 'resource' AND resource = ?2 AND ?3 IN ('*', anchors.project)
    UNION ALL SELECT 'artifact', ticket.id, 'references', true, ticket.created_at
        FROM journeys CROSS JOIN artifacts AS ticket USING (project)
        WHERE ?1 = 'journey' AND journeys.id = ?2 AND artifact_type = 'linear_ticket' AND external_id = linear_issue_id
    UNION ALL SELECT 'journey', journeys.id, 'references', false, journeys.created_at
        FROM artifacts AS ticket CROSS JOIN journeys USING (project)
        WHERE ?1 = 'artifact' AND ticket.id = ?2 AND artifact_type = 'linear_ticket' AND external_id = linear_issue_id";

impl Call<'_> {
    pub fn link(&self, given: MemoryLink) -> Result<MemoryLink> {
        let source = self.entity(&given.source_type, &given.source_id)?;
        let target = self.entity(&given.target_type, &given.target_id)?;
        let stored_end = entities::project_of(self.db, &source)?.or(entities::project_of(self.db, &target)?);
        let mut link = MemoryLink {
            source_type: source.entity_type,
            source_id: source.id,
            target_type: target.entity_type,
            target_id: target.id,
            relation: given.relation,
            project: stored_end.unwrap_or_else(|| self.own.clone()),
            created_at: now(),
        };
        links::tidy(&mut link, &self.cleaner)?;
        if links::add(self.db, &link)? && link.relation == "supersedes" {
            self.home.bell().ring();
        }
        Ok(link)
    }

    pub fn trace(&self, asked: MemoryTraceStart) -> Result<MemoryTrace> {
        // A declaration that is gone still has its history.
        let sql = "SELECT EXISTS (SELECT * FROM links WHERE target_id = ?1 AND target_type = 'resource')
            OR EXISTS (SELECT * FROM anchors WHERE resource = ?1)";
        let start = match self.entity(&asked.entity_type, &asked.entity_id) {
            Err(_) if asked.entity_type == "resource" && self.db.number(sql, &[&asked.entity_id])? == 1 => {
                entities::named(self.db, "resource", &asked.entity_id)?
            }
            found => found?,
        };
        if self.site.repository.is_some() {
            self.anchors_here()?;
            // What an earlier daemon left is taken up here.
            if self.memories.linking.try_lock().is_ok() {
                self.link_commits(&self.own, false)?;
            }
        }
        // Counted first, so that 0 means that the walk saw every link.
        let unlinked = artifacts::count_unlinked(self.db, self.scope())?;
        let (steps, truncated) = self.walk(&start, asked.max_depth.unwrap_or(USUAL_DEPTH))?;
        Ok(MemoryTrace { start: Some(start), steps, truncated, unlinked })
    }

    /// Breadth first, to each entity once, the latest first. Also says whether it stopped short.
    /// It goes on from no resource but the start, since much that is unrelated touches the same code.
    pub(super) fn walk(&self, start: &MemoryEntity, max_depth: u32) -> Result<(Vec<MemoryTraceStep>, bool)> {
        let sql = format!(
            "SELECT * FROM ({NEIGHBOURS}) ORDER BY type = 'resource', type = 'artifact', created_at DESC, id"
        );
        let mut seen = FxHashSet::from_iter([(start.entity_type.clone(), start.id.clone())]);
        let mut steps: Vec<MemoryTraceStep> = Vec::new();
        let mut queue = std::collections::VecDeque::from([(start.clone(), 0)]);
        while let Some((from, depth)) = queue.pop_front().filter(|it| it.1 < max_depth) {
            let rows: Vec<(String, String, String, bool, String)> =
                self.db.all(&sql, &[&from.entity_type, &from.id, &self.scope()], |row| row.try_into())?;
            for (entity_type, id, relation, outgoing, _) in rows {
                if !seen.insert((entity_type.clone(), id.clone())) {
                    continue;
                }
                if steps.len() == MAX_STEPS {
                    return Ok((steps, true));
                }
                let (entity, depth) = (entities::named(self.db, &entity_type, &id)?, depth + 1);
                queue.extend((entity_type != "resource").then(|| (entity.clone(), depth)));
                steps.push(MemoryTraceStep {
                    depth,
                    from: from.id.clone(),
                    relation,
                    outgoing,
                    entity: Some(entity),
                });
            }
        }
        Ok((steps, false))
    }

    /// With no type, `typed` may start with one, as in `artifact:ENG-12`.
    fn entity(&self, entity_type: &str, typed: &str) -> Result<MemoryEntity> {
        let prefixed = typed.split_once(':').filter(|(it, id)| TYPES.contains(it) && !id.starts_with(':'));
        let (entity_type, typed) =
            prefixed.filter(|_| entity_type.is_empty()).unwrap_or((entity_type, typed));
        let resource = || entities::named(self.db, "resource", &self.anchor(typed)?.id);
        if entity_type.is_empty() {
            return match entities::search(self.db, TYPES, typed, self.scope())? {
                Some(stored) => Ok(stored),
                None => resource().or_else(|why| {
                    invalid(format!(
                        "`{}` is no memory, journey or artifact, and as a resource: {why}",
                        brief(typed, 80)
                    ))
                }),
            };
        }
        let mut entity_type = entity_type.to_owned();
        one_of("type", TYPES, &mut entity_type)?;
        if entity_type == "resource" {
            resource()
        } else {
            entities::find(self.db, &entity_type, typed, self.scope())
        }
    }
}
