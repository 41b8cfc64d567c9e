//! Helpers shared by the test binaries. Each binary uses only some of them.
#![allow(dead_code)]

#[cfg(unix)]
pub mod chromium;
pub mod export;
pub mod project;
#[cfg(unix)]
pub mod pty;
#[cfg(unix)]
pub mod site;
pub mod solids;
