//! Operations on all [`Options`] alike: access by name, merging and validation.

use std::fmt::Display;
use std::path::PathBuf;

use super::declarations::{ALTERNATIVES, Options};
use super::descriptor::OptionDescriptor;
use super::themes::Themes;
use super::value::format_flag_value;
use super::viewpoint::Viewpoint;
use crate::Result;
use crate::error::{format_suggestion, invalid};

impl Options {
    /// No options, so that the defaults for the shape apply.
    pub fn new() -> Self {
        Self::default()
    }

    /// These options and one more, such as `("rotate", "30,0,0")` for `--rotate 30,0,0`.
    pub fn with(mut self, name: &str, value: impl Display) -> Result<Self> {
        let Some((option, field)) = Self::iter_fields().find(|(option, _)| option.name == name)
        else {
            let known_names = Self::ALL.iter().map(|option| option.name).chain(["shape"]);
            return Err(invalid!(
                "unknown option `{name}`{}",
                format_suggestion(name, known_names)
            ));
        };
        (field.set)(&mut self, &value.to_string())
            .map_err(|error| error.with_option(option.name))?;
        self.check_alternatives()?;
        Ok(self)
    }

    /// These options, with the value from `defaults` for each that is unset.
    pub fn with_defaults(self, mut defaults: Self) -> Self {
        for name in self.iter_set_names() {
            defaults.clear_alternatives(name);
        }
        self.fill_unset(defaults)
    }

    /// Like [`with_defaults`](Self::with_defaults), for the `preset` of a built-in or a scene file. A named motion or
    /// view replaces the preset's whole pose.
    pub(crate) fn with_preset(self, mut preset: Self) -> Self {
        if self.has_named_pose() {
            preset.spin = None;
            preset.rotate = None;
            preset.motion = None;
        }
        self.with_defaults(preset)
    }

    /// Whether a named motion or a named view determines the pose.
    pub(super) fn has_named_pose(&self) -> bool {
        self.motion.is_some() || self.has_named_view()
    }

    pub(crate) fn has_named_view(&self) -> bool {
        matches!(self.view, Some(Viewpoint::Named(_)))
    }

    /// Whether an option determines the size of a cell in pixels.
    pub(crate) fn has_pixel_size(&self) -> bool {
        self.font_size.is_some() || self.width.is_some() || self.height.is_some()
    }

    pub(super) fn is_set(&self, name: &str) -> bool {
        self.iter_set_names().any(|set_name| set_name == name)
    }

    /// The descriptors of the options that are set.
    pub(crate) fn iter_set(&self) -> impl Iterator<Item = &'static OptionDescriptor> {
        Self::ALL.iter().filter(|option| self.is_set(option.name))
    }

    /// The options that are set, with their values, in the order of their declaration.
    pub(crate) fn iter_entries(
        &self,
    ) -> impl Iterator<Item = (&'static OptionDescriptor, toml::Value)> {
        let options = self.clone().with_named_theme();
        Self::iter_fields()
            .filter_map(move |(option, field)| Some((option, (field.get)(&options)?)))
    }

    /// The options that are set, each with the text that [`with`](Self::with) would take.
    #[doc(hidden)]
    pub fn iter_flags(&self) -> impl Iterator<Item = (&'static OptionDescriptor, String)> {
        self.iter_entries().map(|(option, value)| (option, format_flag_value(&value)))
    }

    /// The text of the option called `name`, or else of its declared default.
    #[doc(hidden)]
    pub fn format_value(&self, name: &str) -> Option<String> {
        let (option, field) = Self::iter_fields().find(|(option, _)| option.name == name)?;
        let value = (field.get)(self);
        value.as_ref().map(format_flag_value).or(option.default.map(Into::into))
    }

    /// The lines of the caption, which are separated by a line break or by the two characters `\n`.
    #[doc(hidden)]
    pub fn get_caption_lines(&self) -> Vec<String> {
        let caption = self.caption.as_deref().unwrap_or_default();
        caption.replace("\\n", "\n").lines().map(Into::into).collect()
    }

    /// The themes that are set, or else the default theme.
    #[doc(hidden)]
    pub fn get_themes(&self) -> Themes {
        self.to_settings().theme
    }

    /// Rewrites a theme whose colours a program has modified as a named theme with `bg` and `fg`,
    /// which is the form that a scene file can store.
    pub(crate) fn with_named_theme(mut self) -> Self {
        let Some(theme) = self.theme.as_ref().and_then(Themes::as_single) else { return self };
        let named = theme.to_named();
        self.theme = Some(named.into());
        self.bg = self.bg.or((theme.background != named.background).then_some(theme.background));
        self.fg = self.fg.or((theme.foreground != named.foreground).then_some(theme.foreground));
        self
    }

    /// The options that satisfy `predicate`.
    #[doc(hidden)]
    pub fn filter(&self, predicate: impl Fn(&OptionDescriptor) -> bool) -> Self {
        let mut filtered = self.clone();
        for (_, field) in Self::iter_fields().filter(|(option, _)| !predicate(option)) {
            (field.clear)(&mut filtered);
        }
        filtered
    }

    /// Rejects typed values that would be rejected as flags.
    pub(crate) fn validate(&self) -> Result<()> {
        for (option, field) in Self::iter_fields() {
            (field.validate)(self).map_err(|error| error.with_option(option.name))?;
        }
        self.check_alternatives()
    }

    fn check_alternatives(&self) -> Result<()> {
        match ALTERNATIVES.iter().find(|pair| pair.iter().all(|name| self.is_set(name))) {
            Some([first, second]) => Err(invalid!("give `{first}` or `{second}`, not both")),
            None => Ok(()),
        }
    }

    /// Rejects an option that applies only to a whole scene.
    pub(crate) fn check_object_scope(&self) -> Result<()> {
        match self.iter_set().find(|option| !option.is_per_object()) {
            Some(option) => Err(invalid!(
                "`{}` is for the whole scene: set it before the first object",
                option.name
            )),
            None => Ok(()),
        }
    }

    /// The paths of the files that the options name.
    pub(crate) fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        [&mut self.font, &mut self.text_font].into_iter().flatten()
    }
}
