//! The released part of `wasi:filesystem`, on a map in memory.

use super::wasi::filesystem::preopens;
use super::wasi::filesystem::types::{
    self, DescriptorFlags, DescriptorType, DirectoryEntry, ErrorCode, OpenFlags, PathFlags,
};
use std::collections::BTreeMap;
use std::path::PathBuf;
use wasmtime::component::{Resource, ResourceTable};

pub struct Opened(PathBuf);
pub struct Listing(Vec<DirectoryEntry>);
type Handle = Resource<Opened>;
type Outcome<T> = Result<T, ErrorCode>;

#[derive(Default)]
pub struct Memory {
    /// A folder has no contents.
    entries: BTreeMap<PathBuf, Option<Vec<u8>>>,
    handles: ResourceTable,
}

impl Memory {
    fn path(&self, at: &Handle, name: &str) -> PathBuf {
        self.handles.get(at).unwrap().0.join(name).components().collect()
    }

    fn contents(&mut self, file: &Handle) -> Outcome<&mut Vec<u8>> {
        let path = self.path(file, "");
        self.entries.get_mut(&path).and_then(Option::as_mut).ok_or(ErrorCode::NoEntry)
    }

    fn create(&mut self, path: PathBuf, contents: Option<Vec<u8>>) -> Outcome<()> {
        if self.entries.contains_key(&path) {
            return Err(ErrorCode::Exist);
        }
        self.entries.get(path.parent().unwrap()).ok_or(ErrorCode::NoEntry)?;
        self.entries.insert(path, contents);
        Ok(())
    }

    fn take(&mut self, at: &Handle, name: &str) -> Outcome<Option<Vec<u8>>> {
        self.entries.remove(&self.path(at, name)).ok_or(ErrorCode::NoEntry)
    }
}

impl preopens::Host for Memory {
    fn get_directories(&mut self) -> Vec<(Handle, String)> {
        self.entries.insert("/".into(), None);
        vec![(self.handles.push(Opened("/".into())).unwrap(), "state".into())]
    }
}

impl types::Host for Memory {}

impl types::HostDescriptor for Memory {
    fn open_at(
        &mut self,
        at: Handle,
        _: PathFlags,
        name: String,
        how: OpenFlags,
        _: DescriptorFlags,
    ) -> Outcome<Handle> {
        let path = self.path(&at, &name);
        match self.entries.get_mut(&path) {
            Some(_) if how.contains(OpenFlags::EXCLUSIVE) => return Err(ErrorCode::Exist),
            Some(Some(bytes)) if how.contains(OpenFlags::TRUNCATE) => bytes.clear(),
            Some(_) => {}
            None if how.contains(OpenFlags::CREATE) => self.create(path.clone(), Some(vec![]))?,
            None => return Err(ErrorCode::NoEntry),
        }
        Ok(self.handles.push(Opened(path)).unwrap())
    }

    fn read(&mut self, file: Handle, length: u64, offset: u64) -> Outcome<(Vec<u8>, bool)> {
        let rest = self.contents(&file)?.get(offset as usize..).unwrap_or_default();
        Ok((rest.iter().take(length as usize).copied().collect(), rest.len() as u64 <= length))
    }

    fn write(&mut self, file: Handle, bytes: Vec<u8>, offset: u64) -> Outcome<u64> {
        let contents = self.contents(&file)?;
        assert_eq!(contents.len() as u64, offset, "this file system only appends");
        contents.extend(&bytes);
        Ok(bytes.len() as u64)
    }

    fn sync(&mut self, _: Handle) -> Outcome<()> {
        Ok(())
    }

    fn read_directory(&mut self, at: Handle) -> Outcome<Resource<Listing>> {
        let folder = self.path(&at, "");
        let inside = self.entries.iter().filter(|(path, _)| path.parent() == Some(&folder));
        let entries = inside.map(|(path, contents)| DirectoryEntry {
            type_: if contents.is_some() {
                DescriptorType::RegularFile
            } else {
                DescriptorType::Directory
            },
            name: path.file_name().unwrap().display().to_string(),
        });
        Ok(self.handles.push(Listing(entries.collect())).unwrap())
    }

    fn create_directory_at(&mut self, at: Handle, name: String) -> Outcome<()> {
        self.create(self.path(&at, &name), None)
    }

    fn remove_directory_at(&mut self, at: Handle, name: String) -> Outcome<()> {
        self.take(&at, &name).map(drop)
    }

    fn link_at(
        &mut self,
        at: Handle,
        _: PathFlags,
        old: String,
        to: Handle,
        new: String,
    ) -> Outcome<()> {
        let contents = self.entries.get(&self.path(&at, &old)).ok_or(ErrorCode::NoEntry)?.clone();
        self.create(self.path(&to, &new), contents)
    }

    fn rename_at(&mut self, at: Handle, old: String, to: Handle, new: String) -> Outcome<()> {
        let contents = self.take(&at, &old)?;
        self.entries.insert(self.path(&to, &new), contents);
        Ok(())
    }

    fn unlink_file_at(&mut self, at: Handle, name: String) -> Outcome<()> {
        self.take(&at, &name).map(drop)
    }

    fn drop(&mut self, handle: Handle) -> wasmtime::Result<()> {
        Ok(self.handles.delete(handle).map(drop)?)
    }
}

impl types::HostDirectoryEntryStream for Memory {
    fn read_directory_entry(
        &mut self,
        listing: Resource<Listing>,
    ) -> Outcome<Option<DirectoryEntry>> {
        Ok(self.handles.get_mut(&listing).unwrap().0.pop())
    }

    fn drop(&mut self, listing: Resource<Listing>) -> wasmtime::Result<()> {
        Ok(self.handles.delete(listing).map(drop)?)
    }
}
