//! Files on Linux, macOS and the BSDs.

use std::fs::{self, File, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;

/// Opens one of our files, refusing a symlink that a cloned repository may have put in its place.
pub fn open_own_file(options: &mut OpenOptions, path: &Path) -> io::Result<File> {
    options.custom_flags(libc::O_NOFOLLOW).open(path)
}

/// Opening neither follows a link nor waits for a FIFO's writer.
pub fn without_following(options: &mut OpenOptions) -> &mut OpenOptions {
    options.custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK)
}

/// Creates `folder` and its missing parents, for this user alone.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Tells a file from another that later takes its path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileIdentity(u64, u64);

impl FileIdentity {
    pub fn of(path: &Path) -> Option<FileIdentity> {
        fs::metadata(path).ok().map(|metadata| FileIdentity(metadata.dev(), metadata.ino()))
    }
}

pub fn changed_ns(metadata: &Metadata) -> Option<i64> {
    Some(metadata.ctime().saturating_mul(1_000_000_000).saturating_add(metadata.ctime_nsec()))
}

pub fn inode(metadata: &Metadata) -> u64 {
    metadata.ino()
}

pub fn has_other_names(metadata: &Metadata) -> bool {
    metadata.nlink() > 1
}

pub fn mode(file: &Metadata) -> Option<u32> {
    Some(file.mode() & 0o7777)
}

/// A new file with the owner and permissions of the one that it is to replace.
pub fn create_like(path: &Path, replaced: Option<Metadata>, otherwise: Option<u32>) -> io::Result<File> {
    let mode = replaced.as_ref().and_then(mode).or(otherwise.map(|mode| mode & 0o777));
    let file = File::options().write(true).create_new(true).mode(mode.unwrap_or(0o666)).open(path)?;
    if let Some(replaced) = replaced {
        // Only root may give a file away, but anyone may choose among their own groups.
        let _ = fchown(&file, Some(replaced.uid()), Some(replaced.gid()))
            .or_else(|_| fchown(&file, None, Some(replaced.gid())));
    }
    mode.map(|mode| file.set_permissions(Permissions::from_mode(mode))).transpose()?;
    Ok(file)
}

/// Names the file system under `folder` if other machines can write to it. Such a mount reports our
/// own writes, so it passes a probe, and stays silent about theirs.
pub fn shared_file_system(folder: &Path) -> Option<&'static str> {
    let mount = rustix::fs::statfs(folder).ok()?;
    #[cfg(target_os = "linux")]
    return match mount.f_type as u32 {
        0x6969 => Some("NFS"),
        0x517B | 0xFF53_4D42 | 0xFE53_4D42 => Some("SMB"),
        0x0102_1997 => Some("9P"),
        0x6573_5546 => Some("FUSE"),
        0x00C3_6400 => Some("Ceph"),
        0x5346_414F | 0x6B41_4653 => Some("AFS"),
        0x786F_4256 => Some("VirtualBox"),
        _ => None,
    };
    #[cfg(not(target_os = "linux"))]
    return match mount.f_fstypename.map(|letter| letter as u8).split(|&letter| letter == 0).next()? {
        b"nfs" => Some("NFS"),
        b"smbfs" => Some("SMB"),
        b"afpfs" => Some("AFP"),
        b"webdav" => Some("WebDAV"),
        b"macfuse" | b"osxfuse" | b"fusefs" => Some("FUSE"),
        _ => None,
    };
}
