//! Handling the page's requests. `page/protocol.ts` declares their types.

use std::path::PathBuf;

use ascii3d::spec::{ShapeSource, Source, Spec};
use ascii3d::{Error, Options, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::catalog::build_catalog;
use crate::export::export_project;
use crate::files::DroppedFiles;
use crate::preview::{OrbitOffset, Preview};
use crate::project::{FormFields, Project};

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Request {
    Catalog,
    Files { files: Vec<(PathBuf, usize)> },
    Open { fields: FormFields, is_light: bool },
    Draw { loop_fraction: f64, turn: OrbitOffset },
    Keep { turn: OrbitOffset },
    Export,
}

#[derive(Default)]
pub struct Session {
    files: DroppedFiles,
    /// The last model, which is slow to load and depends on no option.
    cached_model: Option<Source>,
    /// The last valid project.
    current: Option<(Project, Preview)>,
}

impl Session {
    /// `bytes` holds the binary part of the request, and receives that of the response.
    pub fn handle_request(
        &mut self,
        json: &[u8],
        bytes: &mut Vec<u8>,
        report_progress: &dyn Fn(f64),
    ) -> Result<Value> {
        let request =
            serde_json::from_slice(json).map_err(|error| Error::Invalid(error.to_string()))?;
        match (request, &mut self.current) {
            (Request::Catalog, _) => Ok(build_catalog()),
            (Request::Files { files }, _) => {
                self.files = DroppedFiles::new(files, std::mem::take(bytes));
                self.cached_model = None;
                Ok(json!(self.files.find_main_shape()))
            }
            (Request::Open { fields, is_light }, _) => self.open_project(fields, is_light),
            (Request::Draw { loop_fraction, turn }, Some((_, preview))) => {
                preview.render_rgba(loop_fraction, turn, bytes)
            }
            (Request::Keep { turn }, Some((_, preview))) => preview.derive_options(turn),
            (Request::Export, Some((project, _))) => {
                export_project(project, bytes, report_progress)
            }
            (_, None) => Err(Error::Invalid("choose a shape first".into())),
        }
    }

    fn open_project(&mut self, fields: FormFields, is_light: bool) -> Result<Value> {
        let project = Project::new(fields, &self.files.clone(), |spec| self.load_source(spec))?;
        let preview = Preview::new(project.select_variant(is_light).source.clone())?;
        let response = json!({
            "clip": preview.describe_clip(),
            "recipes": project.format_recipes(Options::new()),
            "alt": project.user_spec.get_alt_text(),
            "isFile": ShapeSource::from_argument(&project.user_spec.shape).path().is_some(),
        });
        self.current = Some((project, preview));
        Ok(response)
    }

    fn load_source(&mut self, spec: &Spec) -> Result<Source> {
        if let Some(mut model) =
            self.cached_model.clone().filter(|model| model.spec.shape == spec.shape)
        {
            model.spec = spec.clone();
            return Ok(model);
        }
        let source = Source::load_from(spec, self.files.clone())?;
        self.cached_model =
            matches!(ShapeSource::from_argument(&spec.shape), ShapeSource::Model(_))
                .then(|| source.clone());
        Ok(source)
    }
}
