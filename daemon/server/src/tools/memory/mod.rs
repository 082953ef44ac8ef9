//! The tools of `@memory`. Each is one command of `RunMemory`.

pub mod journeys;
pub mod memories;
pub mod records;

use std::sync::Arc;

use aracne_proto::v1::memory_request::Command;
use aracne_proto::v1::{Caller, MemoryRequest, Rendered};

use crate::service::Service;

/// Makes a type the tool of the same name. The closure gives its project and its command.
macro_rules! tool {
    ($name:ident, $effect:ident $(, open_world: $open_world:literal)?, |$it:ident| $request:expr) => {
        impl $crate::tools::Tool for $name {
            const NAME: aracne_model::config::McpTool = aracne_model::config::McpTool::$name;
            const GROUP: $crate::tools::Group = $crate::tools::Group::Of(aracne_model::config::McpTool::MemoryGroup);
            const EFFECT: $crate::tools::Effect = $crate::tools::Effect::$effect;
            $(const OPEN_WORLD: bool = $open_world;)?
            const FAILS_FROM: u32 = 2;

            fn run(
                self,
                service: std::sync::Arc<$crate::service::Service>,
                caller: Option<aracne_proto::v1::Caller>,
            ) -> impl Future<Output = tonic::Result<Option<aracne_proto::v1::Rendered>>> + Send {
                let $it = self;
                let (project, command) = $request;
                super::run(service, caller, project, command)
            }
        }
    };
}
use tool;

async fn run(
    service: Arc<Service>,
    caller: Option<Caller>,
    project: String,
    command: Command,
) -> tonic::Result<Option<Rendered>> {
    let request = MemoryRequest { caller, project, command: Some(command) };
    Ok(crate::calls::memory::answer(service, request).await?.rendered)
}
