//! The objects, groups and materials that the elements of an OBJ file belong to.

use crate::import::model::parts::{ElementCounts, PartTable};
use crate::scene::PartKind;

/// An `o`, `g` or `usemtl` statement.
pub(super) struct NameStatement {
    pub kind: PartKind,
    pub name: Vec<u8>,
    /// The elements that precede it.
    pub offset: ElementCounts,
}

/// Labels the `total` elements of a file. A name applies until the next of its kind, and a new object
/// also ends the group.
pub(super) fn build_part_table(statements: &[NameStatement], total: ElementCounts) -> PartTable {
    let mut table = PartTable::default();
    let mut object_label = None;
    let mut group_label = None;
    let mut material_name: &[u8] = b"";
    let mut label = None;
    for NameStatement { kind, name, offset } in statements {
        table.end_segment(label, *offset);
        match kind {
            PartKind::Object => {
                object_label = table.add_label(*kind, name, None);
                group_label = object_label;
            }
            PartKind::Group => group_label = table.add_label(*kind, name, object_label),
            _ => material_name = name,
        }
        label = table.add_label(PartKind::Material, material_name, group_label);
    }
    table.end_segment(label, total);
    table
}
