//! The JSON Schema of scene files, for editors.

use serde_json::{Value, json};

use super::builtin::BUILTINS;
use super::declarations::Options;
use super::scene_file::FORMAT_VERSION;

/// The JSON Schema of scene files.
pub fn generate_scene_schema() -> String {
    let mut properties = json!({
        "$schema": { "type": "string" },
        "version": {
            "description": "The version of the file's format",
            "type": "integer",
            "minimum": 1,
            "maximum": FORMAT_VERSION,
        },
        "shape": {
            "description": "A built-in, a model, a logo, text:WORDS, a formula or another scene file",
            "type": "string",
            "examples": BUILTINS.iter().map(|(name, _)| *name).collect::<Value>(),
        },
    });
    for option in Options::ALL {
        let default = option.default.map(|value| format!(" (default: {value})"));
        properties[option.name] = json!((option.schema)());
        properties[option.name]["description"] =
            (option.help.to_owned() + &default.unwrap_or_default()).into();
    }
    let mut object_properties = json!({ "shape": properties["shape"] });
    for option in Options::ALL.iter().filter(|option| option.is_per_object()) {
        object_properties[option.name] = json!({ "$ref": format!("#/properties/{}", option.name) });
    }
    properties["object"] = json!({
        "description": "Several shapes in place of one, each with options of its own",
        "type": "array",
        "minItems": 1,
        "maxItems": crate::limits::OBJECTS.max,
        "items": { "type": "object", "required": ["shape"], "additionalProperties": false, "properties": object_properties },
    });
    let schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "ascii3d scene",
        "type": "object",
        "oneOf": [{ "required": ["shape"] }, { "required": ["object"] }],
        "additionalProperties": false,
        "properties": properties,
    });
    format!("{schema:#}")
}
