//! Files on Windows.

use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::os::windows::io::AsRawHandle;
use std::path::{Component, Path, Prefix};

use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT,
    GetFileInformationByHandle,
};

/// Opens one of our files, not following a link that a cloned repository may have put in its place.
pub fn open_own_file(options: &mut OpenOptions, path: &Path) -> io::Result<File> {
    without_following(options).open(path)
}

pub fn without_following(options: &mut OpenOptions) -> &mut OpenOptions {
    options.custom_flags(FILE_FLAG_OPEN_REPARSE_POINT)
}

/// Creates `folder` and its missing parents. Inside the user's profile, they inherit its privacy.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    std::fs::create_dir_all(folder)
}

/// Tells a file from another that later takes its path. A pipe is no file, and has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileIdentity([u32; 3]);

impl FileIdentity {
    pub fn of(path: &Path) -> Option<FileIdentity> {
        // Opening a pipe would connect to it.
        if crate::os::check_private(path).is_ok() {
            return None;
        }
        let file = File::options().access_mode(0).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path).ok()?;
        let mut about = BY_HANDLE_FILE_INFORMATION::default();
        // SAFETY: the handle is open, and `about` is ours to fill.
        let is_filled = unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut about) } != 0;
        is_filled.then_some(FileIdentity([
            about.dwVolumeSerialNumber,
            about.nFileIndexHigh,
            about.nFileIndexLow,
        ]))
    }
}

pub fn changed_ns(_: &Metadata) -> Option<i64> {
    None
}

/// The creation time stands in, since a file's index costs opening it.
pub fn inode(metadata: &Metadata) -> u64 {
    metadata.creation_time()
}

pub fn has_other_names(_: &Metadata) -> bool {
    false
}

pub fn mode(_: &Metadata) -> Option<u32> {
    None
}

/// A new file takes its folder's access rules.
pub fn create_like(path: &Path, _: Option<Metadata>, _: Option<u32>) -> io::Result<File> {
    File::create_new(path)
}

/// Names the file system under the canonical `folder` if it is a share, as a mapped drive and WSL's files are.
pub fn shared_file_system(folder: &Path) -> Option<&'static str> {
    let Component::Prefix(prefix) = folder.components().next()? else { return None };
    matches!(prefix.kind(), Prefix::UNC(..) | Prefix::VerbatimUNC(..)).then_some("SMB")
}
