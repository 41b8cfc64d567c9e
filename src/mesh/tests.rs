use std::f32::consts::TAU;

use glam::{DVec3, Vec2, Vec3};

use super::*;
use crate::Rgb;

/// The walls of a prism of height 1 over a polygon, and its caps as fans.
fn create_prism(outline: &[Vec2]) -> Mesh {
    let side_count = outline.len() as u32;
    let positions =
        [0.0, 1.0].iter().flat_map(|&z| outline.iter().map(move |point| point.extend(z)));
    let walls = (0..side_count).flat_map(|a| {
        [
            [a, (a + 1) % side_count, a + side_count],
            [(a + 1) % side_count, (a + 1) % side_count + side_count, a + side_count],
        ]
    });
    let caps = (1..side_count - 1)
        .flat_map(|a| [[0, a + 1, a], [side_count, side_count + a, side_count + a + 1]]);
    Mesh {
        positions: positions.collect(),
        triangles: walls.chain(caps).collect(),
        ..Mesh::default()
    }
}

fn create_cube() -> Mesh {
    create_prism(&[Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y])
}

fn get_circle_point(turns: f32) -> Vec2 {
    Vec2::from_angle(turns * TAU)
}

fn create_cylinder(side_count: u32) -> Mesh {
    create_prism(
        &(0..side_count)
            .map(|i| get_circle_point(i as f32 / side_count as f32))
            .collect::<Vec<_>>(),
    )
}

struct Corner {
    position: Vec3,
    normal: Vec3,
    face_normal: Vec3,
}

/// Derives the normals, and returns every corner of every triangle.
fn derive_corners(mut mesh: Mesh) -> Vec<Corner> {
    mesh.derive_normals();
    mesh.validate().unwrap();
    mesh.triangles
        .iter()
        .flat_map(|triangle| {
            let [a, b, c] = triangle.map(|vertex| mesh.positions[vertex as usize]);
            let face_normal = (b - a).cross(c - a).normalize_or_zero();
            triangle.map(|vertex| Corner {
                position: mesh.positions[vertex as usize],
                normal: mesh.normals[vertex as usize],
                face_normal,
            })
        })
        .collect()
}

#[test]
fn cube_normals_split_at_any_scale() {
    for scale in [1e-15, 1.0, 1e15] {
        let mut mesh = create_cube();
        mesh.colors = (0..8).map(|vertex| Rgb([vertex; 3])).collect();
        mesh.positions.iter_mut().for_each(|point| *point *= scale);
        mesh.derive_normals();
        assert_eq!((mesh.positions.len(), mesh.colors.len()), (24, 24));
        assert!(mesh.normals.iter().all(|normal| normal.abs().max_element() > 0.9999));
        let edges = mesh.extract_edges();
        assert_eq!((edges.sharp.len(), edges.smooth.len()), (12, 0));
    }
}

#[test]
fn cylinder_normals_ignore_winding_and_indexing() {
    let indexed = create_cylinder(16);
    let mut miswound = indexed.clone();
    miswound.triangles.iter_mut().step_by(3).for_each(|triangle| triangle.reverse());
    miswound.triangles.push([0, 0, 1]);
    let mut two_sided = indexed.clone();
    two_sided.triangles.extend(indexed.triangles.iter().map(|&[a, b, c]| [c, b, a]));
    let soup = Mesh {
        positions: derive_corners(indexed.clone()).iter().map(|corner| corner.position).collect(),
        triangles: (0..indexed.triangles.len() as u32)
            .map(|triangle| [0, 1, 2].map(|k| 3 * triangle + k))
            .collect(),
        ..Mesh::default()
    };
    for mesh in [indexed, miswound, two_sided, soup] {
        let edges = mesh.extract_edges();
        assert_eq!((edges.sharp.len(), edges.smooth.len()), (32, 16));
        for Corner { position, normal, face_normal } in
            derive_corners(mesh).into_iter().filter(|corner| corner.face_normal != Vec3::ZERO)
        {
            let axis = if face_normal.z.abs() > 0.5 { Vec3::Z } else { position.with_z(0.0) };
            assert!(normal.abs_diff_eq(axis * axis.dot(face_normal).signum(), 1e-4), "{normal}");
        }
    }
}

#[test]
fn fillet_does_not_affect_normals_of_planar_faces() {
    let mut outline = vec![Vec2::new(-5.0, 1.0), Vec2::splat(-5.0), Vec2::new(1.0, -5.0)];
    outline.extend((0..=4).map(|i| get_circle_point(i as f32 / 16.0)));
    for Corner { normal, face_normal, .. } in derive_corners(create_prism(&outline)) {
        let is_flat = face_normal.abs().max_element() > 0.9999;
        assert_eq!(normal.abs_diff_eq(face_normal, 1e-5), is_flat, "{normal} on {face_normal}");
    }
}

#[test]
fn measures_unit_cube_far_from_origin() {
    let origin = DVec3::splat(4_500_000.125);

    let measures = Mesh { origin, ..create_cube() }.measure();
    assert_eq!(
        measures,
        Measures {
            triangles: 12,
            lines: 0,
            points: 0,
            area: 6.0,
            volume: 1.0,
            min: origin,
            max: origin + 1.0,
            centroid: origin + 0.5,
            ..measures
        }
    );
    assert!(measures.spread.abs_diff_eq(DVec3::splat(12_f64.sqrt().recip()), 1e-12));
}

#[test]
fn centroid_uses_volume_then_area_then_vertices() {
    let positions = vec![Vec3::ZERO, Vec3::X * 12.0, Vec3::Y * 12.0, Vec3::Z * 12.0];
    let faces = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];
    for (faces, centroid, variance) in [
        (&faces[..], [3.0; 3], 5.4),
        (&faces.map(|[a, b, c]| [c, b, a]), [3.0; 3], 5.4),
        (&faces[..1], [4.0, 4.0, 0.0], 8.0),
        (&[], [3.0; 3], 27.0),
    ] {
        let mesh =
            Mesh { positions: positions.clone(), triangles: faces.into(), ..Mesh::default() };
        let measures = mesh.measure();
        assert!(measures.centroid.abs_diff_eq(centroid.into(), 1e-12), "{measures:?}");
        assert!((measures.spread.x * measures.spread.x - variance).abs() < 1e-12, "{measures:?}");
    }
}

#[test]
fn validation_errors_name_the_field() {
    for (mesh, expected) in [
        (Mesh::default(), "nothing to draw"),
        (Mesh { uvs: vec![Vec2::ZERO], ..create_cube() }, "1 `uvs` for 8"),
        (Mesh { lines: vec![[0, 8]], ..create_cube() }, "`lines` hold the index 8"),
        (Mesh { triangle_materials: vec![0; 12], ..create_cube() }, "0 `materials`"),
        (Mesh { positions: vec![Vec3::NAN; 8], ..create_cube() }, "vertex 0 is not finite"),
    ] {
        let message = mesh.validate().unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

/// Cubes, each with its minimum corner and its side length.
fn create_cubes(placements: &[(Vec3, f32)]) -> Mesh {
    let cube = create_cube();
    let mut merged = Mesh::default();
    for &(corner, side) in placements {
        let first_vertex = merged.positions.len() as u32;
        merged.positions.extend(cube.positions.iter().map(|&position| corner + position * side));
        merged.triangles.extend(
            cube.triangles.iter().map(|corners| corners.map(|vertex| first_vertex + vertex)),
        );
    }
    merged
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn volume_is_independent_of_winding(flips: u64) {

        for (placements, volume, bodies) in [
            (&[(Vec3::splat(0.0), 1.0)][..], 1.0, 1),
            (&[(Vec3::splat(0.0), 1.0), (Vec3::splat(3.0), 2.0)], 9.0, 2),
            (&[(Vec3::splat(0.0), 1.0), (Vec3::new(1.0, 1.0, 0.0), 1.0)], 2.0, 2),
            (&[(Vec3::splat(0.0), 2.0), (Vec3::splat(1.0), 2.0)], 16.0, 2),
            (&[(Vec3::splat(0.0), 5.0), (Vec3::splat(1.0), 3.0), (Vec3::splat(2.0), 1.0)], 125.0 - 27.0 + 1.0, 2),
        ] {
            let mut mesh = create_cubes(placements);
            let flipped = mesh.triangles.iter_mut().enumerate().filter(|(index, _)| flips >> index & 1 == 1);
            flipped.for_each(|(_, corners)| corners.reverse());
            let measures = mesh.measure();
            assert_eq!((measures.volume, measures.bodies, measures.is_closed), (volume, bodies, true));
        }
    }
}

#[test]
fn detects_winding_and_boundaries() {
    let mut cube = create_cubes(&[(Vec3::ZERO, 1.0)]);
    assert_eq!(cube.measure().winding, Winding::Consistent);
    cube.triangles.iter_mut().for_each(|corners| corners.reverse());
    assert_eq!(cube.measure().winding, Winding::InsideOut);
    cube.triangles[0].reverse();
    assert_eq!(cube.measure().winding, Winding::Mixed);
    cube.triangles.remove(0);
    assert_eq!((cube.measure().winding, cube.measure().is_closed), (Winding::Consistent, false));
    let touching = create_cubes(&[(Vec3::ZERO, 1.0), (Vec3::X, 1.0)]).measure();
    assert_eq!(
        (touching.volume, touching.is_closed, touching.winding),
        (2.0, true, Winding::Consistent)
    );
}
