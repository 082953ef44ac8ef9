use std::fs;
use std::process::Command;

#[test]
fn every_command_has_a_page_with_its_flags_and_basic_has_none_for_the_map() {
    for basic in [false, true] {
        let share = tempfile::tempdir().unwrap();
        let mut manual = Command::new(env!("CARGO_BIN_EXE_aracne-manual"));
        assert!(manual.arg(share.path()).args(basic.then_some("--basic")).status().unwrap().success());
        let page = |name: &str| fs::read_to_string(share.path().join(format!("man/man1/arac-{name}.1")));

        for command in aracne_client::grammar().get_subcommands().filter(|it| !it.is_hide_set()) {
            let name = command.get_name();
            assert_eq!(page(name).is_ok(), !(basic && name == "viz"), "{name}");
        }
        assert!(page("read").unwrap().contains(r"\-\-full"));
        assert!(page("daemon-logs").unwrap().contains(r"\-\-json"));
        assert_eq!(page("viz-serve").is_ok(), !basic);
        let completions = fs::read_to_string(share.path().join("bash-completion/completions/arac")).unwrap();
        assert!(completions.contains("--version") && completions.contains("--full"));
        assert_eq!(completions.contains("viz"), !basic);
    }
}
