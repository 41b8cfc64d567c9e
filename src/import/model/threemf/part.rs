//! Parses a model part of a 3MF package: its objects and its build.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3};

use super::package::{Package, Tag, normalize_part_name, parse_index};
use super::properties::PropertyTable;
use super::slicer::decode_painted_filament;
use crate::error::invalid;
use crate::import::model::tokenizer::{Tokenizer, check_finite, format_excerpt};
use crate::{Result, limits};

/// Substrings of the namespaces of the extensions that a file may require.
const SUPPORTED_EXTENSIONS: [&str; 7] = [
    "/core/",
    "/material/",
    "/production/",
    "/beamlattice/",
    "/slice/",
    "/trianglesets/",
    "bambulab",
];

#[derive(Default)]
pub(super) struct ModelPart {
    /// The length of the part's unit in millimetres.
    pub unit_millimeters: f64,
    pub objects: BTreeMap<u32, Object>,
    pub build: Vec<ObjectReference>,
}

#[derive(Default)]
pub(super) struct Object {
    /// It may be empty.
    pub name: String,
    pub positions: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    pub beams: Vec<[u32; 2]>,
    /// The property indices of each triangle's corners. The list ends at the last triangle that has
    /// any.
    pub properties: Vec<Option<[u32; 3]>>,
    /// The filament painted on each triangle in a slicer, or 0. The list ends at the last painted
    /// triangle.
    pub filaments: Vec<u8>,
    pub components: Vec<ObjectReference>,
    /// The default property for the triangles of the components. The specification forbids it, but
    /// SolidWorks colours parts this way.
    pub components_property: Option<u32>,
}

/// An item of the build, or a component of an object.
pub(super) struct ObjectReference {
    /// The name of the part that defines the object, if it is not the referencing part.
    pub part: Option<String>,
    pub object: u32,
    pub transform: DAffine3,
}

/// The properties and element counts accumulated over all the parts of a package.
#[derive(Default)]
pub(super) struct PackageState {
    pub properties: PropertyTable,
    /// Whether a triangle or component refers to an undefined property.
    pub has_undefined_colors: bool,
    vertex_count: usize,
    triangle_count: usize,
    beam_count: usize,
    other_element_count: usize,
}

/// The `pid` and `pindex` attributes of an object, which its triangles inherit.
#[derive(Clone, Copy, Default)]
struct PropertyDefaults {
    group: Option<u32>,
    index: Option<u32>,
}

struct PartReader<'a> {
    part: ModelPart,
    state: &'a mut PackageState,
    /// The object that is being read, and its id.
    current_object: Option<(u32, Object)>,
    defaults: PropertyDefaults,
}

impl ModelPart {
    pub fn read(package: &mut Package, name: &str, state: &mut PackageState) -> Result<Self> {
        state.properties.start_part();
        let part = Self { unit_millimeters: 1.0, ..Self::default() };
        let mut reader =
            PartReader { part, state, current_object: None, defaults: PropertyDefaults::default() };
        package.visit_tags(name, |tag| reader.read_tag(tag))?;
        reader.finish_object()?;
        Ok(reader.part)
    }
}

impl PartReader<'_> {
    #[inline]
    fn read_tag(&mut self, tag: &Tag) -> Result<()> {
        /// The depth of an `<object>`, whose ancestors are `<model>` and `<resources>`.
        const OBJECT_DEPTH: usize = 2;
        if tag.depth <= OBJECT_DEPTH {
            self.finish_object()?;
        }
        let state = &mut *self.state;
        match (tag.name(), &mut self.current_object) {
            ("vertex", Some((_, object))) => {
                let mut position = [None; 3];
                tag.visit_attributes(|name, value| {
                    if let [axis @ b'x'..=b'z'] = name.as_bytes() {
                        position[usize::from(axis - b'x')] =
                            Some(Tokenizer(value.as_bytes()).read_number()?);
                    }
                    Ok(())
                })?;
                let [Some(x), Some(y), Some(z)] = position else {
                    return Err(invalid!("a <vertex> lacks `x`, `y` or `z`"));
                };
                object.positions.push(check_finite(DVec3::new(x, y, z))?);
                state.vertex_count += 1;
                return limits::VERTICES.check(state.vertex_count);
            }
            ("triangle", Some((_, object))) => {
                return read_triangle(tag, object, self.defaults, state);
            }
            ("beam", Some((_, object))) => {
                object.beams.push([
                    tag.parse_required("v1", parse_index)?,
                    tag.parse_required("v2", parse_index)?,
                ]);
                state.beam_count += 1;
                return limits::LINES.check(state.beam_count);
            }
            ("component", Some((_, object))) => {
                object.components.push(read_reference(tag)?);
                if let Some(group) = self.defaults.group {
                    object.components_property =
                        state.properties.find_entry(group, self.defaults.index.unwrap_or(0));
                    state.has_undefined_colors |= object.components_property.is_none();
                }
            }
            ("item", None) => self.part.build.push(read_reference(tag)?),
            ("object", None) => {
                let name = tag.get_text("name").unwrap_or_default().into();
                let object = Object { name, ..Object::default() };
                self.current_object = Some((tag.parse_required("id", parse_index)?, object));
                self.defaults = PropertyDefaults {
                    group: tag.parse_optional("pid", parse_index)?,
                    index: tag.parse_optional("pindex", parse_index)?,
                };
            }
            ("model", None) => {
                return read_model_tag(tag)
                    .map(|unit_millimeters| self.part.unit_millimeters = unit_millimeters);
            }
            (_, None) => return state.properties.read(tag),
            _ => return Ok(()),
        }
        state.other_element_count += 1;
        limits::INSTANCES.check(state.other_element_count)
    }

    fn finish_object(&mut self) -> Result<()> {
        let Some((id, object)) = self.current_object.take() else { return Ok(()) };
        let corners = object.triangles.as_flattened();
        let count = object.positions.len();
        let max_index = corners.iter().chain(object.beams.as_flattened()).max();
        if let Some(vertex) = max_index.filter(|&&vertex| vertex as usize >= count) {
            return Err(invalid!(
                "object {id}: vertex {vertex} is out of range: there are {count}, from 0"
            ));
        }
        self.part.objects.insert(id, object);
        Ok(())
    }
}

/// Checks the required extensions of a `<model>` tag, and returns its unit in millimetres.
fn read_model_tag(tag: &Tag) -> Result<f64> {
    for prefix in tag.get_text("requiredextensions").unwrap_or_default().split_ascii_whitespace() {
        let namespace = tag.get_text(prefix).filter(|namespace| {
            !SUPPORTED_EXTENSIONS.iter().any(|supported| namespace.contains(supported))
        });
        if let Some(namespace) = namespace {
            let namespace = namespace.escape_debug();
            return Err(invalid!(
                "the required extension {namespace} is not supported: export the file as plain meshes"
            ));
        }
    }
    Ok(match tag.get_text("unit").as_deref() {
        Some("micron") => 0.001,
        Some("centimeter") => 10.0,
        Some("inch") => 25.4,
        Some("foot") => 304.8,
        Some("meter") => 1000.0,
        _ => 1.0,
    })
}

#[inline]
fn read_triangle(
    tag: &Tag,
    object: &mut Object,
    defaults: PropertyDefaults,
    state: &mut PackageState,
) -> Result<()> {
    let mut corners = [None; 3];
    let mut indices = [None; 3];
    let mut group = None;
    let mut filament = 0;
    tag.visit_attributes(|name, value| {
        match name.as_bytes() {
            [b'v', corner @ b'1'..=b'3'] => {
                corners[usize::from(corner - b'1')] = Some(parse_index(value)?);
            }
            [b'p', corner @ b'1'..=b'3'] => {
                indices[usize::from(corner - b'1')] = parse_index(value).ok();
            }
            b"pid" => group = parse_index(value).ok(),
            b"paint_color" | b"mmu_segmentation" => filament = decode_painted_filament(value),
            _ => {}
        }
        Ok(())
    })?;
    let [Some(a), Some(b), Some(c)] = corners else {
        return Err(invalid!("a <triangle> lacks `v1`, `v2` or `v3`"));
    };
    let triangle_index = object.triangles.len();
    object.triangles.push([a, b, c]);
    if filament != 0 {
        object.filaments.resize(triangle_index, 0);
        object.filaments.push(filament);
    }
    if let Some(group) = group.or(defaults.group) {
        let first = indices[0].or(defaults.index).unwrap_or(0);
        if let [Some(a), Some(b), Some(c)] =
            indices.map(|index| state.properties.find_entry(group, index.unwrap_or(first)))
        {
            object.properties.resize(triangle_index, None);
            object.properties.push(Some([a, b, c]));
        } else {
            state.has_undefined_colors = true;
        }
    }
    state.triangle_count += 1;
    limits::TRIANGLES.check(state.triangle_count)
}

/// Parses a 3×4 affine matrix in column-major order.
fn parse_transform(text: &str) -> Result<DAffine3> {
    let mut tokens = Tokenizer(text.as_bytes());
    let numbers: Vec<_> = std::iter::from_fn(|| tokens.read_number().ok()).take(13).collect();
    match numbers.try_into() {
        Ok(columns) if tokens.is_at_end() => Ok(DAffine3::from_cols_array(&columns)),
        _ => Err(invalid!("expected 12 numbers, but found `{}`", format_excerpt(text.as_bytes()))),
    }
}

fn read_reference(tag: &Tag) -> Result<ObjectReference> {
    Ok(ObjectReference {
        part: tag.get_text("path").map(|path| normalize_part_name(&path)),
        object: tag.parse_required("objectid", parse_index)?,
        transform: tag.parse_optional("transform", parse_transform)?.unwrap_or_default(),
    })
}
