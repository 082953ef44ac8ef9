//! What is at a position, in each language.

use aracne_proto::v1::*;
use tonic::Code;

use super::{TILL, broken_cart, shop};
use crate::api::connect;
use crate::harness::Repo;

fn target(path: &str, line: u32, column: u32) -> Option<SymbolTarget> {
    Some(SymbolTarget {
        path: path.to_owned(),
        position: Some(TextPosition { line, column }),
        id: String::new(),
    })
}

fn start(range: Option<TextRange>) -> (u32, u32) {
    range.and_then(|range| range.start).map(|start| (start.line, start.column)).unwrap()
}

/// In these files `«3»name` declares symbol 3, and `‹3›name` refers to it. From each mark, the
/// definition must be that declaration, and the references all the marks with its number.
async fn assert_marks(files: &[(&str, &str)], kinds: &[&str]) {
    let (repo, mut marks) = (Repo::named("repo"), Vec::new());
    for &(path, marked) in files {
        let (mut text, mut characters) = (String::new(), marked.chars());
        while let Some(character) = characters.next() {
            if !"«‹".contains(character) {
                text.push(character);
                continue;
            }
            let number: String = characters.by_ref().take_while(char::is_ascii_digit).collect();
            let column = text.rsplit('\n').next().unwrap().len() as u32 + 1;
            let place = (path.to_owned(), (text.matches('\n').count() as u32 + 1, column));
            marks.push((number.parse::<usize>().unwrap(), place, character == '«'));
        }
        repo.write(path, text);
    }
    marks.sort();
    let mut editor = connect(&repo).await.editor();
    for (number, place @ (path, (line, column)), _) in &marks {
        let family = marks.iter().filter(|mark| mark.0 == *number);
        let expected: Vec<_> = family.map(|(_, place, declares)| (place.clone(), *declares)).collect();
        let declaration = expected.iter().find(|(_, declares)| *declares).unwrap().0.clone();

        let request = SymbolAtRequest { target: target(path, *line, *column), unit: 0 };
        let meanings = editor.symbol_at(request).await.unwrap().into_inner().meanings;
        let symbols = meanings.into_iter().map(|it| it.symbol.unwrap());
        let found: Vec<_> = symbols.map(|it| (it.kind, (it.path, start(it.name_range)))).collect();
        assert_eq!(found, [(kinds[*number].to_owned(), declaration)], "at {place:?}");

        let request = SymbolReferencesRequest { target: target(path, *line, *column), ..Default::default() };
        let references = editor.symbol_references(request).await.unwrap().into_inner().references;
        let found: Vec<_> =
            references.into_iter().map(|it| ((it.path, start(it.range)), it.is_declaration)).collect();
        assert_eq!(found, expected, "at {place:?}");
    }
}

#[tokio::test]
async fn python_names() {
    let pan = "class «0»Pan:\n    def __init__(self):\n        self.«1»heat = 0\n    \
               def «2»fry(self, «3»egg):\n        «4»hot = self.‹1›heat\n        ‹4›hot += 1\n        return ‹4›hot, ‹3›egg\n";
    let cook = "import «5»os\nfrom pan import ‹0›Pan\ndef cook():\n    hot = ‹0›Pan()\n    \
                hot.‹2›fry(‹3›egg=‹5›os.sep)\n    return hot.‹1›heat\n";
    let kinds = ["class", "field", "method", "parameter", "local", "import"];
    assert_marks(&[("pan.py", pan), ("cook.py", cook)], &kinds).await;
}

#[tokio::test]
async fn rust_names() {
    let lib = "mod pan;\nuse pan::‹0›Heat;\nfn cook<«1»T>(«2»p: pan::Pan, _: ‹1›T) -> u8 {\n    \
               let «3»n = ‹2›p.‹4›size;\n    let «5»n = ‹3›n + 1;\n    let _ = ‹0›Heat::‹6›Low;\n    ‹5›n\n}\n";
    let pan = "pub enum «0»Heat { «6»Low }\npub struct Pan { pub «4»size: u8 }\n";
    let files = [("Cargo.toml", "[package]\nname = \"k\"\n"), ("src/lib.rs", lib), ("src/pan.rs", pan)];
    assert_marks(&files, &["enum", "type_parameter", "parameter", "local", "field", "local", "variant"])
        .await;
}

#[tokio::test]
async fn go_names() {
    let pan = "package k\ntype «0»Pan struct{ «1»Size int }\nfunc («2»p *‹0›Pan) «3»Fry() int { return ‹2›p.‹1›Size }\n";
    let cook = "package k\nfunc cook() int {\n\t«4»p := ‹0›Pan{‹1›Size: 1}\n\treturn ‹4›p.‹3›Fry()\n}\n";
    let files = [("go.mod", "module k\n"), ("pan.go", pan), ("cook.go", cook)];
    assert_marks(&files, &["struct", "field", "parameter", "method", "local"]).await;
}

#[tokio::test]
async fn typescript_names() {
    let pan = "export enum Heat { «0»Low }\nexport class «1»Pan { «2»size = 1; «3»fry(«4»n: number) { return this.‹2›size + ‹4›n } }\n";
    let cook = "import { ‹1›Pan, Heat } from './pan'\nfunction cook() { const «5»p = new ‹1›Pan(); ‹5›p.‹3›fry(Heat.‹0›Low) }\n";
    let kinds = ["variant", "class", "field", "method", "parameter", "local"];
    assert_marks(&[("pan.ts", pan), ("cook.ts", cook)], &kinds).await;
}

#[tokio::test]
async fn java_names() {
    let pan = "class Pan {\n  int «0»size;\n  void «1»fry(int «2»n) { ‹0›size = ‹2›n; }\n  void «3»fry(String s) {}\n  «4»Pan(int n) {}\n}\n";
    let cook =
        "class Cook { int go(Pan p) { p.‹1›fry(1); p.‹3›fry(\"\"); return new ‹4›Pan(1).‹0›size; } }\n";
    assert_marks(
        &[("Pan.java", pan), ("Cook.java", cook)],
        &["field", "method", "parameter", "method", "constructor"],
    )
    .await;
}

#[tokio::test]
async fn a_modules_references_are_its_imports_and_the_uses_of_their_names() {
    let repo = Repo::with([("pan.py", "x = 1\n"), ("cook.py", "import pan\nprint(pan.x)\n")]);
    let request = SymbolReferencesRequest { target: target("cook.py", 2, 7), ..Default::default() };
    let reply = connect(&repo).await.editor().symbol_references(request).await.unwrap().into_inner();
    assert_eq!(reply.references.iter().map(|it| start(it.range)).collect::<Vec<_>>(), [(1, 8), (2, 7)]);
}

#[tokio::test]
async fn a_byte_order_mark_crlf_and_latin_1_move_no_column() {
    let repo = Repo::with([("a.py", b"\xEF\xBB\xBFdef fry(): pass\r\nx = 'caf\xe9'; fry()\r\n")]);
    let request = SymbolReferencesRequest {
        target: target("a.py", 2, 13),
        unit: ColumnUnit::Utf16.into(),
        possible: false,
    };
    let reply = connect(&repo).await.editor().symbol_references(request).await.unwrap().into_inner();
    assert_eq!(reply.references.iter().map(|it| start(it.range)).collect::<Vec<_>>(), [(1, 5), (2, 13)]);
}

#[tokio::test]
async fn a_guess_is_marked_and_a_bad_target_is_refused() {
    let repo = shop();
    let mut editor = connect(&repo).await.editor();
    let mut at = async |target| editor.symbol_at(SymbolAtRequest { target, unit: 0 }).await;

    let guess = at(target("till.py", 8, 11)).await.unwrap().into_inner();
    let symbol = guess.meanings[0].symbol.as_ref().unwrap();
    assert!(guess.meanings[0].possible);
    assert_eq!((&*symbol.id, &*symbol.signature), ("cart.Cart.add", "def add(self, item, count=1):"));
    assert_eq!(guess.enclosing.unwrap().id, "till.guess");
    assert_eq!(at(target("till.py", 2, u32::MAX)).await.unwrap().into_inner().meanings, []);

    std::fs::write(repo.beside("outside.py"), TILL).unwrap();
    let by_id = Some(SymbolTarget { id: "nobody".to_owned(), ..SymbolTarget::default() });
    for bad in [None, by_id, target("till.py", 0, 1), target("till.py", 99, 1), target("../outside.py", 1, 1)]
    {
        assert_eq!(at(bad).await.unwrap_err().code(), Code::InvalidArgument);
    }
}

#[tokio::test]
async fn a_files_warnings_have_ranges_and_stay_untold() {
    let repo = shop();
    let mut client = connect(&repo).await;
    let of = |path: &str| FileWarningsRequest { path: path.to_owned(), ..Default::default() };
    assert_eq!(client.editor().file_warnings(of("")).await.unwrap().into_inner().entries, []);

    repo.write("cart.py", broken_cart());

    assert_eq!(client.editor().file_warnings(of("cart.py")).await.unwrap().into_inner().entries, []);
    let entries = client.editor().file_warnings(of("till.py")).await.unwrap().into_inner().entries;
    let ends = entries.iter().flat_map(|it| &it.sites).map(|it| (start(Some(*it)), it.end.unwrap().column));
    assert_eq!(ends.collect::<Vec<_>>(), [((5, 32), 35)]);
    let untold = client.list_warnings(ListWarningsRequest { untold: true, ..Default::default() }).await;
    assert_eq!(untold.unwrap().into_inner().warnings, [entries[0].warning.clone().unwrap()]);
}
