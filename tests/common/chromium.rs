//! Headless Chromium, driven through its debugging pipe.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::process::{Child, ChildStdout, Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

const FLAGS: &str = "--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync --hide-scrollbars \
    --disable-lcd-text --force-color-profile=srgb";

pub struct Chromium {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    directory: tempfile::TempDir,
    file_count: usize,
}

impl Chromium {
    pub fn start(flags: &[&str]) -> Self {
        let directory = tempfile::tempdir().unwrap();
        let is_root = directory.path().metadata().unwrap().uid() == 0;
        // Chromium reads commands from file descriptor 3, and writes replies to 4.
        let mut process = Command::new("sh")
            .args(["-c", r#"exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#, "sh"])
            .args(FLAGS.split(' ').chain(is_root.then_some("--no-sandbox")))
            .args(flags)
            .arg(format!("--user-data-dir={}", directory.path().join("profile").display()))
            .arg("about:blank")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, replies, session: None, directory, file_count: 0 };
        let tab = browser.call("Target.createTarget", &json!({ "url": "about:blank" }));
        let attach = json!({ "targetId": tab["targetId"], "flatten": true });
        browser.session = Some(browser.call("Target.attachToTarget", &attach)["sessionId"].take());
        browser.call("Page.enable", &json!({}));
        browser
    }

    fn send_command(&mut self, method: &str, params: &Value) {
        let mut message = json!({ "id": 1, "method": method, "params": params });
        if let Some(session) = &self.session {
            message["sessionId"] = session.clone();
        }
        let pipe = self.process.stdin.as_mut().unwrap();
        pipe.write_all(format!("{message}\0").as_bytes()).expect("chromium is on the PATH");
    }

    fn receive_message(&mut self) -> Value {
        let mut bytes = Vec::new();
        self.replies.read_until(0, &mut bytes).unwrap();
        assert_eq!(bytes.pop(), Some(0), "chromium has exited, or is not on the PATH");
        let message: Value = serde_json::from_slice(&bytes).unwrap();
        assert!(message["error"].is_null(), "{message}");
        message
    }

    pub fn call(&mut self, method: &str, params: &Value) -> Value {
        self.send_command(method, params);
        loop {
            let mut message = self.receive_message();
            if message["id"] == 1 {
                return message["result"].take();
            }
        }
    }

    /// Writes a file that pages can load, and returns its URL.
    pub fn write_file(&mut self, extension: &str, bytes: impl AsRef<[u8]>) -> String {
        self.file_count += 1;
        let path = self.directory.path().join(format!("{}.{extension}", self.file_count));
        std::fs::write(&path, bytes).unwrap();
        format!("file://{}", path.display())
    }

    /// Loads a page in a viewport of `width` by `height` pixels.
    pub fn open_page(&mut self, page: impl AsRef<[u8]>, (width, height): (u32, u32)) {
        let viewport =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", &viewport);
        let url = self.write_file("html", page);
        self.call("Page.navigate", &json!({ "url": url }));
        self.wait_until(&format!(
            "location.href == {} && document.readyState == 'complete'",
            json!(url)
        ));
    }

    pub fn evaluate(&mut self, script: &str) -> Value {
        let params = json!({ "expression": script, "returnByValue": true });
        let mut reply = self.call("Runtime.evaluate", &params);
        assert!(reply["exceptionDetails"].is_null(), "{reply}");
        reply["result"]["value"].take()
    }

    /// Polls a JavaScript condition for up to 30 seconds.
    pub fn wait_until(&mut self, condition: &str) {
        let is_satisfied = (0..3000).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(10));
            self.evaluate(condition) == true
        });
        assert!(is_satisfied, "{condition}");
    }

    pub fn take_screenshot(&mut self) -> image::RgbaImage {
        let reply = self.call("Page.captureScreenshot", &json!({}));
        let file = BASE64_STANDARD.decode(reply["data"].as_str().unwrap()).unwrap();
        image::load_from_memory(&file).unwrap().to_rgba8()
    }
}

impl Drop for Chromium {
    /// Chromium exits when its pipe is closed, which `wait` does.
    fn drop(&mut self) {
        _ = self.process.wait();
    }
}
