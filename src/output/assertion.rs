//! Asserting against a golden in a `#[test]`.

use std::env;
use std::path::Path;

use crate::error::{escape_message, escape_path, invalid};
use crate::golden::GoldenStatus;
use crate::{Result, Scene};

const UPDATE_VARIABLE: &str = "ASCII3D_UPDATE";
/// Nearly every CI service sets `CI`. Azure, Jenkins and `TeamCity` set the others.
const CI_VARIABLES: [&str; 4] = ["CI", "TF_BUILD", "JENKINS_URL", "TEAMCITY_VERSION"];

impl Scene {
    /// Asserts that the scene has the frames, colours and geometry of the golden at `path`, under
    /// the fit that is stored there.
    ///
    /// With `ASCII3D_UPDATE=1` in the environment, a golden that is missing or differs is written
    /// instead. Under CI nothing is ever written.
    ///
    /// ```no_run
    /// # use ascii3d::{Options, Scene};
    /// let options = Options::new().with("size", 40)?.with("frames", 4)?;
    /// Scene::open("part.stl", options)?.assert_golden("tests/part.golden");
    /// # Ok::<(), ascii3d::Error>(())
    /// ```
    ///
    /// # Panics
    /// If the golden differs, is missing or cannot be read. The message shows what changed.
    #[track_caller]
    pub fn assert_golden(&self, path: impl AsRef<Path>) {
        if let Err(error) = check_golden(self, path.as_ref()) {
            panic!("{}", escape_message(error));
        }
    }
}

fn check_golden(scene: &Scene, path: &Path) -> Result<()> {
    let is_update_requested = is_variable_enabled(UPDATE_VARIABLE);
    let may_write = is_update_requested && !CI_VARIABLES.into_iter().any(is_variable_enabled);
    let problem = match GoldenStatus::from_comparison(path, scene, 0.0)? {
        GoldenStatus::Matches { is_outdated } if !(may_write && is_outdated) => return Ok(()),
        GoldenStatus::Missing if !may_write => format!("{} is missing", escape_path(path)),
        GoldenStatus::Differs(difference) if !may_write => {
            format!("{} differs\n{difference}", escape_path(path))
        }
        GoldenStatus::Damaged(error) if !may_write => error.to_string(),
        _ => return scene.save_golden(path),
    };
    if is_update_requested {
        Err(invalid!("{problem}\n{UPDATE_VARIABLE} is set, but nothing is written under CI"))
    } else {
        Err(invalid!("{problem}\nto accept the scene, run the test with {UPDATE_VARIABLE}=1"))
    }
}

fn is_variable_enabled(name: &str) -> bool {
    let value = env::var(name).unwrap_or_default().trim().to_lowercase();
    !matches!(&*value, "" | "0" | "false" | "no")
}
