//! The stages of rendering in order, for all the objects of a world.

use std::f64::consts::TAU;
use std::fmt;

use glam::DVec2;

use super::axes::draw_axes;
use super::cells::{CellContext, draw_strokes, draw_surface};
use super::projected_mesh::ProjectedMesh;
use super::raster::Rasterizer;
use super::shade::{AmbientOcclusion, Fragment, ShadeBatch, Shader, ShadowMap};
use super::simd::LANES;
use super::strokes::StrokeBuffer;
use super::view::ObjectView;
use super::visibility::{VisibilityBuffer, decode_triangle_index};
use crate::paint::Shade;
use crate::scene::{BoundingSphere, CachedMesh, Object, ShadingModel, Snapshot, World};
use crate::{Cell, Frame, Palette, Size, limits};

/// Draws snapshots. It keeps the buffers of each stage, so that once it has drawn a static shape at
/// a size, it allocates nothing to draw it again.
#[derive(Default)]
pub struct Renderer {
    objects: Vec<ObjectState>,
    rasterizer: Box<Rasterizer>,
    buffer: VisibilityBuffer,
    shadow_map: Box<ShadowMap>,
    strokes: StrokeBuffer,
    axes: ProjectedMesh,
}

#[derive(Default)]
struct ObjectState {
    projected: ProjectedMesh,
    /// The mesh of the current frame, if the shape is animated.
    animated_mesh: CachedMesh,
}

impl Renderer {
    /// Overwrites all of `frame`, whatever its size.
    ///
    /// # Panics
    /// If the frame exceeds the [`limits`] on columns or rows.
    pub fn render(&mut self, snapshot: &Snapshot, frame: &mut Frame) {
        let size = frame.size();
        let within_limits = limits::COLUMNS.check(size.cols).and(limits::ROWS.check(size.rows));
        within_limits.expect("the frame should be within the limits");
        let image_size = snapshot.world.get_image_size(size);
        frame.cells_mut().fill(Cell::BLANK);
        let (image, caption) = frame.cells_mut().split_at_mut(image_size.cols * image_size.rows);
        if !image.is_empty() {
            self.draw_image(snapshot, snapshot.extent(size), image_size, image);
        }
        for (cells, line) in caption.chunks_mut(size.cols.max(1)).zip(&snapshot.world.caption) {
            let indent = size.cols.saturating_sub(line.len()) / 2;
            for (cell, &glyph) in cells[indent..].iter_mut().zip(line) {
                *cell = Cell::new(glyph, Palette::FOREGROUND);
            }
        }
    }

    fn draw_image(&mut self, snapshot: &Snapshot, extent: f64, size: Size, cells: &mut [Cell]) {
        let world = snapshot.world;
        let glyphs = world.glyphs;
        self.buffer.reset(size, glyphs.samples_per_cell());
        self.rasterize_objects(snapshot, extent);
        for index in (0..world.objects.len()).filter(|&index| world.objects[index].is_opaque()) {
            self.update_shadow_map(world, index);
            let shader = self.create_shader(world, index, glyphs.samples_per_block());
            let context = create_cell_context(world, index);
            draw_surface(glyphs, &self.buffer, &shader, &context, cells);
        }
        for (index, (object, state)) in world.objects.iter().zip(&self.objects).enumerate() {
            let cached = object.shape.get_current_mesh(&state.animated_mesh);
            if object.has_strokes(&cached.mesh) {
                let projection = &state.projected.projection;
                self.strokes.reset(glyphs.marks_per_cell(), projection, &self.buffer);
                self.strokes.draw_mesh(cached, object.style, &projection.vertices, &self.buffer);
                let shader = Shader::new(object, &cached.mesh, &state.projected, 1.0);
                draw_strokes(
                    glyphs,
                    &self.strokes,
                    &shader,
                    &create_cell_context(world, index),
                    cells,
                );
            }
        }
        if let Some(axes) = &world.axes {
            let view = ObjectView::new(snapshot, &axes.object, extent);
            self.axes.project(axes.object.shape.base_mesh(), view, &self.buffer);
            draw_axes(axes, glyphs, &self.axes, &mut self.strokes, &self.buffer, cells);
        }
    }

    /// Projects every object, and draws those that occlude into the visibility buffer.
    fn rasterize_objects(&mut self, snapshot: &Snapshot, extent: f64) {
        let objects = &snapshot.world.objects;
        self.objects.resize_with(objects.len(), ObjectState::default);
        let mut triangle_count = 0;
        for (object, ObjectState { projected, animated_mesh }) in
            objects.iter().zip(&mut self.objects)
        {
            object.shape.update_mesh(snapshot.phase, animated_mesh);
            let mesh = &object.shape.get_current_mesh(animated_mesh).mesh;
            projected.triangle_range = triangle_count..triangle_count + mesh.triangles.len();
            triangle_count = projected.triangle_range.end;
            projected.project(mesh, ObjectView::new(snapshot, object, extent), &self.buffer);
            if object.is_opaque() || object.hide_back {
                projected.rasterize(mesh, &mut self.rasterizer, &mut self.buffer);
            }
        }
    }

    /// Renders the shadow map for the object at `index`. Call it for each object in order: those in
    /// a shared space reuse the map of the first.
    fn update_shadow_map(&mut self, world: &World, index: usize) {
        let is_current = world.is_shared
            && world.objects[..index].iter().any(|object| receives_shadows(world, object));
        if is_current || !receives_shadows(world, &world.objects[index]) {
            return;
        }
        let range = if world.is_shared { 0..world.objects.len() } else { index..index + 1 };
        let neighbors = world.objects[range.clone()].iter().zip(&self.objects[range]);
        let casters = neighbors.filter(|(object, _)| object.is_opaque());
        let spheres = casters.clone().map(|(object, state)| {
            object.compute_bounding_sphere(&state.projected.view.model_view)
        });
        self.shadow_map
            .reset(self.objects[index].projected.view.light, BoundingSphere::from_spheres(spheres));
        for (object, state) in casters {
            let mesh = &object.shape.get_current_mesh(&state.animated_mesh).mesh;
            self.shadow_map.add_caster(mesh, &state.projected.view, &mut self.rasterizer);
        }
    }

    fn create_shader<'a>(
        &'a self,
        world: &'a World,
        index: usize,
        fragment_area: f32,
    ) -> Shader<'a> {
        let object = &world.objects[index];
        let ObjectState { projected, animated_mesh } = &self.objects[index];
        let mut shader = Shader::new(
            object,
            &object.shape.get_current_mesh(animated_mesh).mesh,
            projected,
            fragment_area,
        );
        if receives_shadows(world, object) {
            shader.shadows =
                Some((AmbientOcclusion::new(&self.buffer, &projected.view), &self.shadow_map));
        }
        shader
    }

    /// For each object, shades from all over its surface at `phase`. They do not depend on the grid,
    /// the lens or the zoom, and need no colour map.
    pub(crate) fn sample_shades(&mut self, world: &World, phase: f64) -> Vec<Vec<Shade>> {
        const GRID: Size = Size { cols: 56, rows: 28 };
        /// One sample in this many is shaded, along x and y.
        const STRIDE: usize = 2;
        let mut snapshot = world.take_snapshot(phase);
        snapshot.camera.zoom = 1.0;
        snapshot.camera.pan = DVec2::ZERO;
        let bounds = BoundingSphere::from_spheres(
            world.objects.iter().map(|object| compute_viewport_sphere(&snapshot, object)),
        );
        snapshot.camera.pan = -bounds.center.truncate();
        self.buffer.reset(GRID, [STRIDE, 2 * STRIDE]);
        self.rasterize_objects(&snapshot, bounds.radius);

        let [width, height] = self.buffer.size();
        let positions = (0..height)
            .step_by(STRIDE)
            .flat_map(|y| (0..width).step_by(STRIDE).map(move |x| (x, y)));
        let fragments: Vec<_> = positions
            .map(|(x, y)| Fragment { x: x as u16, y: y as u16, id: self.buffer.get_id(x, y) })
            .collect();
        (0..world.objects.len())
            .map(|index| self.shade_own_fragments(world, index, &fragments))
            .collect()
    }

    /// The shades of those `fragments` that belong to the object at `index`.
    fn shade_own_fragments(
        &mut self,
        world: &World,
        index: usize,
        fragments: &[Fragment],
    ) -> Vec<Shade> {
        self.update_shadow_map(world, index);
        let shader = self.create_shader(world, index, 1.0);
        let mut fragments = fragments.to_vec();
        fragments.retain(|fragment| {
            shader.projected.triangle_range.contains(&decode_triangle_index(fragment.id))
        });
        let vectors = fragments.as_chunks().0;
        let mut batches = vec![ShadeBatch::default(); vectors.len()];
        shader.shade_fragments(vectors, &mut batches);
        batches.iter().flat_map(|batch| (0..LANES).map(|lane| batch.get(lane))).collect()
    }

    /// A new frame, of the size of the world's clip.
    pub(crate) fn render_frame(&mut self, world: &World, phase: f64) -> Frame {
        let mut frame = Frame::blank(world.clip.size);
        self.render(&world.take_snapshot(phase), &mut frame);
        frame
    }

    /// Whether `world` looks the same at `phase` and one loop later.
    pub(crate) fn is_periodic(&mut self, world: &World, phase: f64) -> bool {
        /// One inked cell in this many may differ.
        const TOLERANCE: usize = 50;
        let snapshots = [phase, phase + TAU].map(|phase| world.take_snapshot(phase));
        let has_same_transforms = world.objects.iter().all(|object| {
            let [now, later] = snapshots.map(|snapshot| {
                ObjectView::new(&snapshot, object, snapshot.extent(world.clip.size))
            });
            !object.shape.is_animated() && now.is_close_to(&later)
        });
        // Different transforms may give the same image, as a quarter turn of a cube does.
        has_same_transforms || {
            let [now, later] = snapshots.map(|snapshot| self.render_frame(world, snapshot.phase));
            now.iter_changed_indices(&later).count()
                <= now.iter_changed_indices(&Frame::blank(now.size())).count() / TOLERANCE
        }
    }
}

fn receives_shadows(world: &World, object: &Object) -> bool {
    world.shadows
        && object.is_opaque()
        && matches!(object.shading, ShadingModel::Tonal | ShadingModel::Physical)
}

fn create_cell_context(world: &World, index: usize) -> CellContext<'_> {
    let object = &world.objects[index];
    let color_map = &world.color_maps[index];
    CellContext {
        color_map,
        ramp: &object.ramp,
        palette: &world.clip.palette,
        shading: object.shading,
        has_single_ink: color_map.has_single_ink(),
    }
}

/// The object's bounding sphere in view space, after its viewport is applied.
fn compute_viewport_sphere(snapshot: &Snapshot, object: &Object) -> BoundingSphere {
    let sphere = object.compute_bounding_sphere(&ObjectView::new(snapshot, object, 1.0).model_view);
    let viewport = object.viewport;
    BoundingSphere {
        center: sphere.center * viewport.zoom + viewport.center.extend(0.0),
        radius: sphere.radius * viewport.zoom,
    }
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Renderer").finish_non_exhaustive()
    }
}
