//! The node hierarchy of a glTF scene, and the mesh instances that it defines.

use glam::DMat4;

use super::accessor::AccessorView;
use super::file::GltfFile;
use super::schema::{Mesh, Node, compose_transform, get_item};
use crate::error::invalid;
use crate::import::model::parts::{LabelId, PartTable};
use crate::scene::PartKind;
use crate::{Result, limits};

/// The visible nodes of the scene, and the transforms of all nodes.
pub(super) struct SceneLayout<'a> {
    file: &'a GltfFile<'a>,
    visible_nodes: Vec<usize>,
    pub hierarchy: NodeHierarchy,
    /// The world transform of each node, at rest.
    pub transforms: Vec<DMat4>,
}

/// The parent-child links in topological order: a node's link to its parent precedes its links to
/// its children.
pub(super) struct NodeHierarchy(Vec<NodeLink>);

struct NodeLink {
    parent: usize,
    child: usize,
}

impl NodeHierarchy {
    /// Converts each node's local transform to its world transform, in place.
    pub fn convert_to_world(&self, transforms: &mut [DMat4]) {
        for &NodeLink { parent, child } in &self.0 {
            transforms[child] = transforms[parent] * transforms[child];
        }
    }
}

/// One occurrence of a mesh in the scene.
pub(super) struct MeshInstance {
    pub mesh: usize,
    pub node: Option<usize>,
    /// The transform relative to `node`, from `EXT_mesh_gpu_instancing`.
    pub local_transform: DMat4,
}

impl<'a> SceneLayout<'a> {
    pub fn new(file: &'a GltfFile) -> Result<Self> {
        let nodes = &file.document.nodes;
        let mut has_parent = vec![false; nodes.len()];
        for &child in nodes.iter().flat_map(|node| &node.children) {
            if *get_item(&has_parent, "node", child)? {
                return Err(invalid!("node {child} has two parents, or lies in a cycle"));
            }
            has_parent[child] = true;
        }
        let roots: Vec<usize> = (0..nodes.len()).filter(|&node| !has_parent[node]).collect();
        let mut transforms: Vec<DMat4> = nodes.iter().map(Node::transform).collect();
        let reachable = collect_descendants(nodes, &roots, |_| true)?;
        if reachable.len() < nodes.len() {
            return Err(invalid!("the node hierarchy contains a cycle"));
        }
        let links = reachable.into_iter().flat_map(|parent| {
            nodes[parent].children.iter().map(move |&child| NodeLink { parent, child })
        });
        let hierarchy = NodeHierarchy(links.collect());
        hierarchy.convert_to_world(&mut transforms);
        let is_visible = |node: &Node| node.extensions.visibility.visible != Some(false);
        let visible_nodes = match &file.document.scenes[..] {
            [] => collect_descendants(nodes, &roots, is_visible)?,
            scenes => collect_descendants(
                nodes,
                &get_item(scenes, "scene", file.document.scene)?.nodes,
                is_visible,
            )?,
        };
        Ok(Self { file, visible_nodes, hierarchy, transforms })
    }

    /// Adds a label for each visible node to `table`, and returns the label of each node.
    pub fn label_nodes(&self, table: &mut PartTable) -> Vec<Option<LabelId>> {
        let nodes = &self.file.document.nodes;
        let mut labels = vec![None; nodes.len()];
        for &index in &self.visible_nodes {
            let Node { name, children, .. } = &nodes[index];
            labels[index] =
                table.add_label(PartKind::Node, name.as_deref().unwrap_or_default(), labels[index]);
            for &child in children {
                labels[child] = labels[index];
            }
        }
        labels
    }

    /// Lists every mesh instance. Limits are checked first, because a small file can declare
    /// billions.
    pub fn collect_instances(&self) -> Result<Vec<MeshInstance>> {
        let document = &self.file.document;
        let triangle_counts: Vec<usize> =
            document.meshes.iter().map(|mesh| self.estimate_triangle_count(mesh)).collect();
        if document.nodes.is_empty() {
            limits::TRIANGLES
                .check(triangle_counts.iter().copied().fold(0, usize::saturating_add))?;
            let instances = (0..triangle_counts.len()).map(|mesh| MeshInstance {
                mesh,
                node: None,
                local_transform: DMat4::IDENTITY,
            });
            return Ok(instances.collect());
        }
        let mut instances = Vec::new();
        let mut total_triangles = 0_usize;
        for &index in &self.visible_nodes {
            let node = &document.nodes[index];
            let Some(mesh) = node.mesh else { continue };
            let gpu_instances = GpuInstances::from_node(node, self.file)?;
            let triangle_count =
                get_item(&triangle_counts, "mesh", mesh)?.saturating_mul(gpu_instances.len());
            total_triangles = total_triangles.saturating_add(triangle_count);
            limits::TRIANGLES.check(total_triangles)?;
            limits::INSTANCES.check(instances.len() + gpu_instances.len())?;
            for instance in 0..gpu_instances.len() {
                instances.push(MeshInstance {
                    mesh,
                    node: Some(index),
                    local_transform: gpu_instances.transform(instance)?,
                });
            }
        }
        Ok(instances)
    }

    /// Counts at least one triangle for each primitive, so that empty primitives are also limited.
    fn estimate_triangle_count(&self, mesh: &Mesh) -> usize {
        let counts = mesh
            .primitives
            .iter()
            .map(|primitive| self.file.get_index_count(primitive).div_ceil(3).max(1));
        counts.fold(0, usize::saturating_add)
    }
}

/// Returns `roots` and their descendants, each once, with parents before their children. A node
/// that fails `is_included` is skipped with its subtree.
fn collect_descendants(
    nodes: &[Node],
    roots: &[usize],
    is_included: fn(&Node) -> bool,
) -> Result<Vec<usize>> {
    let mut descendants = Vec::new();
    let mut is_visited = vec![false; nodes.len()];
    let mut stack = roots.to_vec();
    while let Some(index) = stack.pop() {
        let node = get_item(nodes, "node", index)?;
        if is_included(node) && !std::mem::replace(&mut is_visited[index], true) {
            descendants.push(index);
            stack.extend(&node.children);
        }
    }
    Ok(descendants)
}

/// The instances of a node's mesh. There is one, unless the node uses `EXT_mesh_gpu_instancing`.
struct GpuInstances<'a> {
    translations: Option<AccessorView<'a, 3>>,
    rotations: Option<AccessorView<'a, 4>>,
    scales: Option<AccessorView<'a, 3>>,
}

impl<'a> GpuInstances<'a> {
    fn from_node(node: &Node, file: &'a GltfFile) -> Result<Self> {
        let attributes = &node.extensions.instancing.attributes;
        Ok(Self {
            translations: file.open_attribute(attributes, "TRANSLATION")?,
            rotations: file.open_attribute(attributes, "ROTATION")?,
            scales: file.open_attribute(attributes, "SCALE")?,
        })
    }

    fn len(&self) -> usize {
        let vectors = self.translations.as_ref().or(self.scales.as_ref());
        vectors.map(|view| view.len).or(self.rotations.as_ref().map(|view| view.len)).unwrap_or(1)
    }

    fn transform(&self, index: usize) -> Result<DMat4> {
        Ok(compose_transform(
            AccessorView::get_optional(self.translations.as_ref(), index)?.unwrap_or_default(),
            AccessorView::get_optional(self.rotations.as_ref(), index)?,
            AccessorView::get_optional(self.scales.as_ref(), index)?,
        ))
    }
}
