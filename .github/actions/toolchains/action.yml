name: Toolchains
description: Node, the oldest Rust that Creel supports, and Cargo's cache
runs:
  using: composite
  steps:
    - uses: actions/setup-node@v6
      with:
        node-version: 22
    - name: Install the Rust that Cargo.toml names
      shell: bash
      run: |
        version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
        rustup toolchain install "$version" --profile minimal --component clippy,rustfmt --no-self-update
        rustup default "$version"
    - uses: Swatinem/rust-cache@v2
