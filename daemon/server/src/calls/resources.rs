//! `ListResources` and `CountNodes`.

use aracne_indexer::View;
use aracne_proto::v1::{CountNodesReply, CountNodesRequest, ListResourcesReply, ListResourcesRequest};
use aracne_query::{ListRequest, Listing, NodeCount};

use super::{Answer, Typed, each, query, resource};
use crate::service::Failure;

pub fn list(view: &View, request: &ListResourcesRequest) -> Result<ListResourcesReply, Failure> {
    let ListResourcesRequest { caller, query: text, kinds, no_description } = request.clone();
    Ok(query(view, &caller).list(&ListRequest { query: text, kinds, no_description })?.reply_to(&caller))
}

impl Typed for Listing {
    type Reply = ListResourcesReply;

    fn into_reply(self) -> ListResourcesReply {
        ListResourcesReply { rendered: None, resources: each(self.resources, resource) }
    }
}

pub fn count(view: &View, request: &CountNodesRequest) -> Result<CountNodesReply, Failure> {
    Ok(query(view, &request.caller).count(request.no_description).reply_to(&request.caller))
}

impl Typed for NodeCount {
    type Reply = CountNodesReply;

    fn into_reply(self) -> CountNodesReply {
        CountNodesReply { rendered: None, count: self.count }
    }
}
