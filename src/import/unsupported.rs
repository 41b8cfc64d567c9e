//! File formats that are recognised but not read, each with instructions for converting it.

use crate::Error;
use crate::error::invalid;

pub(super) struct UnsupportedFormat {
    extensions: &'static [&'static str],
    /// Strings that identify the format if one occurs in the first [`SIGNATURE_SEARCH_BYTES`].
    signatures: &'static [&'static str],
    description: &'static str,
    remedy: &'static str,
}

const SIGNATURE_SEARCH_BYTES: usize = 512;

const CONVERT_WITH_BLENDER: &str = "import it in Blender and export glTF 2.0 (.glb)";
const CONVERT_WITH_CAD: &str = "export STL or 3MF from a CAD program, such as FreeCAD";

pub(super) const COMPRESSED_SPLATS: UnsupportedFormat = UnsupportedFormat {
    extensions: &["splat", "ksplat", "spz", "sog"],
    signatures: &[],
    description: "a compressed Gaussian splat",
    remedy: "convert it to a plain PLY, as with `npx @playcanvas/splat-transform IN OUT.ply`",
};

const UNSUPPORTED_FORMATS: &[UnsupportedFormat] = &[
    COMPRESSED_SPLATS,
    UnsupportedFormat {
        extensions: &["step", "stp"],
        signatures: &["ISO-10303-21"],
        description: "a STEP file",
        remedy: CONVERT_WITH_CAD,
    },
    UnsupportedFormat {
        extensions: &[
            "iges", "igs", "brep", "fcstd", "f3d", "sldprt", "sldasm", "ipt", "3dm", "skp",
        ],
        signatures: &[],
        description: "a CAD program's own file",
        remedy: CONVERT_WITH_CAD,
    },
    UnsupportedFormat {
        extensions: &["fbx"],
        signatures: &["Kaydara FBX", "; FBX "],
        description: "an FBX file",
        remedy: "export glTF 2.0 (.glb) from Blender, or convert it with `assimp export IN.fbx OUT.glb`",
    },
    UnsupportedFormat {
        extensions: &["dae"],
        signatures: &["<COLLADA"],
        description: "a COLLADA file",
        remedy: "export glTF 2.0 (.glb) instead, or convert it with `assimp export IN.dae OUT.glb`",
    },
    UnsupportedFormat {
        extensions: &["usd", "usda", "usdc", "usdz"],
        signatures: &["#usda", "PXR-USDC"],
        description: "a USD file",
        remedy: CONVERT_WITH_BLENDER,
    },
    UnsupportedFormat {
        extensions: &["blend"],
        signatures: &["BLENDER"],
        description: "a Blender file",
        remedy: "in Blender, choose File > Export > glTF 2.0 (.glb)",
    },
    UnsupportedFormat {
        extensions: &["scad"],
        signatures: &[],
        description: "an OpenSCAD program",
        remedy: "export it with `openscad IN.scad -o OUT.stl`",
    },
    UnsupportedFormat {
        extensions: &["3ds", "abc", "amf", "drc", "dxf", "ifc", "off", "vox", "wrl", "x3d"],
        signatures: &[],
        description: "a kind of model",
        remedy: "export it as STL, 3MF or glTF",
    },
    UnsupportedFormat {
        extensions: &[],
        signatures: &["<!DOCTYPE html", "<!doctype html", "<html"],
        description: "a web page",
        remedy: "download the raw file, not the page that shows it",
    },
];

impl UnsupportedFormat {
    pub fn from_extension(extension: &str) -> Option<&'static Self> {
        UNSUPPORTED_FORMATS.iter().find(|format| format.extensions.contains(&extension))
    }

    pub fn from_signature(bytes: &[u8]) -> Option<&'static Self> {
        let prefix = String::from_utf8_lossy(&bytes[..bytes.len().min(SIGNATURE_SEARCH_BYTES)]);
        UNSUPPORTED_FORMATS
            .iter()
            .find(|format| format.signatures.iter().any(|signature| prefix.contains(signature)))
    }

    pub fn to_error(&self) -> Error {
        invalid!("it is {}, which ascii3d does not read: {}", self.description, self.remedy)
    }
}
