//! Builds the page in `web/` with npm, inside `OUT_DIR`, and lists its files for `include_bytes!`.
//! Where that cannot be done the list is empty, which makes the build Basic.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const WEB: &str = "../../web";
const LOCK: &str = "package-lock.json";
const INPUTS: [&str; 5] = ["src", "index.html", "vite.config.ts", "package.json", LOCK];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for input in INPUTS {
        println!("cargo::rerun-if-changed={WEB}/{input}");
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let files = build(&out.join("web")).unwrap_or_else(|cause| {
        println!("cargo::rerun-if-env-changed=PATH");
        println!(
            "cargo::warning=building Basic, without `arac viz serve`: the page needs Node.js 20.19 and npm"
        );
        cause.to_string().lines().take(20).for_each(|line| println!("cargo::warning={line}"));
        Vec::new()
    });
    let mut list = String::from("&[");
    for file in files {
        write!(list, "({:?}, include_bytes!({file:?})),", file.file_name().unwrap_or_default())?;
    }
    Ok(fs::write(out.join("page.rs"), list + "]")?)
}

fn build(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let _ = fs::remove_dir_all(folder.join("src"));
    fs::create_dir_all(folder)?;
    INPUTS.iter().try_for_each(|input| copy(&Path::new(WEB).join(input), &folder.join(input)))?;
    let (wanted, installed) = (fs::read(folder.join(LOCK))?, folder.join("node_modules").join(LOCK));
    if fs::read(&installed).ok().as_ref() != Some(&wanted) {
        npm(
            folder,
            &["ci", "--omit=dev", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"],
        )?;
        fs::write(installed, wanted)?;
    }
    npm(folder, &["run", "build"])?;
    let mut files =
        fs::read_dir(folder.join("dist"))?.map(|it| Ok(it?.path())).collect::<io::Result<Vec<_>>>()?;
    files.sort();
    Ok(files)
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        return fs::copy(from, to).map(drop);
    }
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        copy(&entry.path(), &to.join(entry.file_name()))?;
    }
    Ok(())
}

fn npm(folder: &Path, arguments: &[&str]) -> io::Result<()> {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let failed = |cause: String| io::Error::other(format!("npm {}: {cause}", arguments[0]));
    let output = Command::new(program).args(arguments).current_dir(folder).output();
    match output.map_err(|error| failed(error.to_string()))? {
        output if output.status.success() => Ok(()),
        output => Err(failed(String::from_utf8_lossy(&output.stderr).into_owned())),
    }
}
