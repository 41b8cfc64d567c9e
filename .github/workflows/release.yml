name: Test and release

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable --no-self-update
      - run: cargo test --locked

  command:
    if: github.ref_type == 'tag'
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-musl }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup update stable --no-self-update && rustup target add "$TARGET"
      - name: Build the wheel
        # A static program runs on any Linux, so its wheel has both tags.
        run: |
          pip install "maturin>=1.9,<2"
          maturin build --release --target "$TARGET" --out release \
            ${{ runner.os == 'Linux' && '--compatibility manylinux2014 musllinux_1_1' || '' }}
      - name: Install it, and check its version and its bytes
        run: |
          pip install --no-index --find-links release ascii3d
          test "$(ascii3d --version)" = "ascii3d ${GITHUB_REF_NAME#v}"
          ascii3d record docs/shapes/logo.svg -o docs/media/logo.gif --check
      - name: Pack the archive
        run: |
          name=ascii3d-$GITHUB_REF_NAME-$TARGET
          mkdir "$name"
          cp README.md CHANGELOG.md LICENSE-* fonts/OFL.txt "$name"
          if [[ $RUNNER_OS == Windows ]]; then
            cp "target/$TARGET/release/ascii3d.exe" "$name"
            7z a "release/$name.zip" "$name"
          else
            cp "target/$TARGET/release/ascii3d" "$name"
            tar czf "release/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: release

  page:
    if: github.ref_type == 'tag'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable --no-self-update && rustup target add wasm32-unknown-unknown
      - run: web/build
      - run: |
          name=ascii3d-$GITHUB_REF_NAME-page
          mv web/dist "$name"
          mkdir release
          tar czf "release/$name.tar.gz" "$name"
      - uses: actions/upload-artifact@v4
        with:
          name: page
          path: release

  release:
    needs: [test, command, page]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum -- ascii3d* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
