//! ISO 9660 images with a few small files.

use std::error::Error;
use std::io::Read;

use hadris_fs::sync::Volume;
use hadris_fs::{Content, ErrorKind, MountOptions, Node, OpenOptions, Tree};
use hadris_iso::sync::IsoFs;
use hadris_iso::{IsoId, IsoOptions};
use hadris_storage::{BlockSize, MemDevice};

const SECTOR: usize = 2048;
const FIRST_DESCRIPTOR: usize = 16 * SECTOR;

type Outcome<T> = Result<T, Box<dyn Error>>;

pub fn has_magic(bytes: &[u8]) -> bool {
    bytes.get(FIRST_DESCRIPTOR + 1..FIRST_DESCRIPTOR + 6) == Some(b"CD001")
        && bytes[FIRST_DESCRIPTOR] <= 2
}

fn device(bytes: Vec<u8>) -> MemDevice<Vec<u8>> {
    MemDevice::new(
        bytes,
        BlockSize::new(SECTOR as u32).expect("a power of two"),
    )
}

/// The same files give the same bytes. Plain ISO names have no `-`, so Joliet and Rock Ridge names are written too.
pub fn write(label: &str, files: &[(&str, Vec<u8>)]) -> Outcome<Vec<u8>> {
    let mut tree = Tree::new();
    for (path, content) in files {
        tree.insert(path, Node::file(Content::bytes(content.clone())))?;
    }
    let options = IsoOptions::default()
        .with_id(IsoId::Volume, label)
        .with_joliet()
        .with_rock_ridge();
    let size = hadris_iso::plan(&tree, &options)?.size();
    let mut image = device(vec![0; size.try_into()?]);
    hadris_iso::sync::write(&mut image, &tree, &options)?;
    Ok(image.into_inner())
}

pub struct Image {
    pub label: String,
    volume: Volume<IsoFs<MemDevice<Vec<u8>>>>,
    size: u64,
}

impl Image {
    pub fn open(bytes: &[u8]) -> Outcome<Self> {
        let filesystem = IsoFs::mount(device(bytes.to_vec()), MountOptions::new())
            .map_err(|error| error.to_string())?;
        let label = String::from_utf8_lossy(filesystem.info().id(IsoId::Volume))
            .trim_end_matches([' ', '\0'])
            .to_owned();
        Ok(Self {
            label,
            volume: Volume::new(filesystem),
            size: bytes.len() as u64,
        })
    }

    /// `None` if there is no such file. No folder is walked, so one that leads back to itself does no harm.
    pub fn read(&self, path: &str) -> Outcome<Option<Vec<u8>>> {
        let file = match self
            .volume
            .open(format!("/{path}"), OpenOptions::new().read())
        {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            opened => opened?,
        };
        let mut content = Vec::new();
        if file.take(self.size).read_to_end(&mut content)? as u64 == self.size {
            return Err("a file in it is as large as the image".into());
        }
        Ok(Some(content))
    }
}
