//! Search, context and near duplicates.

use serde_json::{Value, json};

use super::{configure, import, save, shop, titles};
use crate::harness::Repo;
use crate::search::server::{Asked, Server};
use crate::search::with_model;

fn memory(title: &str, what: &str) -> Value {
    json!({ "type": "memory", "title": title, "what": what })
}

/// Ollama's, for a model that knows texts by the count of each letter.
pub fn embeddings(asked: &Asked) -> (u16, Vec<u8>) {
    let vector =
        |text: &Value| ('a'..='z').map(|it| text.as_str().unwrap().matches(it).count()).collect::<Vec<_>>();
    let vectors: Vec<_> = asked.body["input"].as_array().unwrap().iter().map(vector).collect();
    (200, json!({ "embeddings": vectors }).to_string().into())
}

pub fn use_service(repo: &Repo, server: &Server, model: &str) {
    configure(
        repo,
        json!({ "embeddings": { "provider": "ollama", "base_url": server.url, "model": model } }),
    );
}

#[test]
fn words_are_stemmed_and_split_and_no_sign_is_an_operator() {
    let repo = shop();
    import(
        &repo,
        [
            memory("Retries are bounded", "parseHTTPHeaders gives up after authentication fails."),
            memory("PostgreSQL stays", "We do NOT retry near midnight. 数据库连接池"),
        ],
    );
    let found = |query: &str| {
        titles(&repo.run(&format!("memory search --json -- {}", shlex::try_quote(query).unwrap())))
    };
    assert_eq!(found("retrying"), ["Retries are bounded", "PostgreSQL stays"]);
    for query in
        ["http header", "auth", "\"bounded", "bounded*", "head:bounded", "-bounded ^x {y}", "'; bounded --"]
    {
        assert_eq!(found(query), ["Retries are bounded"], "{query}");
    }
    for query in ["postgresql", "NOT", "NEAR(midnight)", "连接"] {
        assert_eq!(found(query), ["PostgreSQL stays"], "{query}");
    }
    repo.run("memory search bounded").complains("searched by words only: there is no embedding model");
    repo.run(r#"memory search '"" * ()'"#).exits(1);
    repo.run("memory search").exits(2);
    repo.run("memory save --title 'PostgreSQL stays' --what 'We do NOT retry near midnight. 数据库连接池'")
        .complains("near_duplicate");
}

#[test]
fn an_old_memory_is_found_among_many_that_share_its_words() {
    let repo = shop();
    let old = [
        memory("Both", "The cache and the queue."),
        memory("Cache", "Is warm."),
        memory("Rare", "A zebra cache."),
    ];
    let many =
        (0..600).map(|it| memory(&format!("Entry {it}"), ["About the cache.", "About the queue."][it % 2]));
    import(&repo, old.into_iter().chain(many));
    for (query, best) in [("cache queue", "Both"), ("cache", "Cache"), ("queue cache zebra", "Rare")] {
        assert_eq!(titles(&repo.run(&format!("memory search --json {query}")))[0], best);
    }
}

#[test]
fn the_local_model_finds_other_words_and_warns_of_a_near_duplicate() {
    let repo = shop();
    import(
        &repo,
        [
            memory("Mail goes out at night", "Letters to customers are batched."),
            memory("Prices are cents", "No floats."),
        ],
    );
    let query = "memory search --json when do we send email";
    repo.run(query).exits(1);
    assert_eq!(titles(&with_model(&repo, query))[0], "Mail goes out at night");

    let warnings = |what: &str| {
        with_model(&repo, &format!("memory save --json --title 'Prices are in cents' --what '{what}'")).json()
            ["warnings"]
            .take()
    };
    assert_eq!(warnings("Invoices are printed on recycled paper by the warehouse."), json!([]));
    assert_eq!(warnings("No floats!")[0]["kind"], "near_duplicate");
    repo.run("memory stats").shows("memories 4");
}

#[test]
fn vectors_record_their_model_and_reindex_rebuilds_them() {
    let (repo, server) = (shop(), Server::start(embeddings));
    let models = || repo.run("memory stats --json").json()["vectors"].take();
    repo.configure(&json!({ "embeddings": { "provider": "ollama", "base_url": server.url } }).to_string());
    repo.run("memory save --title One --what W").complains("arac trust");
    assert!(server.take().is_empty());

    use_service(&repo, &server, "first");
    import(&repo, (0..40).map(|it| memory(&format!("Entry {it}"), "x")));
    repo.run("memory search entry").complains("9 memories have no vector yet");
    repo.run("memory search entry").is_quiet();
    use_service(&repo, &server, "second");
    repo.run("memory reindex").shows("Newly embedded: 41");
    assert_eq!(models(), json!([{ "name": format!("{}/api/embed second", server.url), "count": 41 }]));
    assert_eq!(titles(&repo.run("memory search one --json"))[0], "One");
}

#[test]
fn context_follows_its_settings() {
    let repo = shop();
    for title in ["Queue", "Cache", "Mail"] {
        save(&repo, title, "--details Lengthy");
    }
    assert_eq!(titles(&repo.run("memory context --json --limit 2")), ["Mail", "Cache"]);
    assert_eq!(titles(&repo.run("memory context queue --json")), ["Queue", "Mail", "Cache"]);
    repo.run("memory context --detail minimal").omits("It is so");
    repo.run("memory context").shows("Mail: It is so.").omits("Lengthy");
    repo.run("memory context --detail full").shows("Details: Lengthy");

    configure(&repo, json!({ "context": { "topup_recent": false, "semantic": "never" } }));
    assert_eq!(titles(repo.run("memory context queue --json").is_quiet()), ["Queue"]);
    configure(&repo, json!({ "context": { "semantic": "always" } }));
    repo.run("memory context queue").exits(2).complains("no embedding model");
}
