//! Small solids with known dimensions.

use std::fmt::Write;

use ascii3d::glam::DVec3;

pub type Triangle = [DVec3; 3];

/// A box between two corners. With the corners swapped it faces inwards, as a cavity does.
pub fn create_box(from: [f64; 3], to: [f64; 3]) -> Vec<Triangle> {
    let corner = |i: usize| [0, 1, 2].map(|axis| [from, to][i >> axis & 1][axis]).into();
    let faces =
        [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    faces.into_iter().flat_map(|face| triangulate_quad(face.map(corner))).collect()
}

/// A round plate, 100 across and 5 thick, with a hole through it.
pub fn create_plate(hole: f64) -> Vec<Triangle> {
    create_faceted_plate(hole, 48)
}

pub fn create_faceted_plate(hole: f64, facets: usize) -> Vec<Triangle> {
    let profile = [(50.0, 0.0), (50.0, 5.0), (hole / 2.0, 5.0), (hole / 2.0, 0.0)];
    let get_vertex = |(step, corner): (usize, usize)| {
        let (radius, z) = profile[corner % 4];
        let (sin, cos) =
            libm::sincos(std::f64::consts::TAU * (step % facets) as f64 / facets as f64);
        DVec3::new(radius * cos, radius * sin, z)
    };
    let create_face =
        |i, j| triangulate_quad([(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)].map(get_vertex));
    (0..facets).flat_map(|i| (0..4).flat_map(move |j| create_face(i, j))).collect()
}

fn subdivide_triangle(&[a, b, c]: &Triangle) -> [Triangle; 4] {
    let [ab, bc, ca] = [a.midpoint(b), b.midpoint(c), c.midpoint(a)];
    [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
}

/// Splits each triangle into four.
pub fn subdivide_triangles(part: &[Triangle]) -> Vec<Triangle> {
    part.iter().flat_map(subdivide_triangle).collect()
}

/// Rounds each coordinate to six significant digits.
pub fn round_coordinates(part: &[Triangle]) -> Vec<Triangle> {
    part.iter()
        .map(|triangle| triangle.map(|point| point.map(|x| format!("{x:.5e}").parse().unwrap())))
        .collect()
}

fn triangulate_quad([a, b, c, d]: [DVec3; 4]) -> [Triangle; 2] {
    [[a, b, c], [a, c, d]]
}

pub fn format_stl(triangles: &[Triangle]) -> String {
    let mut text = String::from("solid part\n");
    for triangle in triangles {
        let [a, b, c] = triangle.map(|DVec3 { x, y, z }| format!("vertex {x} {y} {z}"));
        writeln!(text, "facet normal 0 0 0\nouter loop\n{a}\n{b}\n{c}\nendloop\nendfacet").unwrap();
    }
    text + "endsolid part\n"
}
