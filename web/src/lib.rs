//! The library as a WebAssembly module, which `page/worker.ts` drives.
//!
//! A call passes through two buffers in the module's memory, one for JSON and one for bytes. The
//! caller fills them, calls [`call`], and reads the response from them.

#![expect(unsafe_code, reason = "naming an export or an import counts as unsafe")]

mod catalog;
mod export;
mod files;
mod preview;
mod project;
mod session;

use std::cell::RefCell;

use serde_json::json;

use session::Session;

thread_local! {
    static BUFFERS: RefCell<[Vec<u8>; 2]> = RefCell::default();
    static SESSION: RefCell<Session> = RefCell::default();
}

#[link(wasm_import_module = "page")]
unsafe extern "C" {
    /// Reports the completed fraction of an export, from 0 to 1.
    #[link_name = "progress"]
    safe fn report_progress(fraction: f64);
}

/// Resizes the buffer with this index, keeping its content, and returns its address.
#[unsafe(no_mangle)]
pub extern "C" fn resize(index: usize, length: usize) -> *mut u8 {
    BUFFERS.with_borrow_mut(|buffers| {
        buffers[index].resize(length, 0);
        buffers[index].as_mut_ptr()
    })
}

/// The length of the buffer with this index.
#[unsafe(no_mangle)]
pub extern "C" fn length(index: usize) -> usize {
    BUFFERS.with_borrow(|buffers| buffers[index].len())
}

/// Replaces the request in the buffers with its response: `{"value": …}` or `{"error": "…"}`.
#[unsafe(no_mangle)]
pub extern "C" fn call() {
    BUFFERS.with_borrow_mut(|[text, bytes]| {
        let result = SESSION.with_borrow_mut(|session| {
            session.handle_request(text, bytes, &|fraction| report_progress(fraction))
        });
        let response = match result {
            Ok(value) => json!({ "value": value }),
            Err(error) => json!({ "error": ascii3d::error::escape_message(error) }),
        };
        *text = response.to_string().into();
    });
}
