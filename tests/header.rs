//! The committed C header is what the source generates.

use std::path::Path;
use std::{env, fs};

#[test]
fn the_header_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(root.join("src/ffi/mod.rs"));
    let (path, mut generated) = (root.join("include/fairlot.h"), Vec::new());
    builder.generate().unwrap().write(&mut generated);
    if env::var_os("FAIRLOT_WRITE_HEADER").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    assert!(
        fs::read(&path).unwrap() == generated,
        "include/fairlot.h is stale. To regenerate it: FAIRLOT_WRITE_HEADER=1 cargo test --test header"
    );
}
