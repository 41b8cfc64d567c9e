//! The page that `web/build` builds, served on localhost and driven with input events.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::chromium::Chromium;

pub const DIST: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/web/dist");

pub struct Site {
    pub browser: Chromium,
    page_url: String,
    downloads: tempfile::TempDir,
}

impl Site {
    pub fn open(hash: &str) -> Self {
        assert!(Path::new(DIST).exists(), "run web/build first");
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let page_url = format!("http://{}/index.html", listener.local_addr().unwrap());
        thread::spawn(move || {
            listener
                .incoming()
                .flatten()
                .for_each(|stream| _ = thread::spawn(move || serve_request(&stream)));
        });
        let mut browser = Chromium::start(&[]);
        let downloads = tempfile::tempdir().unwrap();
        let allow = json!({ "behavior": "allow", "downloadPath": downloads.path() });
        browser.call("Page.setDownloadBehavior", &allow);
        let viewport =
            json!({ "width": 1280, "height": 900, "deviceScaleFactor": 1, "mobile": false });
        browser.call("Emulation.setDeviceMetricsOverride", &viewport);
        let mut site = Self { browser, page_url, downloads };
        site.navigate(hash);
        site
    }

    /// Reloads the page with the URL fragment `hash`.
    pub fn navigate(&mut self, hash: &str) {
        for url in ["about:blank".into(), format!("{}{hash}", self.page_url)] {
            self.browser.call("Page.navigate", &json!({ "url": url }));
            let is_page = url != "about:blank";
            self.browser.wait_until(&format!("!!document.getElementById('recipe') == {is_page}"));
        }
        self.wait_until_idle();
    }

    /// Waits until the busy indicator is hidden.
    pub fn wait_until_idle(&mut self) {
        self.browser.wait_until("document.getElementById('busy').hidden");
    }

    /// Evaluates a script in which `element` is the element that a selector finds.
    pub fn evaluate_on_element(&mut self, selector: &str, script: &str) -> Value {
        let query = format!("document.querySelector({})", json!(selector));
        self.browser.evaluate(&format!("{{ const element = {query}; {script} }}"))
    }

    pub fn get_text(&mut self, selector: &str) -> String {
        self.evaluate_on_element(selector, "element.textContent").as_str().unwrap().into()
    }

    /// Waits until an element's text contains `expected`.
    pub fn wait_for_text(&mut self, selector: &str, expected: &str) {
        let selector = json!(selector);
        let expected = json!(expected);
        self.browser.wait_until(&format!(
            "document.querySelector({selector}).textContent.includes({expected})"
        ));
    }

    /// Presses the mouse in the middle of an element, and releases it `offset` pixels away.
    pub fn drag(&mut self, selector: &str, offset: [f64; 2]) {
        let script =
            "element.scrollIntoView({ block: 'center' }); const box = element.getBoundingClientRect();
            [box.x + box.width / 2, box.y + box.height / 2]";
        let [x, y]: [f64; 2] =
            serde_json::from_value(self.evaluate_on_element(selector, script)).unwrap();
        for (kind, fraction) in [("mousePressed", 0.0), ("mouseMoved", 1.0), ("mouseReleased", 1.0)]
        {
            let x = x + fraction * offset[0];
            let y = y + fraction * offset[1];
            let event = json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1 });
            self.browser.call("Input.dispatchMouseEvent", &event);
        }
    }

    pub fn click(&mut self, selector: &str) {
        self.drag(selector, [0.0; 2]);
    }

    /// Replaces the text of a field.
    pub fn fill(&mut self, selector: &str, text: &str) {
        self.evaluate_on_element(selector, "element.focus(); element.select()");
        self.browser.call("Input.insertText", &json!({ "text": text }));
    }

    pub fn drop_files(&mut self, paths: &[PathBuf]) {
        let data = json!({ "items": [], "files": paths, "dragOperationsMask": 1 });
        for kind in ["dragEnter", "dragOver", "drop"] {
            let event = json!({ "type": kind, "x": 400, "y": 400, "data": data });
            self.browser.call("Input.dispatchDragEvent", &event);
        }
    }

    /// The bytes of a download, once it is complete.
    pub fn wait_for_download(&mut self, name: &str) -> Vec<u8> {
        let path = self.downloads.path().join(name);
        for _ in 0..6000 {
            if let Some(bytes) = fs::read(&path).ok().filter(|bytes| !bytes.is_empty()) {
                fs::remove_file(path).unwrap();
                return bytes;
            }
            thread::sleep(Duration::from_millis(10));
        }
        panic!("{name} was not downloaded: {}", self.get_text("#error"));
    }
}

fn serve_request(mut stream: &TcpStream) -> Option<()> {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let request_lines: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let name = Path::new(request_lines.first()?.split(' ').nth(1)?).file_name()?;
    let kind = match Path::new(name).extension()?.to_str()? {
        "html" => "text/html",
        "css" => "text/css",
        "js" => "text/javascript",
        "svg" => "image/svg+xml",
        _ => "application/octet-stream",
    };
    let body = fs::read(Path::new(DIST).join(name)).ok()?;
    let length = body.len();
    write!(stream, "HTTP/1.0 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {length}\r\n\r\n")
        .ok()?;
    stream.write_all(&body).ok()
}
