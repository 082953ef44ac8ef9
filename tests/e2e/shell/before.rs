//! What the hook does before a tool runs: rewrites, the user's rules, and `blocked_tools`.

use serde_json::{Value, json};

use super::{Agent, REWRITING, assert_says, shop};

#[test]
fn by_default_only_an_id_is_rewritten() {
    let repo = shop("{}");
    let agent = Agent::new(&repo, "");
    assert_eq!([agent.before("grep -r hold ."), agent.before("cat Cart.add")], [Value::Null, Value::Null]);
    repo.configure(r#"{"mode": "intercept_id"}"#);
    assert_eq!([agent.before("grep -r hold ."), agent.before("cat cart.py")], [Value::Null, Value::Null]);
    let input = json!({ "command": "arac cmd -- cat Cart.add", "description": "Look" });
    assert_eq!(agent.before("cat Cart.add"), json!({ "hookEventName": "PreToolUse", "updatedInput": input }));
    agent.shell(&agent.rewritten("cat Cart.add | tail -1").unwrap()).prints("        return held\n");
}

#[test]
fn each_served_part_of_a_line_is_rewritten() {
    let repo = shop(REWRITING);
    repo.write("../outside.py", "def far(): pass\n");
    let agent = Agent::new(&repo, "");
    // `@` stands where a prefix is due, and `%` where the one for a pipe is.
    for marked in [
        "@grep -rn 'a b' . && echo \"é\" || @head -3 cart.py; @cat *.py",
        "cd sub && @grep sum pay.py",
        "cd sub && cat cart.py",
        "test -d x && cd sub; cat cart.py",
        "%grep -rn hold . | grep -v cart | head -5",
        "grep hold cart.py | wc -l",
        "cat cart.py | head -3",
        "head -3 cart.py > top",
        "cat cart.py 2>/dev/null",
        "rg hold < NOTES.md",
        "x=$(cat cart.py)",
        "(cat cart.py) > copy",
        "grep \"$WORD\" cart.py",
        "LC_ALL=C grep hold cart.py",
        "timeout 5 grep hold cart.py",
        "cat cart.py &",
        "cat cart.py\ncat stock.py",
        "cat <<END\ncart.py\nEND",
        "cat 'cart.py",
        "sed -i s/a/b/ cart.py",
        "cat NOTES.md",
        "cat ../outside.py",
        "grep -r far ..",
        "arac cmd -- cat cart.py",
    ] {
        let expected = marked.replace('@', "arac cmd -- ").replace('%', "arac cmd --piped -- ");
        let line = marked.replace(['@', '%'], "");
        assert_eq!(agent.rewritten(&line).unwrap_or(line), expected);
    }
}

#[test]
fn no_rewrite_escapes_the_users_rules() {
    let repo = shop(REWRITING);
    let agent = Agent::new(&repo, "");
    repo.write("cap.py", "from stock import LIMIT\n\ndef cap():\n    return LIMIT\n");
    let rules = |verdict: &str, rules: &[&str]| json!({ "permissions": { verdict: rules } }).to_string();
    for (settings, line, is_rewritten) in [
        (rules("deny", &["Bash(cat stock.py)"]), "cat stock.py", false),
        (rules("deny", &["Bash(cat stock.py)"]), "cat hold", false),
        (rules("deny", &["Bash(cat stock.py)"]), "grep hold cart.py", true),
        (rules("ask", &["Bash(grep:*)"]), "grep hold cart.py", false),
        (rules("ask", &["Bash"]), "grep hold cart.py", false),
        (rules("deny", &["Bash(* stock.py)"]), "head stock.py", false),
        (rules("deny", &["Bash(* stock.py)"]), "head cart.py", true),
        (rules("deny", &["Bash(arac *)"]), "head cart.py", false),
        (rules("deny", &["Bash(rm *)", "Read(./.env)", "WebFetch"]), "head cart.py", true),
        (rules("deny", &["Read(./stock.py)"]), "cat hold", false),
        (rules("deny", &["Read(./stock.py)"]), "grep -r hold .", false),
        // Only the first would quote a value from that file.
        (rules("deny", &["Read(./stock.py)"]), "cat cap.py", false),
        (rules("deny", &["Read(./stock.py)"]), "cat cart.py", true),
        (rules("deny", &["Read(sub/**)"]), "cd sub && cat pay.py", false),
        (rules("deny", &["Read(~/.ssh/**)"]), "grep -r hold .", true),
        (rules("allow", &["Bash(grep *)"]), "grep hold cart.py", false),
        (rules("allow", &["Bash(grep *)", "Bash(arac cmd -- grep *)"]), "grep hold cart.py", true),
        ("\u{feff}{ // none\n}".to_owned(), "grep hold cart.py", true),
        ("{ \"permissions\": ".to_owned(), "grep hold cart.py", false),
        (r#"{"permissions": {"deny": "Bash"}}"#.to_owned(), "grep hold cart.py", false),
    ] {
        for file in [".claude/settings.json", ".claude/settings.local.json", "../home/.claude/settings.json"]
        {
            repo.write(file, &settings);
            assert_eq!(agent.rewritten(line).is_some(), is_rewritten, "{line} under {settings} in {file}");
            repo.remove(file);
        }
    }
}

#[test]
fn an_arac_cmd_that_the_agent_types_gains_nothing_from_our_allow_rules() {
    let repo = shop(REWRITING);
    repo.write(
        ".claude/settings.json",
        r#"{"permissions": {"deny": ["Read(./stock.py)", "Bash(arac cmd -- tail *)"]}}"#,
    );
    let agent = Agent::new(&repo, "");
    for (typed, expected) in [
        ("arac cmd -- cat ../outside.txt", Some("cat ../outside.txt")),
        ("true\narac cmd --piped -- grep x $FILE | wc", Some("true\ngrep x $FILE | wc")),
        ("arac cmd -- cat stock.py", Some("cat stock.py")),
        ("arac cmd -- cat cart.py", None),
        ("arac cmd -- tail ../outside.txt", None),
    ] {
        assert_eq!(agent.rewritten(typed).as_deref(), expected);
    }
}

#[test]
fn opencodes_rules_hold_too() {
    let repo = shop(REWRITING);
    let agent = Agent::new(&repo, "");
    for (permission, is_rewritten) in [
        (json!({ "bash": { "rm *": "deny" }, "aracne_*": "deny" }), true),
        (json!({ "bash": { "grep *": "deny" } }), false),
        (json!({ "bash": { "*": "ask", "grep *": "allow" } }), false),
        (json!({ "read": { "*.py": "deny" } }), false),
        (json!("ask"), false),
    ] {
        for file in ["opencode.json", ".opencode/opencode.jsonc", "../home/.config/opencode/opencode.json"] {
            repo.write(file, json!({ "permission": permission }).to_string());
            let expected =
                if is_rewritten { json!({ "command": "arac cmd -- grep hold cart.py" }) } else { json!({}) };
            assert_eq!(
                agent.shell("arac guard --rewrite 'grep hold cart.py'").json(),
                expected,
                "{permission} in {file}"
            );
            repo.remove(file);
        }
    }
}

fn blocking(mode: &str, tools: &[&str]) -> String {
    json!({ "mode": mode, "llm": { "<any>": { "main_agent": { "blocked_tools": tools } } } }).to_string()
}

#[test]
fn blocked_tools_cover_their_shell_equivalents() {
    let repo = shop("{}");
    let agent = Agent::new(&repo, "");
    for (mode, tool, line, is_denied) in [
        ("cli", "read", "head -3 cart.py", true),
        ("cli", "read", "cd sub && cat pay.py | wc", true),
        ("cli", "read", "cat NOTES.md", false),
        ("cli", "read", "ls | head -3", false),
        ("cli", "read", "arac read cart.py", false),
        ("intercept_id", "read", "cat cart.py", false),
        ("cli", "grep", "rg hold", false),
        ("mcp", "grep", "rg hold", true),
        ("mcp", "grep", "ls | grep -v py", false),
        ("cli", "edit", "sed -i s/a/b/ cart.py", true),
        ("cli", "edit", "sed -n 3p cart.py", false),
        ("cli", "write", "cat > new.py <<END\nx = 1\nEND", true),
        ("cli", "write", "cat cart.py 2>/dev/null", false),
        ("cli", "bash", "true", true),
    ] {
        repo.configure(&blocking(mode, &[tool]));
        assert_eq!(
            agent.before(line)["permissionDecision"] == "deny",
            is_denied,
            "{line} with {tool} in {mode}"
        );
    }
}

#[test]
fn a_denied_read_holds_the_content_unless_the_users_rules_forbid_it() {
    let repo = shop(&blocking("cli", &["read", "edit"]));
    let agent = Agent::new(&repo, "");
    let reason = |tool: &str, path: &str| {
        let event = agent.event("PreToolUse", tool, json!({ "file_path": repo.path(path) }));
        agent.send(&event)["permissionDecisionReason"].take()
    };
    assert_says(&reason("Read", "stock.py"), "def release(sku):");
    assert_says(&reason("Edit", "stock.py"), "arac edit");
    assert_eq!([reason("Read", "NOTES.md"), reason("Write", "stock.py")], [Value::Null, Value::Null]);

    repo.write(".claude/settings.json", r#"{"permissions": {"deny": ["Read(./stock.py)"]}}"#);
    assert!(!reason("Read", "stock.py").as_str().unwrap().contains("release"));
}
