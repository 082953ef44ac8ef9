//! Each language through the daemon: a read, references, and the warnings that an edit raises.

use crate::harness::Repo;

/// A callee `fry`, a caller `cook` in another file, and what gives `fry` one more parameter.
struct Case {
    callee: (&'static str, &'static str),
    caller: (&'static str, &'static str),
    widening: (&'static str, &'static str),
}

const CASES: &[Case] = &[
    Case {
        callee: ("pan.h", "static int fry(int eggs) { return eggs + 41; }\n"),
        caller: ("cook.c", "#include \"pan.h\"\nint cook(void) { return fry(1); }\n"),
        widening: ("int eggs", "int eggs, int salt"),
    },
    Case {
        callee: ("pan.hpp", "struct Pan { int fry(int eggs) { return eggs + 41; } };\n"),
        caller: ("cook.cpp", "#include \"pan.hpp\"\nint cook(Pan& pan) { return pan.fry(1); }\n"),
        widening: ("int eggs", "int eggs, int salt"),
    },
    Case {
        callee: ("Pan.cs", "class Pan { public int fry(int eggs) { return eggs + 41; } }\n"),
        caller: ("Chef.cs", "class Chef { int cook(Pan pan) { return pan.fry(1); } }\n"),
        widening: ("int eggs", "int eggs, int salt"),
    },
    Case {
        callee: ("Pan.kt", "class Pan {\n    fun fry(eggs: Int): Int = eggs + 41\n}\n"),
        caller: ("Cook.kt", "fun cook(pan: Pan): Int = pan.fry(1)\n"),
        widening: ("eggs: Int", "eggs: Int, salt: Int"),
    },
    Case {
        callee: ("Pan.php", "<?php\nclass Pan { function fry($eggs) { return $eggs + 41; } }\n"),
        caller: ("cook.php", "<?php\nfunction cook(Pan $pan) { return $pan->fry(1); }\n"),
        widening: ("($eggs)", "($eggs, $salt)"),
    },
    Case {
        callee: ("pan.rb", "class Pan\n  def fry(eggs)\n    eggs + 41\n  end\nend\n"),
        caller: ("cook.rb", "def cook\n  Pan.new.fry(1)\nend\n"),
        widening: ("(eggs)", "(eggs, salt)"),
    },
    Case {
        callee: ("Pan.scala", "class Pan {\n  def fry(eggs: Int): Int = eggs + 41\n}\n"),
        caller: ("Chef.scala", "object Chef {\n  def cook(pan: Pan): Int = pan.fry(1)\n}\n"),
        widening: ("eggs: Int", "eggs: Int, salt: Int"),
    },
    Case {
        callee: (
            "Pan.svelte",
            "<script module lang=\"ts\">\nexport function fry(eggs: number) { return eggs + 41; }\n</script>\n",
        ),
        caller: (
            "Chef.svelte",
            "<script lang=\"ts\">\nimport { fry } from './Pan.svelte';\nfunction cook() { fry(1); }\n</script>\n<p>{cook()}</p>\n",
        ),
        widening: ("eggs: number", "eggs: number, salt: number"),
    },
    Case {
        callee: ("Pan.swift", "struct Pan {\n    func fry(_ eggs: Int) -> Int { return eggs + 41 }\n}\n"),
        caller: ("Cook.swift", "func cook(pan: Pan) -> Int { return pan.fry(1) }\n"),
        widening: ("eggs: Int", "eggs: Int, _ salt: Int"),
    },
    Case {
        callee: (
            "Pan.vue",
            "<script lang=\"ts\">\nexport function fry(eggs: number) { return eggs + 41; }\n</script>\n",
        ),
        caller: (
            "Chef.vue",
            "<template><p @click=\"cook\" /></template>\n<script setup lang=\"ts\">\nimport { fry } from './Pan.vue';\nfunction cook() { fry(1); }\n</script>\n",
        ),
        widening: ("eggs: number", "eggs: number, salt: number"),
    },
];

#[test]
fn every_language_is_read_traced_and_warned_of_a_new_parameter_and_a_removal() {
    let repo = Repo::named("kitchen");
    for Case { callee: (path, text), caller, widening } in CASES {
        repo.write(path, text).write(caller.0, caller.1);
        repo.run("read fry").shows("eggs + 41").omits("fry(1)");
        repo.run("refs fry").shows(caller.0).shows("cook");
        repo.run("warnings list").omits(caller.0);
        repo.write(path, text.replace(widening.0, widening.1));
        repo.run("warnings list").shows(caller.0).shows("salt");
        repo.write(path, text);
        repo.run("warnings list").omits(caller.0);
        repo.write(path, text.replace("fry", "boil"));
        repo.run("warnings list").shows(caller.0).shows("which was removed");
        repo.remove(path).remove(caller.0);
    }
}

#[test]
fn a_removed_file_warns_the_scripts_that_load_it() {
    let loaders = [
        ("a.rb", "require_relative 'pan'\n", "pan.rb"),
        ("a.php", "<?php\nrequire __DIR__ . '/pan.php';\n", "pan.php"),
        ("A.vue", "<script setup>\nimport Pan from './Pan.vue';\n</script>\n", "Pan.vue"),
        ("A.svelte", "<script>\nimport Pan from './Pan.svelte';\n</script>\n", "Pan.svelte"),
    ];
    let repo = Repo::with(loaders.iter().flat_map(|&(path, text, loaded)| [(path, text), (loaded, "\n")]));
    for (path, _, loaded) in loaders {
        repo.run("warnings list").omits(path);
        repo.remove(loaded).run("warnings list").shows(&format!("{path} refers to {loaded}"));
    }
}

#[test]
fn php_allows_a_spare_argument_but_is_warned_of_a_parameter_that_goes() {
    let repo = Repo::with([
        ("pan.php", "<?php\nfunction fry($eggs, $salt) {}\nfunction boil() {}\n"),
        ("cook.php", "<?php\nfunction cook() { fry(1, 2); boil(1); }\n"),
    ]);
    repo.run("warnings list").omits("cook");
    repo.write("pan.php", "<?php\nfunction fry($eggs) {}\nfunction boil() {}\n");
    repo.run("warnings list").shows("cook calls fry").omits("boil");
}

#[test]
fn what_only_a_template_or_a_callback_names_is_not_dead() {
    let repo = Repo::with([
        (
            "A.vue",
            "<script setup>\nfunction vFocus() {}\nfunction idle() {}\n</script>\n<template><input v-focus></template>\n",
        ),
        (
            "order.rb",
            "class Order\n  validate :paid?\n\n  private\n\n  def paid? = true\n  def spare = 1\nend\n",
        ),
    ]);
    repo.run("findings").shows("idle is never").shows("spare is never").omits("vFocus").omits("paid?");
}

#[test]
fn grep_knows_the_file_types_of_ripgrep() {
    let repo = Repo::with([("a.rb", "# tea\n"), ("Gemfile", "# tea\n"), ("a.php", "tea\n")]);
    repo.run("grep -l tea --type ruby").prints("Gemfile\na.rb\n");
}

#[test]
fn what_dotnet_sbt_and_gradle_generate_is_left_out_once_their_manifests_are_there() {
    let repo = Repo::with([
        ("net/obj/Debug/Made.cs", "class MadeByDotnet {}\n"),
        ("sbt/target/src_managed/Made.scala", "class MadeBySbt\n"),
        ("app/build/generated/Made.kt", "class MadeByGradle\n"),
        ("obj/Mesh.cs", "class Mesh {}\n"),
    ]);
    repo.run("resource list").shows("MadeByDotnet").shows("MadeBySbt").shows("MadeByGradle");
    repo.write("net/Shop.csproj", "<Project/>\n").write("sbt/build.sbt", "").write("app/build.gradle", "");
    repo.run("resource list").shows("Mesh").omits("MadeBy");
}
