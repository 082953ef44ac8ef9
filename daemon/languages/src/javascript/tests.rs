//! What fixtures cannot say: positions, bodies, what is absent, and damaged input.

use aracne_model::{Detail, ExprId, Facts, Flags, NOWHERE, SymbolId};

const SCRIPT: &str = r#"#!/usr/bin/env node
/** @fileoverview Cooks {@link Pan|pans}. */
"use strict";
const { Pan, lid: cover = spare } = require("./pan");
/** @typedef {import("./pan").Rack<Pan>} Rack */
/** @param {Map<string, {pan: ?Pan}>} named @returns {function(Pan): Rack[]} */
function Wok(named, [first, ...rest], { size = 1 }) { this.size = size; Pan.call(this, first, rest); }
Wok.prototype = Object.create(Pan.prototype);
Wok.prototype["toss"] = async function () { for await (const bit of this.bits) await `${bit}`; };
Object.defineProperty(Wok.prototype, "año", { get() { return <Pan.Lid on={() => cover}>x</Pan.Lid>; } });
module.exports = { Wok, ...Pan, *all() { switch (cover) { case Wok: yield Wok; } } };
"#;

const TYPED: &str = r#"import Pan, { type Lid as Cover } from "./pan";
export * as pots from "./pots";
declare module "./pan" { interface Lid<T> { fit(pan: T): void } }
namespace Tax.Rates { export enum Size { Small = base, Big } }
type Keys<T> = { [K in keyof T]?: T[K] extends infer U ? U : typeof Pan };
@sealed export abstract class Wok<T extends Pan = Pan> extends Base<T> implements Cover {
  constructor(@inject(Pan) private readonly pan: Pan) { super(pan!); }
  @logged cool() {}
  heat(kind: "low"): this is Wok; heat(kind: any) { return kind.tag === "a" && isPan(kind); }
  get size(): [number, Cover?] { return [1] as const satisfies unknown; }
}
"#;

fn read(path: &str, source: &[u8]) -> Facts {
    crate::extract(crate::classify(path).unwrap(), source).unwrap()
}

fn node<'f>(facts: &'f Facts, local_id: &str) -> (SymbolId, &'f Detail) {
    let id = facts.nodes().find(|&id| facts.text(facts.detail(id).local_id) == local_id).unwrap();
    (id, facts.detail(id))
}

fn description(source: &str, local_id: &str) -> String {
    let facts = read("a.js", source.as_bytes());
    facts.text(node(&facts, local_id).1.description).to_owned()
}

fn assert_positions(facts: &Facts, source: &[u8]) {
    let spelled = |start: u32, text: &str| {
        source[start as usize..].starts_with(text.as_bytes()) || text.contains('\u{FFFD}')
    };
    for id in (0..facts.exprs.len() as u32).map(ExprId) {
        let text = facts.reference_text(id);
        assert!(facts.expr(id).position().is_none_or(|at| spelled(at, text)), "reference {text}");
    }
    for symbol in facts.symbols.iter().filter(|symbol| symbol.at != NOWHERE) {
        assert!(spelled(symbol.at, facts.text(symbol.name)), "symbol {}", facts.text(symbol.name));
    }
}

#[test]
fn a_file_that_is_cut_anywhere_has_exact_positions() {
    for (path, source) in [("a.js", SCRIPT.as_bytes()), ("a.ts", TYPED.as_bytes())] {
        assert_eq!(read(path, source).error_lines, [0_u32; 0]);
        for cut in (0..source.len()).step_by(3) {
            let with_gap = [&source[..cut], source.get(cut + 5..).unwrap_or_default()].concat();
            for damaged in [&source[..cut], &with_gap] {
                assert_positions(&read(path, damaged), damaged);
            }
        }
    }
}

#[test]
fn a_bom_and_crlf_change_no_declaration() {
    let outline = |source: &str| {
        let facts = read("a.js", source.as_bytes());
        let lines = facts.nodes().map(|id| facts.detail(id)).map(|detail| {
            format!("{} {} {}", facts.text(detail.local_id), detail.end_line, facts.text(detail.description))
        });
        (lines.collect::<Vec<_>>(), facts.exprs.len())
    };
    assert_eq!(outline(&format!("\u{FEFF}{}", SCRIPT.replace('\n', "\r\n"))), outline(SCRIPT));
}

#[test]
fn a_file_is_described_by_its_own_comment_only() {
    assert_eq!(description(SCRIPT, ""), "Cooks pans.");
    assert_eq!(description("// Copyright 2020.\n\n// Cooks.\n// Slowly.\n\nlet a;", ""), "Cooks. Slowly.");
    assert_eq!(description("/** Fries. */\nfunction fry() {}", ""), "");
    assert_eq!(description("/* eslint-disable */\n/// <reference path='a' />\nimport 'a';", ""), "");
}

#[test]
fn licences_and_tags_describe_nothing() {
    assert_eq!(description("/** Copyright 2020. */\nfunction fry() {}", "fry"), "");
    assert_eq!(description("/**\n * @deprecated Use boil,\n * please.\n */\nfunction fry() {}", "fry"), "");
}

#[test]
fn a_body_starts_after_the_whole_signature() {
    let facts = read("a.ts", TYPED.as_bytes());
    let body = |local_id| &TYPED[node(&facts, local_id).1.body as usize..];
    assert!(body("Wok").starts_with("{\n  constructor"));
    assert!(body("Wok.heat").starts_with("{ return kind.tag"));
}

#[test]
fn only_what_other_files_can_reach_is_exported() {
    let source = "export class A { a() {} private b() {} #c() {} } class D { e() {} } namespace F { export class G {} }";
    let facts = read("a.ts", source.as_bytes());
    let exported = facts.nodes().skip(1).filter(|&id| facts.symbol(id).is(Flags::EXPORTED));
    assert_eq!(exported.map(|id| facts.symbol_text(id)).collect::<Vec<_>>(), ["A", "a"]);
}

#[test]
fn a_manifest_that_does_not_parse_is_skipped_with_its_line() {
    let skip = crate::extract(crate::classify("tsconfig.json").unwrap(), b"{\n \"extends\": }").unwrap_err();
    assert!(skip.0.contains("line 2"), "{}", skip.0);
}
