//! Typed, bounds-checked access to the elements of a glTF accessor, dense or sparse.

use std::collections::BTreeMap;

use super::file::GltfFile;
use super::schema::{
    Accessor, BYTE, FLOAT, Primitive, SHORT, UNSIGNED_BYTE, UNSIGNED_INT, UNSIGNED_SHORT, get_item,
};
use crate::error::invalid;
use crate::{Result, limits};

/// A view of `len` elements of `N` components each. Its byte range has been validated.
pub(super) struct AccessorView<'a, const N: usize> {
    pub len: usize,
    /// `None` if the accessor has no buffer view, in which case every component is zero.
    bytes: Option<&'a [u8]>,
    stride: usize,
    component_type: u32,
    component_size: usize,
    /// The stored value that represents 1.0.
    normalization_divisor: f64,
    sparse: Option<Box<SparseOverrides<'a, N>>>,
}

/// The elements that a sparse accessor replaces.
struct SparseOverrides<'a, const N: usize> {
    /// In ascending order.
    indices: AccessorView<'a, 1>,
    values: AccessorView<'a, N>,
}

impl GltfFile<'_> {
    /// Opens a view of the first `N` components of each element of accessor `index`.
    pub fn open_accessor<const N: usize>(&self, index: usize) -> Result<AccessorView<'_, N>> {
        let accessor = get_item(&self.document.accessors, "accessor", index)?;
        self.open_with_overrides(accessor)
            .map_err(|error| error.with_location(format!("accessor {index}")))
    }

    fn open_with_overrides<const N: usize>(
        &self,
        accessor: &Accessor,
    ) -> Result<AccessorView<'_, N>> {
        let mut view = self.open_dense(accessor, accessor, accessor.count)?;
        if let Some(sparse) = &accessor.sparse {
            let indices = self.open_dense(&sparse.indices, &sparse.indices, sparse.count)?;
            let values = self.open_dense(&sparse.values, accessor, sparse.count)?;
            view.sparse = Some(Box::new(SparseOverrides { indices, values }));
        }
        Ok(view)
    }

    pub fn open_attribute<const N: usize>(
        &self,
        attributes: &BTreeMap<String, usize>,
        name: &str,
    ) -> Result<Option<AccessorView<'_, N>>> {
        attributes.get(name).map(|&index| self.open_accessor(index)).transpose()
    }

    /// Returns the declared number of indices of `primitive`, or of vertices if it has no indices.
    pub fn get_index_count(&self, primitive: &Primitive) -> usize {
        let index = primitive.indices.or(primitive.attributes.get("POSITION").copied());
        index
            .and_then(|index| self.document.accessors.get(index))
            .map_or(0, |accessor| accessor.count)
    }

    /// Opens `len` elements at the buffer view and offset of `storage`, with the type of `layout`.
    fn open_dense<const N: usize>(
        &self,
        storage: &Accessor,
        layout: &Accessor,
        len: usize,
    ) -> Result<AccessorView<'_, N>> {
        limits::TRIANGLES.check(len / 3)?;
        let component_type = layout.component_type;
        let (component_size, max_value) = match component_type {
            BYTE => (1, 127.0),
            UNSIGNED_BYTE => (1, 255.0),
            SHORT => (2, 32767.0),
            UNSIGNED_SHORT => (2, 65535.0),
            UNSIGNED_INT | FLOAT => (4, 1.0),
            _ => return Err(invalid!("the component type {component_type} is unknown")),
        };
        let component_count = match layout.r#type.as_str() {
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            _ => 1,
        };
        if component_count < N {
            return Err(invalid!(
                "the elements have {component_count} components, but {N} are required"
            ));
        }
        let normalization_divisor = if layout.normalized { max_value } else { 1.0 };
        let mut view = AccessorView {
            len,
            bytes: None,
            stride: 0,
            component_type,
            component_size,
            normalization_divisor,
            sparse: None,
        };
        if let Some(view_index) = storage.buffer_view {
            let (bytes, stride) = self.get_buffer_view(view_index)?;
            let element_size = component_size * component_count;
            view.stride = stride.max(element_size);
            let byte_length = len
                .checked_sub(1)
                .map_or(0, |last| last.saturating_mul(view.stride).saturating_add(element_size));
            let end = storage.byte_offset.saturating_add(byte_length);
            let Some(bytes) = bytes.get(storage.byte_offset..end) else {
                return Err(invalid!(
                    "{len} elements run past the end of buffer view {view_index}"
                ));
            };
            view.bytes = Some(bytes);
        }
        Ok(view)
    }
}

impl<const N: usize> AccessorView<'_, N> {
    #[inline]
    pub fn get(&self, index: usize) -> Result<[f64; N]> {
        if index >= self.len {
            return Err(invalid!("index {index} is out of range: there are {}", self.len));
        }
        if let Some(sparse) = &self.sparse
            && let Some(override_index) = sparse.indices.binary_search(index as f64)
        {
            return Ok(sparse.values.read_dense(override_index));
        }
        Ok(self.read_dense(index))
    }

    /// Returns the components of all the elements.
    pub fn to_vec(&self) -> Result<Vec<f64>> {
        Ok((0..self.len).map(|index| self.get(index)).collect::<Result<Vec<_>>>()?.into_flattened())
    }

    /// Returns element `index` of `view`, or `None` if there is no view.
    pub fn get_optional(view: Option<&Self>, index: usize) -> Result<Option<[f64; N]>> {
        view.map(|view| view.get(index)).transpose()
    }

    #[inline]
    fn read_dense(&self, index: usize) -> [f64; N] {
        let Some(bytes) = self.bytes else { return [0.0; N] };
        std::array::from_fn(|i| {
            let bytes =
                &bytes[index * self.stride + i * self.component_size..][..self.component_size];
            let value = match self.component_type {
                BYTE => bytes[0] as i8 as f64,
                UNSIGNED_BYTE => bytes[0] as f64,
                SHORT => i16::from_le_bytes([bytes[0], bytes[1]]) as f64,
                UNSIGNED_SHORT => u16::from_le_bytes([bytes[0], bytes[1]]) as f64,
                UNSIGNED_INT => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]) as f64,
                _ => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]) as f64,
            };
            value / self.normalization_divisor
        })
    }

    /// Finds the element whose first component is `value`. The elements must be in ascending order.
    fn binary_search(&self, value: f64) -> Option<usize> {
        let mut range = 0..self.len;
        while !range.is_empty() {
            let middle = range.start.midpoint(range.end);
            match self.read_dense(middle)[0].total_cmp(&value) {
                std::cmp::Ordering::Less => range.start = middle + 1,
                std::cmp::Ordering::Equal => return Some(middle),
                std::cmp::Ordering::Greater => range.end = middle,
            }
        }
        None
    }
}
