//! The *project*: the shape, options and format that the page's form describes.
//!
//! It has one *variant* for each theme. Its *recipes* are the command, the scene file and the HTML that
//! reproduce or embed the result.

use std::collections::BTreeMap;
use std::path::Path;

use ascii3d::output::{Budget, Format, Placeholders, format_image_element, format_picture_element};
use ascii3d::spec::{BUILTINS, Resolver, ShapeSource, Source, Spec, derive_shape_name};
use ascii3d::{Options, Result, Theme};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::files::DroppedFiles;

/// The unparsed values of the page's form.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FormFields {
    shape: String,
    options: BTreeMap<String, String>,
    format: String,
    max_size: String,
}

pub struct Project {
    pub user_spec: Spec,
    pub format: Format,
    pub budget: Option<Budget>,
    /// The budget as the user wrote it.
    budget_text: String,
    pub variants: Vec<Variant>,
    light_and_dark_themes: Option<[Theme; 2]>,
}

pub struct Variant {
    pub file_name: String,
    theme: Theme,
    pub source: Source,
}

impl Variant {
    /// The options in which the variants differ.
    pub fn get_overrides(&self) -> Options {
        let mut overrides = Options::new().theme(self.theme);
        overrides.caption.clone_from(&self.source.spec.options.caption);
        overrides
    }
}

impl Project {
    pub fn new(
        fields: FormFields,
        files: &DroppedFiles,
        mut load_source: impl FnMut(&Spec) -> Result<Source>,
    ) -> Result<Self> {
        let mut options = Options::new();
        for (name, text) in &fields.options {
            options = options.with(name, text)?;
        }
        let user_spec = Spec::new(interpret_shape(fields.shape, files), options);
        let format = Format::from_name(&fields.format)?;
        let has_budget = !fields.max_size.is_empty() && format.supports_budget();
        let budget = has_budget.then(|| fields.max_size.parse()).transpose()?;

        let base_source = load_source(&user_spec)?;
        let themes = base_source.spec.options.get_themes();
        let has_several_themes = themes.iter_named().len() > 1;
        let template = &base_source.spec.options.caption;
        let mut variants = Vec::new();
        for (theme_name, theme) in themes.iter_named() {
            let file_name =
                format_file_name(&user_spec, has_several_themes.then_some(&theme_name), format);
            let name = derive_shape_name(&user_spec.shape);
            let placeholders = Placeholders { name: name.clone(), path: name, theme: theme_name };
            let caption =
                template.as_deref().map(|text| placeholders.expand_caption(text)).transpose()?;
            let source = if has_several_themes || caption != *template {
                let mut spec = user_spec.clone();
                spec.options = spec.options.theme(theme);
                spec.options.caption = caption;
                load_source(&spec)?
            } else {
                base_source.clone()
            };
            let source =
                source.with_image_defaults().filter(|_| format.is_picture()).unwrap_or(source);
            variants.push(Variant { file_name, theme, source });
        }
        Ok(Self {
            user_spec,
            format,
            budget,
            budget_text: fields.max_size,
            variants,
            light_and_dark_themes: themes.find_light_and_dark(),
        })
    }

    /// Finds the first variant with a light background, or with a dark one, if there are both.
    fn find_variant(&self, is_light: bool) -> Option<&Variant> {
        let [light, dark] = self.light_and_dark_themes?;
        let theme = if is_light { light } else { dark };
        self.variants.iter().find(|variant| variant.theme == theme)
    }

    /// The variant to preview on a light page, or on a dark one.
    pub fn select_variant(&self, is_light: bool) -> &Variant {
        self.find_variant(is_light).unwrap_or(&self.variants[0])
    }

    /// A scene file has no budget, so it gets `budget_changes`, the options that the budget chose.
    pub fn format_recipes(&self, budget_changes: Options) -> Value {
        let theme = (self.variants.len() > 1).then_some("{theme}");
        let output = format_file_name(&self.user_spec, theme, self.format);
        let mut arguments = Vec::new();
        if self.budget.is_some() {
            arguments.extend(["--max-size", &self.budget_text]);
        }
        arguments.extend(["-o", &output]);

        let mut scene_file = self.user_spec.clone();
        scene_file.options = budget_changes.with_defaults(scene_file.options);
        json!({
            "command": self.user_spec.format_command("record", &arguments),
            "scene": scene_file.to_string(),
            "readme": self.format_html_element(),
        })
    }

    /// The element that embeds the result. It is empty if the format is not an image.
    fn format_html_element(&self) -> String {
        if !self.format.is_html_image() {
            return String::new();
        }
        let first = &self.variants[0];
        let alt_text =
            Spec::new(&self.user_spec.shape, first.source.spec.options.clone()).get_alt_text();
        if let Some(light) = self.find_variant(true)
            && let Some(dark) = self.find_variant(false)
        {
            format_picture_element(
                Path::new(&light.file_name),
                Path::new(&dark.file_name),
                &alt_text,
            )
        } else {
            format_image_element(Path::new(&first.file_name), &alt_text)
        }
    }
}

/// Input that names neither a built-in nor a dropped file is drawn as text.
fn interpret_shape(input: String, files: &DroppedFiles) -> String {
    let is_text = match ShapeSource::from_argument(&input) {
        ShapeSource::Name(name) => BUILTINS.iter().all(|(builtin, _)| *builtin != name),
        ShapeSource::OtherFile(path) => files.find(&path).is_none(),
        _ => false,
    };
    if is_text { format!("text:{input}") } else { input }
}

fn format_file_name(spec: &Spec, theme: Option<&str>, format: Format) -> String {
    // The command would read these characters as placeholders.
    let stem = spec.get_file_stem().replace(['%', '{', '}'], "_");
    let suffix = theme.map(|name| format!("-{name}")).unwrap_or_default();
    let file_name = format!("{stem}{suffix}.{}", format.name());
    // The command would refuse to overwrite its input.
    if file_name.eq_ignore_ascii_case(&spec.shape) {
        format!("{stem}-3d.{}", format.name())
    } else {
        file_name
    }
}
