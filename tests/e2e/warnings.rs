//! Each kind of warning in each language where it applies: raised, told once, kept, and cleared.

use crate::edit::{edit, write};
use crate::harness::Repo;

/// A library and its user, which the changes below are made to.
struct Project {
    library: (&'static str, &'static str),
    user: (&'static str, &'static str),
    manifest: (&'static str, &'static str),
}

const PYTHON: Project = Project {
    library: (
        "shop.py",
        "from abc import ABC, abstractmethod\nclass Till(ABC):\n    @abstractmethod\n    def ring(self): ...\n\
         class Cart:\n    def add(self, n: int) -> int: return 0\n    def drop(self): pass\n",
    ),
    user: (
        "use.py",
        "import shop\nclass Cash(shop.Till):\n    def ring(self): pass\ndef buy(cart: shop.Cart):\n    \
         n = cart.add(1)\n    cart.drop()\n    return n\n",
    ),
    manifest: ("README.md", ""),
};

const GO: Project = Project {
    library: (
        "shop/shop.go",
        "package shop\ntype Cart struct{}\nfunc (c *Cart) Add(n int) int { return 0 }\nfunc (c *Cart) Drop() {}\n",
    ),
    user: (
        "use.go",
        "package main\nimport \"ex.io/m/shop\"\n\nfunc buy(cart *shop.Cart) {\n\tn := cart.Add(1)\n\tcart.Drop()\n\tprintln(n)\n}\n",
    ),
    manifest: ("go.mod", "module ex.io/m\n"),
};

const RUST: Project = Project {
    library: (
        "src/shop.rs",
        "pub trait Till { fn ring(&self); }\npub struct Cart;\nimpl Cart {\n    pub fn add(&self, n: u32) -> u32 { 0 }\n    \
         pub fn shed(&self) {}\n}\n",
    ),
    user: (
        "src/lib.rs",
        "mod shop;\nstruct Cash;\nimpl shop::Till for Cash { fn ring(&self) {} }\nfn buy(cart: shop::Cart) -> u32 {\n    \
         let n = cart.add(1);\n    cart.shed();\n    n\n}\n",
    ),
    manifest: ("Cargo.toml", "[package]\nname = \"m\"\n"),
};

const JAVA: Project = Project {
    library: (
        "p/Cart.java",
        "package p;\ninterface Till { void ring(); }\npublic class Cart {\n  int add(int n) { return 0; }\n  void drop() {}\n}\n",
    ),
    user: (
        "p/Cash.java",
        "package p;\nclass Cash implements Till {\n  public void ring() {}\n  int buy(Cart cart) {\n    \
         int n = cart.add(1);\n    cart.drop();\n    return n;\n  }\n}\n",
    ),
    manifest: ("README.md", ""),
};

const TYPESCRIPT: Project = Project {
    library: (
        "shop.ts",
        "export interface Till { ring(): void; }\nexport class Cart {\n  add(n: number): number { return 0; }\n  drop() {}\n}\n",
    ),
    user: (
        "use.ts",
        "import * as shop from './shop';\nclass Cash implements shop.Till { ring() {} }\n\nfunction buy(cart: shop.Cart) {\n  \
         const n = cart.add(1);\n  cart.drop();\n  return n;\n}\n",
    ),
    manifest: ("README.md", ""),
};

const JAVASCRIPT: Project = Project {
    library: ("shop.js", "export class Cart {\n  add(n) { return n; }\n  drop() {}\n}\n"),
    user: (
        "use.js",
        "import * as shop from './shop.js';\n\nfunction buy() {\n  const cart = new shop.Cart();\n  \
         const n = cart.add(1);\n  cart.drop();\n  return n;\n}\n",
    ),
    manifest: ("README.md", ""),
};

pub const NONE: &str = "No warnings found.\n";

type Replace = (&'static str, &'static str);

impl Project {
    fn repo(&self) -> Repo {
        let repo = Repo::with([self.library, self.user, self.manifest]);
        repo.run("warnings list").prints(NONE);
        repo
    }

    /// The whole life of the one warning that a change to the library raises at a line of its user.
    #[track_caller]
    fn breaks(&self, (old, new): Replace, kind: &str, line: u32, fix: Replace) -> &Self {
        let (repo, (library, original), user) = (self.repo(), self.library, self.user.0);
        let warning = format!("[{kind}] {user}:{line}: ");
        let told = edit(&repo, library, old, new);
        assert_eq!(
            told.shows(&format!("edit succeeded\n  - {warning}")).stdout().lines().count(),
            2,
            "{told}"
        );

        write(&repo, "notes.txt", "1").prints("write succeeded\n");
        repo.run("daemon stop").succeeds();
        write(&repo, "notes.txt", "2").prints("write succeeded\n");
        repo.run("warnings list").shows("Found 1 warning(s):").shows(&warning);

        repo.write(library, original);
        repo.run("warnings list --possible").prints(NONE);

        // Once more, by another program, while no daemon runs.
        repo.run("daemon stop").succeeds();
        repo.write(library, original.replace(old, new));
        write(&repo, "notes.txt", "3").shows(&warning);

        edit(&repo, user, fix.0, fix.1).prints("edit succeeded\n");
        repo.run("warnings list --possible").prints(NONE);
        self
    }

    #[track_caller]
    fn survives(&self, changes: &[Replace]) -> &Self {
        let repo = self.repo();
        for (old, new) in changes {
            edit(&repo, self.library.0, old, new).prints("edit succeeded\n");
            repo.run("undo").prints(&format!("undid edit of {}\n", self.library.0));
        }
        self
    }

    #[track_caller]
    fn misses(&self, (old, new): Replace) -> &Self {
        let repo = self.repo();
        edit(&repo, self.user.0, old, new).shows("  - [use_missing_node] ");
        repo.run("daemon stop").succeeds();
        write(&repo, "notes.txt", "1").prints("write succeeded\n");
        repo.run("warnings list --kind use_missing_node").shows("Found 1 warning(s):");
        repo.write(self.user.0, self.user.1);
        repo.run("warnings list").prints(NONE);
        self
    }
}

const REMOVED: &str = "node_removed";
const CHANGED: &str = "signature_changed";
const CONFLICT: &str = "interface_conflict";

#[test]
fn python() {
    PYTHON
        .breaks(("    def drop(self): pass\n", ""), REMOVED, 6, ("    cart.drop()\n", ""))
        .breaks(("n: int)", "n: int, m)"), CHANGED, 5, ("add(1)", "add(1, 2)"))
        .breaks(("n: int)", "n: str)"), CHANGED, 5, ("add(1)", "add('1')"))
        .breaks(("-> int", "-> str"), CHANGED, 5, ("return n", "return int(n)"))
        .breaks(
            ("...\n", "...\n    @abstractmethod\n    def shut(self): ...\n"),
            CONFLICT,
            2,
            ("def buy", "    def shut(self): pass\ndef buy"),
        )
        .survives(&[
            ("n: int)", "n: int, m=1)"),
            ("n: int)", "k: int)"),
            ("n: int)", "n: int | str)"),
            ("drop(self):", "drop(self) -> int:"),
        ])
        .misses(("cart.drop()", "shop.absent()"));
}

#[test]
fn go() {
    GO.breaks(("func (c *Cart) Drop() {}\n", ""), REMOVED, 6, ("\tcart.Drop()\n", ""))
        .breaks(("n int)", "n int, m int)"), CHANGED, 5, ("Add(1)", "Add(1, 2)"))
        .breaks(("n int)", "n string)"), CHANGED, 5, ("Add(1)", "Add(\"1\")"))
        .breaks((") int {", ") string {"), CHANGED, 5, ("println(n)", "println(len(n))"))
        .survives(&[
            ("n int)", "k int)"),
            ("n int)", "n any)"),
            ("n int)", "n int, more ...int)"),
            ("Drop() {}", "Drop() error { return nil }"),
        ])
        .misses(("cart.Drop()", "shop.Absent()"));
}

#[test]
fn rust() {
    RUST.breaks(("    pub fn shed(&self) {}\n", ""), REMOVED, 6, ("    cart.shed();\n", ""))
        .breaks(("n: u32)", "n: u32, m: u32)"), CHANGED, 5, ("add(1)", "add(1, 2)"))
        .breaks(("-> u32", "-> u8"), CHANGED, 5, ("    n\n", "    n.into()\n"))
        .breaks(
            ("fn ring(&self);", "fn ring(&self); fn shut(&self);"),
            CONFLICT,
            3,
            ("{ fn ring", "{ fn shut(&self) {} fn ring"),
        )
        .survives(&[("n: u32)", "k: u32)"), ("fn ring(&self);", "fn ring(&self); fn shut(&self) {}")])
        .misses(("cart.shed()", "shop::absent()"));
}

#[test]
fn java() {
    JAVA.breaks(("  void drop() {}\n", ""), REMOVED, 6, ("    cart.drop();\n", ""))
        .breaks(("void drop() {}", "void drop(int n) {}"), CHANGED, 6, ("drop()", "drop(1)"))
        .breaks(("(int n)", "(String n)"), CHANGED, 5, ("add(1)", "add(\"1\")"))
        .breaks(("int add", "long add"), CHANGED, 5, ("int n =", "int n = (int)"))
        .breaks(
            ("void ring();", "void ring(); void shut();"),
            CONFLICT,
            2,
            ("  int buy", "  public void shut() {}\n  int buy"),
        )
        .survives(&[
            ("(int n)", "(int k)"),
            ("(int n)", "(Object n)"),
            ("void drop() {}", "void drop() {} void drop(int n) {}"),
        ])
        .misses(("cart.drop()", "cart.absent()"));
}

#[test]
fn typescript() {
    TYPESCRIPT
        .breaks(("  drop() {}\n", ""), REMOVED, 6, ("  cart.drop();\n", ""))
        .breaks(("n: number)", "n: number, m: number)"), CHANGED, 5, ("add(1)", "add(1, 2)"))
        .breaks(("): number", "): string"), CHANGED, 5, ("return n", "return Number(n)"))
        .breaks(
            ("ring(): void;", "ring(): void; shut(): void;"),
            CONFLICT,
            2,
            ("{ ring() {}", "{ shut() {} ring() {}"),
        )
        .survives(&[("n: number)", "n: number, m?: number)"), ("n: number)", "n: number | string)")])
        .misses(("cart.drop()", "shop.absent()"));
}

#[test]
fn javascript() {
    JAVASCRIPT
        .breaks(("  drop() {}\n", ""), REMOVED, 6, ("  cart.drop();\n", ""))
        .survives(&[("add(n)", "add(n, m)"), ("add(n)", "add()")])
        .misses(("cart.drop()", "shop.absent()"));
}
