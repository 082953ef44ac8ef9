//! What differs between operating systems, apart from the watchers themselves.

pub(crate) use system::*;

#[cfg(unix)]
mod system {
    use std::fs::{Metadata, OpenOptions};
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt};

    use rustix::fs::OFlags;

    pub fn changed_ns(metadata: &Metadata) -> Option<i64> {
        Some(metadata.ctime().saturating_mul(1_000_000_000).saturating_add(metadata.ctime_nsec()))
    }

    pub fn inode(metadata: &Metadata) -> u64 {
        metadata.ino()
    }

    pub fn has_other_names(metadata: &Metadata) -> bool {
        metadata.nlink() > 1
    }

    pub fn without_following(options: &mut OpenOptions) -> &mut OpenOptions {
        options.custom_flags((OFlags::NOFOLLOW | OFlags::NONBLOCK).bits() as i32)
    }
}

#[cfg(windows)]
mod system {
    use std::fs::{Metadata, OpenOptions};
    use std::os::windows::fs::{MetadataExt, OpenOptionsExt};

    const FILE_FLAG_OPEN_REPARSE_POINT: u32 = 0x0020_0000;

    pub fn changed_ns(_: &Metadata) -> Option<i64> {
        None
    }

    /// The creation time stands in: it too tells a replaced file from a rewritten one.
    pub fn inode(metadata: &Metadata) -> u64 {
        metadata.creation_time()
    }

    pub fn has_other_names(_: &Metadata) -> bool {
        false
    }

    pub fn without_following(options: &mut OpenOptions) -> &mut OpenOptions {
        options.custom_flags(FILE_FLAG_OPEN_REPARSE_POINT)
    }
}

/// Where case is ignored, a file renamed from `Pan.py` to `pan.py` still opens by its old name.
pub(crate) fn is_misspelt(location: &std::path::Path) -> bool {
    cfg!(any(target_os = "macos", windows))
        && !location.is_symlink()
        && location.canonicalize().is_ok_and(|real| real.file_name() != location.file_name())
}

/// Names the file system under `folder` if other machines can write to it. Such a mount reports our
/// own writes, so it passes a probe, and stays silent about theirs.
#[cfg(target_os = "linux")]
pub(crate) fn shared_file_system(folder: &std::path::Path) -> Option<&'static str> {
    match rustix::fs::statfs(folder).ok()?.f_type as u32 {
        0x6969 => Some("NFS"),
        0x517B | 0xFF53_4D42 | 0xFE53_4D42 => Some("SMB"),
        0x0102_1997 => Some("9P"),
        0x6573_5546 => Some("FUSE"),
        0x00C3_6400 => Some("Ceph"),
        0x5346_414F | 0x6B41_4653 => Some("AFS"),
        0x786F_4256 => Some("VirtualBox"),
        _ => None,
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn shared_file_system(_: &std::path::Path) -> Option<&'static str> {
    None
}
