//! The picture of a diff: both shapes in grey, with a marker on each changed point, hidden or not.

use glam::{DMat4, DVec2, DVec3};

use super::comparison::{ChangedPoint, Diff};
use crate::compose::{ViewCandidate, find_best_view};
use crate::options::{Count, Grid};
use crate::scene::ViewAngles;
use crate::{
    Cell, Clip, Colors, Frame, Glyphs, Mesh, Options, Palette, Result, Rgb, Scene, Shape, Size, Up,
};

const ADDED: char = '+';
const REMOVED: char = '-';
const RING: char = 'O';
const LEGEND: &str = "+ added   - removed   O around the greatest distance";
/// The inks of those three markers, on a dark background and on a light one.
const INKS_ON_DARK: [u32; 3] = [0x3fe06a, 0xff5a52, 0xffd23f];
const INKS_ON_LIGHT: [u32; 3] = [0x0a7d2c, 0xd1121f, 0x9a6700];
const SHAPE_COLOR: Rgb = Rgb::from_hex(0x8b929c);
const MARKER_TINT: f32 = 0.35;
/// Three inks and two papers.
const MARKER_COLOR_COUNT: usize = 5;
const RING_RADIUS_ROWS: f64 = 3.0;

struct Markers {
    added: Cell,
    removed: Cell,
    ring: Cell,
}

impl Markers {
    /// Appends the markers' colours to the palette of `clip`.
    fn register(clip: &mut Clip, has_tint: bool) -> Self {
        let background = clip.palette[Palette::BACKGROUND];
        let colors =
            if background.is_light() { INKS_ON_LIGHT } else { INKS_ON_DARK }.map(Rgb::from_hex);
        let [mut added, mut removed, mut ring] =
            [ADDED, REMOVED, RING].map(|glyph| Cell::new(glyph, Palette::FOREGROUND));
        if clip.colors != Colors::None {
            for (marker, color) in [&mut added, &mut removed, &mut ring].into_iter().zip(colors) {
                marker.ink = clip.palette.append([color]);
                if has_tint && marker.glyph != RING {
                    marker.paper = clip.palette.append([background.blend(color, MARKER_TINT)]);
                }
            }
        }
        Self { added, removed, ring }
    }

    fn color_legend(&self, cells: &mut [Cell]) {
        for cell in cells {
            let mut markers = [self.added, self.removed, self.ring].into_iter();
            if let Some(marker) = markers.find(|marker| marker.glyph == cell.glyph) {
                *cell = marker;
            }
        }
    }
}

impl Diff {
    /// One frame that shows the changes. It uses the options for the grid, the colours and the
    /// presentation, `up`, and `view`. The default view is the one that shows the most changes.
    pub fn picture(&self, user_options: &Options) -> Result<(Clip, Frame)> {
        let options = self.resolve_picture_options(user_options)?;
        let has_tint = options.tint.is_some_and(|tint| tint.0 > 0.0);
        let caption_rows = options.get_caption_lines().len();
        let scene = Scene::new(Shape::still(self.merge_meshes())?, options)?;
        let mut clip = scene.clip().clone();
        let mut frame = scene.frame(0);
        let markers = Markers::register(&mut clip, has_tint);

        let size = Size { rows: clip.size.rows - caption_rows, ..clip.size };
        let (image, caption) = frame.cells_mut().split_at_mut(size.rows * size.cols);
        replace_marker_glyphs(image);
        if !self.changes.is_empty() {
            let projection = scene.at(0.0).compute_grid_projection(clip.size)
                * DMat4::from_translation(self.center);
            draw_ring(image, size, projection.project_point3(self.farthest.point), markers.ring);
            self.draw_marks(image, size, projection, &markers);
            if user_options.caption.is_none() && caption_rows > 0 {
                markers.color_legend(&mut caption[..size.cols]);
            }
        }
        Ok((clip, frame))
    }

    fn resolve_picture_options(&self, user_options: &Options) -> Result<Options> {
        let up = user_options.up.unwrap_or(self.new_shape.up);
        let mut defaults = Options::new()
            .paint(SHAPE_COLOR)
            .with("ramp", ".,:;")?
            .inks(16)
            .up(up)
            .frames(1)
            .ortho(true)
            .spin([0.0; 3])
            .glyphs(Glyphs::Shape)
            .size(Grid::Auto);
        if user_options.view.is_none() && !self.changes.is_empty() {
            defaults = defaults.view(self.find_view(up));
        }
        let mut options = user_options.clone().with_defaults(defaults);

        // The foreground, the axes and the markers need their entries in the palette.
        let max_inks = Palette::MAX_INKS - 2 - MARKER_COLOR_COUNT;
        options.inks = options.inks.map(|Count(count)| Count(count.min(max_inks)));

        let summary = self.format_summary();
        let legend = if self.changes.is_empty() { summary } else { format!("{LEGEND}\n{summary}") };
        let legend_width = legend.lines().map(str::len).max().unwrap_or(0);
        options.caption = match options.size {
            Some(Grid::Columns(cols) | Grid::Fixed(Size { cols, .. })) if cols < legend_width => {
                None
            }
            _ => options.caption.or(Some(legend)).filter(|caption| !caption.is_empty()),
        };
        Ok(options)
    }

    /// In each cell, the marker of the nearest changed point is drawn.
    fn draw_marks(&self, image: &mut [Cell], size: Size, projection: DMat4, markers: &Markers) {
        let mut depths = vec![f64::MIN; image.len()];
        for &ChangedPoint { point, is_added } in &self.changes {
            let DVec3 { x, y, z: depth } = projection.project_point3(point);
            let row = (y as usize).min(size.rows - 1);
            let col = (x as usize).min(size.cols - 1);
            let index = row * size.cols + col;
            if depth > depths[index] {
                depths[index] = depth;
                image[index] = if is_added { markers.added } else { markers.removed };
            }
        }
    }

    /// The new shape, with the removed primitives of the old one.
    fn merge_meshes(&self) -> Mesh {
        let Mesh { origin, positions, triangles, lines, points, .. } =
            self.new_shape.complete_mesh().clone();
        let mut mesh = Mesh { origin, positions, triangles, lines, points, ..Mesh::default() };
        for &[a, b, c] in &self.removed_facets {
            let first = mesh.positions.len() as u32;
            mesh.positions
                .extend([a, b, c].map(|corner| (corner + (self.center - origin)).as_vec3()));
            match (a == b, b == c) {
                (true, true) => mesh.points.push(first),
                (false, true) => mesh.lines.push([first, first + 1]),
                _ => mesh.triangles.push([first, first + 1, first + 2]),
            }
        }
        mesh
    }

    /// The view in which the changes cover the most area, and the greatest one is on the near side.
    fn find_view(&self, up: Up) -> ViewAngles {
        const AZIMUTHS: [f64; 8] = [30.0, -30.0, 60.0, -60.0, 120.0, -120.0, 150.0, -150.0];
        /// Candidate `(elevation_degrees, score_weight)` pairs.
        const ELEVATIONS: [(f64, f64); 3] = [(35.0, 1.0), (60.0, 0.85), (-35.0, 0.75)];
        let candidates = ELEVATIONS.map(|(elevation, weight)| {
            AZIMUTHS.map(|azimuth| ViewCandidate {
                angles: ViewAngles::new(azimuth, elevation),
                weight,
            })
        });
        find_best_view(candidates.as_flattened(), 1.02, |angles| {
            self.compute_view_score(angles, up)
        })
    }

    fn compute_view_score(&self, angles: ViewAngles, up: Up) -> f64 {
        /// The side of the bitmap in which the covered area is counted.
        const RESOLUTION: usize = u64::BITS as usize;
        const MAX_POINTS: usize = 20_000;
        /// Added to every area, so that a difference of a few pixels decides nothing.
        const AREA_BIAS: u32 = 40;
        let matrix = angles.to_rotation() * up.to_rotation()
            / self.tolerances.diagonal.max(f64::MIN_POSITIVE);
        let mut bitmap = [0_u64; RESOLUTION];
        for ChangedPoint { point, .. } in
            self.changes.iter().step_by(1 + self.changes.len() / MAX_POINTS)
        {
            let pixel = ((matrix * *point + 0.5) * RESOLUTION as f64)
                .min(DVec3::splat(RESOLUTION as f64 - 1.0));
            bitmap[pixel.y as usize] |= 1 << pixel.x as u32;
        }
        let area: u32 = bitmap.iter().map(|row| row.count_ones()).sum();
        f64::from(area + AREA_BIAS) * (1.0 + 0.5 * (matrix * self.farthest.point).z)
    }
}

/// Replaces the glyphs of the shape that could be mistaken for markers.
fn replace_marker_glyphs(image: &mut [Cell]) {
    for cell in image {
        cell.glyph = match cell.glyph {
            REMOVED => '~',
            ADDED | RING => ':',
            other => other,
        };
    }
}

fn draw_ring(image: &mut [Cell], size: Size, center: DVec3, marker: Cell) {
    let center = center.truncate().floor();
    for (index, cell) in image.iter_mut().enumerate() {
        let offset = DVec2::new((index % size.cols) as f64, (index / size.cols) as f64) - center;
        let distance_rows = (offset * DVec2::new(0.5, 1.0)).length();
        if (distance_rows - RING_RADIUS_ROWS).abs() < 0.35 {
            *cell = marker;
        }
    }
}
