//! A `model.safetensors`, in memory that goes back to the system when it is dropped.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::ops::Range;
use std::path::Path;

use memmap2::MmapMut;
use safetensors::{Dtype, SafeTensors};
use xxhash_rust::xxh3::xxh3_64;

/// Where one tensor's numbers are in its [`Weights`].
pub struct Tensor(Range<usize>);

pub struct Weights {
    /// A copy, since a mapped file that someone rewrites would kill the process.
    bytes: MmapMut,
    tensors: HashMap<String, Range<usize>>,
}

impl Weights {
    pub fn read(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let mut header_length = [0; 8];
        file.read_exact(&mut header_length)?;
        file.rewind()?;
        // The numbers follow a header of any length, and must be aligned.
        let shift = (u64::from_le_bytes(header_length).wrapping_neg() % 4) as usize;
        let mut bytes = MmapMut::map_anon(shift + file.metadata()?.len() as usize)?;
        file.read_exact(&mut bytes[shift..])?;

        let (header_length, metadata) =
            SafeTensors::read_metadata(&bytes[shift..]).map_err(io::Error::other)?;
        let data = shift + 8 + header_length;
        let floats = metadata.tensors().into_iter().filter(|(_, info)| info.dtype == Dtype::F32);
        let tensors =
            floats.map(|(name, info)| (name, data + info.data_offsets.0..data + info.data_offsets.1));
        Ok(Self { tensors: tensors.filter(|(_, range)| range.start % 4 == 0).collect(), bytes })
    }

    pub fn tensor(&self, name: &str, rows: usize, columns: usize) -> Result<Tensor, String> {
        let size = rows.saturating_mul(columns).saturating_mul(4);
        let found = self.tensors.get(name).filter(|range| range.len() == size);
        found.cloned().map(Tensor).ok_or_else(|| format!("no {rows}×{columns} float32 tensor `{name}`"))
    }

    pub fn get(&self, tensor: &Tensor) -> &[f32] {
        bytemuck::cast_slice(&self.bytes[tensor.0.clone()])
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// Tells models apart by a sample of their numbers, since any training changes nearly all of them.
    pub fn fingerprint(&self) -> u64 {
        xxh3_64(&self.bytes.iter().step_by(4099).copied().collect::<Vec<u8>>())
    }
}
